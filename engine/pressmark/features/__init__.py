"""Feature extraction: tokenization, stemming, TF-IDF vectors, feature selection and the training dataset."""
