"""What the methods of every tagger take and return."""

from crsklearn._estimator.docstrings import with_sections

fit_docs = with_sections("""
Parameters
----------
X : iterable of sequences
    Each is a list of feature dicts, a list of lists of feature names, a 2-D array, a sparse
    matrix or a DataFrame, with an entry or row for each token.
y : iterable of label sequences
    A string or an integer for each token, or None where it is not known.
sample_weight : iterable, default=None
    A weight for each sequence, or a sequence of weights for its tokens.

Returns
-------
self
""")
_PREDICT = """
Parameters
----------
X : iterable of sequences
    The tokens' features, of the same kind as in `fit`. Unseen features are ignored.
known : iterable of label sequences, default=None
    For each token the label that it must have, or None.
allowed : iterable of sequences, default=None
    For each token the set of labels that it may have, or None for any.

Returns
-------
"""
predict_docs = with_sections(f"{_PREDICT}list of lists\n    The labels of each sequence.")
predict_proba_docs = with_sections(f"""{_PREDICT}list of ndarray of shape (n_tokens, n_classes)
    An array for each sequence, whose columns follow `classes_`. A label that `known` or `allowed`
    rules out has the probability 0.
""")
