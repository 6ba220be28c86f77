"""The scikit-learn baseline: TF-IDF and a one-vs-rest LinearSVC.

python -m tests.benchmarks.plain_svm INPUT.json OUTPUT.json
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC


def main(source, target):
    texts, labels, unsorted = json.loads(Path(source).read_text())
    vectorizer, binarizer = TfidfVectorizer(sublinear_tf=True), MultiLabelBinarizer(sparse_output=True)
    model = OneVsRestClassifier(LinearSVC(), n_jobs=2).fit(
        vectorizer.fit_transform(texts), binarizer.fit_transform(labels)
    )
    scores = 1 / (1 + np.exp(-model.decision_function(vectorizer.transform(unsorted))))
    top_suggestions = [
        [(binarizer.classes_[index], row[index], None) for index in np.argsort(-row)[:20]] for row in scores
    ]
    Path(target).write_text(json.dumps(top_suggestions))


if __name__ == "__main__":
    main(*sys.argv[1:])
