"""From words, feature dicts and arrays to the rows that taggers read."""

from crsklearn._public import publish as _publish
from crsklearn.features._batch import SequenceBatch
from crsklearn.features._per_token import PerToken
from crsklearn.features._pretrained import PretrainedVectors
from crsklearn.features._token_features import TokenFeatures

__all__ = ["PerToken", "PretrainedVectors", "SequenceBatch", "TokenFeatures"]
_publish(globals())
