"""How often each feature and each pair of labels occurs in the training data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._matrices import count_ids
from crsklearn.features._tokens import Tokens

_EDGE = 0xFFFF


@dataclass(frozen=True)
class CorpusCounts:
    n_tokens: int
    feature_counts: NDArray[np.int64]
    #: Each pair of adjacent labels, as 16 bits each, and how often it occurs.
    pairs: NDArray[np.int64]
    pair_counts: NDArray[np.int64]

    @classmethod
    def of(cls, tokens: Tokens, n_features: int, truth: NDArray[np.int32]) -> Self:
        counts = count_ids(tokens.indices, n_features)
        for start in range(0, len(tokens.dense), 4096):  # by parts, to need no copy of the block
            counts[tokens.dense_ids] += np.count_nonzero(tokens.dense[start : start + 4096], axis=0)
        stream = np.insert(truth.astype(np.int64), tokens.offsets, _EDGE)
        pairs = (stream[:-1] << 16 | stream[1:])[(stream[:-1] >= 0) & (stream[1:] >= 0)]
        return cls(len(truth), counts, *np.unique(pairs, return_counts=True))

    def add(self, earlier: CorpusCounts) -> CorpusCounts:
        """Add the counts of earlier data, whose features and labels are the first of these.

        Do not use `self` afterwards: its `feature_counts` are changed in place, to save memory.
        """
        counts = self.feature_counts
        counts[: len(earlier.feature_counts)] += earlier.feature_counts
        pairs, places = np.unique(np.append(self.pairs, earlier.pairs), return_inverse=True)
        pair_counts = np.bincount(places, np.append(self.pair_counts, earlier.pair_counts))
        return CorpusCounts(
            self.n_tokens + earlier.n_tokens, counts, pairs, pair_counts.astype(np.int64)
        )

    def renumbered(
        self, inputs: NDArray[np.int32], n_features: int, labels: list[int]
    ) -> CorpusCounts:
        """Give feature `i` the id `inputs[i]`, and label `i` the id `labels[i]`."""
        counts = np.zeros(n_features, np.int64)
        counts[inputs] = self.feature_counts
        first, second, _ = self.transitions(len(labels))
        ids = np.array([*labels, _EDGE], np.int64)
        pairs = ids[first] << 16 | ids[second]
        order = np.argsort(pairs)
        return CorpusCounts(self.n_tokens, counts, pairs[order], self.pair_counts[order])

    def transitions(self, n_labels: int) -> tuple[NDArray[np.int64], ...]:
        """Return each pair's labels, with `n_labels` for a sequence's edge, and its count."""
        first, second = np.minimum(np.divmod(self.pairs, 1 << 16), n_labels)
        return first, second, self.pair_counts

    def majority_label(self) -> int:
        """Return the label that most tokens have, as "O" among entities, or else -1."""
        first = self.pairs >> 16
        totals = np.bincount(first[first != _EDGE], self.pair_counts[first != _EDGE], 1)
        return int(totals.argmax()) if 2 * totals.max() > totals.sum() else -1

    def check_stored(self) -> None:
        if self.pairs.shape != self.pair_counts.shape or not all(
            array.ndim == 1 and array.dtype == np.int64 and array.min(initial=0) >= 0
            for array in (self.feature_counts, self.pairs, self.pair_counts)
        ):
            raise ValueError("its counts are not counts")
        if self.pairs.max(initial=0) >> 32:
            raise ValueError("its pairs are not of labels")
