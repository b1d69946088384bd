"""Labelled sequences as flat arrays, and flat results as sequences."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._labelling.targets import Targets
from crsklearn.features._encoder import Encoder
from crsklearn.features._tokens import Tokens

#: A feature is out of scale if it is this many times larger than the typical one.
_OUT_OF_SCALE = 100

#: Dense features are made sparse for training if fewer than one in this many is not zero.
_SPARSE_ENOUGH = 3


class LabelledTokens(NamedTuple):
    #: With each feature multiplied by its entry of `scales`.
    tokens: Tokens
    scales: NDArray[np.float32]
    classes: NDArray[Any]
    #: Each token's index in `classes`, or -1 exactly where its importance is 0.
    truth: NDArray[np.int32]
    importance: NDArray[np.float64]

    def without(self, rows: NDArray[np.int64]) -> LabelledTokens:
        """With the labels of the tokens at `rows` unknown."""
        truth, importance = self.truth.copy(), self.importance.copy()
        truth[rows], importance[rows] = -1, 0
        return self._replace(truth=truth, importance=importance)


def encode(encoder: Encoder, X: Iterable[Any], *, grow: bool, keeps_zeros: bool = False) -> Tokens:
    """Encode `X`. Unnamed columns get an intercept: a last feature that every token has."""
    tokens = encoder.encode(X, grow=grow, keeps_zeros=keeps_zeros)
    if encoder.is_named:
        return tokens
    indptr = np.arange(len(tokens.indptr), dtype=np.int64)
    indices = np.full(len(indptr) - 1, encoder.n_features, np.int32)
    return Tokens.side_by_side([tokens, Tokens.from_indicators(tokens.offsets, indptr, indices)])


def count_features(encoder: Encoder) -> int:
    """The number of features that `encode` can give."""
    return encoder.n_features + (not encoder.is_named)


def read_examples(
    encoder: Encoder,
    X: Iterable[Any],
    y: Iterable[Any],
    sample_weight: Any,
    keeps_zeros: bool = False,
) -> LabelledTokens:
    """Read the arguments of `fit`. A label with no weight counts as unknown."""
    tokens = encode(encoder, X, grow=True, keeps_zeros=keeps_zeros)
    targets = Targets.read(y, sample_weight, tokens.offsets)
    classes, truth = targets.by_class()

    scales = find_scales(tokens, count_features(encoder))
    if tokens.values is not None and (scales != 1).any():
        tokens = tokens._replace(values=tokens.values * scales[tokens.indices])
    if (scales[tokens.dense_ids] != 1).any():
        tokens = tokens._replace(dense=tokens.dense * scales[tokens.dense_ids])
    if _SPARSE_ENOUGH * np.count_nonzero(tokens.dense) < tokens.dense.size:
        tokens = Tokens.from_matrix(tokens.offsets, tokens.to_csr(len(scales)))
    return LabelledTokens(tokens, scales, classes, truth, targets.weights)


def find_scales(tokens: Tokens, n_features: int) -> NDArray[np.float32]:
    """Return a factor for each feature, since one that dwarfs the rest stalls a linear solver."""
    sizes = np.zeros(n_features, np.float32)
    if tokens.values is None:
        sizes[tokens.indices] = 1
    else:
        np.maximum.at(sizes, tokens.indices, np.abs(tokens.values))
    extremes = tokens.dense.max(axis=0, initial=0), -tokens.dense.min(axis=0, initial=0)
    np.maximum.at(sizes, tokens.dense_ids, np.maximum(*extremes))
    scales = np.ones_like(sizes)
    if sizes.any():
        typical = max(float(np.quantile(sizes[sizes > 0], 0.5, method="lower")), 1)
        np.divide(typical, sizes, out=scales, where=sizes / _OUT_OF_SCALE > typical)
    return scales
