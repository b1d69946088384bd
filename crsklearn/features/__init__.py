"""From words, feature dicts and arrays to the rows that taggers read."""

from crsklearn.features._batch import SequenceBatch
from crsklearn.features._token_features import TokenFeatures

__all__ = ["SequenceBatch", "TokenFeatures"]

# Pickles then name this package, and not the private modules, which stay free to move.
SequenceBatch.__module__ = TokenFeatures.__module__ = __name__
