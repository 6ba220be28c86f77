"""The classes that a stored model may contain, by type tag.

Tags and keys are part of the file format. They are opaque strings that never change, whatever the classes are called.
"""

from dataclasses import fields
from typing import Any, cast

from pressmark.components.candidate_generator import CandidateGenerator
from pressmark.components.embedding import EmbeddingClassifier
from pressmark.components.ensemble import Ensemble
from pressmark.components.gis import GisRocchio, GisWidrowHoff
from pressmark.components.knn import Knn
from pressmark.components.linear import LinearWeights
from pressmark.components.naive_bayes import HierarchicalNaiveBayes, NaiveBayes
from pressmark.components.name_match import NameMatch
from pressmark.components.registry import COMPONENT_CLASSES
from pressmark.components.rocchio import Rocchio
from pressmark.components.svm import Svm
from pressmark.components.widrow_hoff import WidrowHoff
from pressmark.embeddings.embedder import Embedder
from pressmark.features.category_names import CategoryNames
from pressmark.features.neighbour_index import NeighbourIndex
from pressmark.features.vectorizer import TermIndex, Vectorizer
from pressmark.meta.blend import Blend
from pressmark.meta.combinations import Borg, CategoryWeights, FixedWeights, RankWeights, SingleComponent, Vote
from pressmark.meta.context_features import LabelContext
from pressmark.meta.fitted_methods import FittedMethod
from pressmark.meta.held_out_scores import HeldOutScores
from pressmark.meta.mudof import ErrorModel
from pressmark.meta.spline_logistic import SplineLogistic
from pressmark.meta.stacker import Stacker
from pressmark.model.model import Model
from pressmark.numeric.candidate_pairs import CandidatePairs
from pressmark.numeric.logistic import Calibration
from pressmark.numeric.score_table import ScoreTable
from pressmark.stored_keys import SETTINGS_FIELDS
from pressmark.utils.stored_fields import StoredFields

STORED_TYPES: dict[tuple[str, str], StoredFields[Any]] = {
    ("pressmark.components.gis", "GisRocchio"): StoredFields(GisRocchio, "weights"),
    ("pressmark.components.gis", "GisWidrowHoff"): StoredFields(GisWidrowHoff, "weights"),
    ("pressmark.components.knn", "Knn"): StoredFields(Knn, "labels association k"),
    ("pressmark.components.linear", "Weights"): StoredFields(
        LinearWeights, "bias scales", sparse="own", shared="common"
    ),
    ("pressmark.components.meaning", "Meaning"): StoredFields(
        EmbeddingClassifier,
        "prototypes labels",
        label_embeddings="names",
        centroid="centre",
        example_embeddings="examples",
        dual_coefficients="regression",
    ),
    ("pressmark.components.naive_bayes", "HierarchicalNaiveBayes"): StoredFields(
        HierarchicalNaiveBayes, "weights paths", edge_parents="choices"
    ),
    ("pressmark.components.naive_bayes", "NaiveBayes"): StoredFields(NaiveBayes, "weights"),
    ("pressmark.components.rocchio", "Rocchio"): StoredFields(Rocchio, "weights"),
    ("pressmark.components.svm", "Svm"): StoredFields(Svm, "weights", chi2_weights="stress"),
    ("pressmark.components.terms", "NameMatch"): StoredFields(NameMatch, "names precision recall"),
    ("pressmark.components.widrow_hoff", "WidrowHoff"): StoredFields(WidrowHoff, "weights"),
    ("pressmark.meaning.embedding", "Embedder"): StoredFields(Embedder, "settings dimensions", model_digest="identity"),
    ("pressmark.meta.blend", "Blend"): StoredFields(
        Blend, "offsets", evidence_layer="evidence", context_layer="context"
    ),
    ("pressmark.meta.combinations", "Alone"): StoredFields(SingleComponent, weights="shares"),
    ("pressmark.meta.combinations", "Borg"): StoredFields(Borg, "means deviations", weights="shares"),
    ("pressmark.meta.combinations", "ByCategory"): StoredFields(CategoryWeights, weights="shares"),
    ("pressmark.meta.combinations", "ByRank"): StoredFields(RankWeights),
    ("pressmark.meta.combinations", "Fixed"): StoredFields(FixedWeights, weights="shares"),
    ("pressmark.meta.combinations", "Vote"): StoredFields(Vote, weights="shares"),
    ("pressmark.meta.context", "Context"): StoredFields(LabelContext, "labels parents", category_sizes="sizes"),
    ("pressmark.meta.layer", "Layer"): StoredFields(
        SplineLogistic, "weights", feature_names="names", baselines="centres", scales="spreads"
    ),
    ("pressmark.meta.logistic", "Calibration"): StoredFields(Calibration, "slope intercept"),
    ("pressmark.meta.methods", "Method"): StoredFields(
        FittedMethod, "combination calibration", held_out_count="examples"
    ),
    ("pressmark.meta.mudof", "ErrorModel"): StoredFields(ErrorModel, "coefficients", predicted_errors="predicted"),
    ("pressmark.model", "Model"): StoredFields(
        Model,
        "taxonomy settings embedder context fitted_methods boilerplate",
        vectorizer="vocabulary",
        ensemble="panel",
        stacker="scoring",
        error_model="errors",
        held_out="tuning",
        example_indices="positions",
        example_titles="titles",
    ),
    ("pressmark.names", "Names"): StoredFields(
        CategoryNames,
        "words specificity descriptions",
        indptr="starts",
        bigrams="pairs",
        char_ngrams="pieces",
        embeddings="meanings",
    ),
    ("pressmark.neighbours", "NeighbourIndex"): StoredFields(NeighbourIndex, "words"),
    ("pressmark.pairs", "Pairs"): StoredFields(CandidatePairs, "categories", indptr="starts", category_count="width"),
    ("pressmark.panel", "Panel"): StoredFields(
        Ensemble,
        "components",
        neighbour_index="index",
        candidate_generator="shortlist",
        word_mask="selected",
        neighbour_count="neighbours",
        category_priors="frequencies",
    ),
    ("pressmark.scores", "Scores"): StoredFields(ScoreTable, "pairs components blend"),
    ("pressmark.scoring", "Scoring"): StoredFields(Stacker, "calibrations blend"),
    ("pressmark.shortlist", "Shortlist"): StoredFields(
        CandidateGenerator, "labels association names", suggestible_mask="open_categories"
    ),
    ("pressmark.text.vectors", "Columns"): StoredFields(
        TermIndex, "keys columns", idf="rarity", unknown_idf="unknown_rarity"
    ),
    ("pressmark.text.vectors", "Vocabulary"): StoredFields(
        Vectorizer, "settings words", bigrams="pairs", char_ngrams="pieces"
    ),
    ("pressmark.tuning", "Tuning"): StoredFields(
        HeldOutScores,
        "scores labels",
        targets="truth",
        sample_weights="counts",
        example_indices="examples",
        importance_weights="weights",
    ),
    ("pressmark.settings", "Settings"): SETTINGS_FIELDS,
}

# A component without an entry above is tagged by its id and stored under its field names.
STORED_TYPES |= {
    ("component", name): StoredFields(cls, " ".join(field.name for field in fields(cast(Any, cls))))
    for name, cls in COMPONENT_CLASSES.items()
    if not any(stored_fields.cls is cls for stored_fields in STORED_TYPES.values())
}
