"""Numbering names without regard to where they first occur.

Otherwise a stored model would list its training text in order. Common names come first, so that
their weights lie close together.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._matrices import count_ids
from crsklearn.features._tokens import Tokens
from crsklearn.features._vocabulary import Vocabulary


def sort_names(names: Vocabulary, counts: Any, first: int = 0) -> NDArray[np.int32]:
    """Renumber the names from `first` on, in place. Return the new number of each."""
    return _sort(names, rarity(counts[first:]) << 32 | names.hashes(first))


def sort_features(names: Vocabulary, tokens: Tokens, first: int) -> Tokens:
    """Likewise for the features that `tokens` have brought. Dense ones keep their order."""
    if first == len(names):
        return tokens
    ranks = rarity(count_ids(tokens.indices, len(names))[first:]) << 32 | names.hashes(first)
    dense = tokens.dense_ids[tokens.dense_ids >= first]
    ranks[dense - first] = dense
    return tokens.renumber(_sort(names, ranks))


def inverse(order: NDArray[Any]) -> NDArray[np.int32]:
    ids = np.empty(len(order), np.int32)
    ids[order] = np.arange(len(order))
    return ids


def rarity(counts: Any) -> NDArray[np.int64]:
    """Grade counts by their powers of two. The commonest have the lowest grade."""
    return np.asarray(64 - np.frexp(counts)[1], np.int64)


def _sort(names: Vocabulary, ranks: NDArray[np.int64]) -> NDArray[np.int32]:
    ids = np.arange(len(names), dtype=np.int32)
    if len(ranks):
        order = np.argsort(ranks, kind="stable") + (first := len(names) - len(ranks))
        names.reorder_last(order)
        ids[order] = np.arange(first, len(names))
    return ids
