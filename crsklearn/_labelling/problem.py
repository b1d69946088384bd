"""Tokens or nodes to label, as the arrays that the compiled tasks read."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.ragged import join_ranges
from crsklearn._labelling.counts import CorpusCounts
from crsklearn._labelling.transitions import Transitions
from crsklearn.features._tokens import Tokens

#: Training cuts longer sequences up, so that they are shuffled and learned from like sentences.
#: A baseline loses one transition at each cut.
LONGEST_PIECE = 128


class LabellingProblem(NamedTuple):
    tokens: Tokens
    n_features: int
    n_labels: int
    #: A row for each episode: its first token, its end, whether it opens its sequence, whether
    #: it closes it, and the number of that sequence.
    pieces: NDArray[np.int64]
    allowed: Transitions | None = None
    #: Whether a sequence that `allowed` leaves no labelling for is an error, or is unconstrained.
    strict: bool = False
    #: For each feature its number among those that are joined with labels, from 1, or else 0.
    joined: NDArray[np.uint32] | None = None
    #: Which labels each token may take.
    permitted: NDArray[np.bool_] | None = None
    truth: NDArray[np.int32] | None = None
    #: Zero wherever the truth is not known.
    weights: NDArray[np.float32] | None = None
    counts: CorpusCounts | None = None
    #: If it has only some features of a larger problem, what `Task.density` is for that.
    whole_density: tuple[float, int] | None = None

    def best_rewards(self) -> NDArray[np.float64]:
        assert self.weights is not None
        totals = np.append(0, np.cumsum(self.weights, dtype=np.float64))
        return np.diff(totals[self.pieces[:, :2]])[:, 0]

    def density(self) -> tuple[float, int]:
        assert self.counts is not None
        n_active = self.counts.feature_counts.sum() / max(self.counts.n_tokens, 1)
        return self.whole_density or (n_active, self.n_features)

    def part(self, examples: NDArray[np.int64]) -> LabellingProblem:
        """Return a problem of these episodes and their tokens."""
        assert self.truth is not None
        assert self.weights is not None
        pieces = self.pieces[examples]
        bounds, places = np.unique(pieces[:, :2], axis=0, return_inverse=True)
        offsets, rows = join_ranges(*bounds.T)
        pieces[:, 0], pieces[:, 1] = offsets[places.ravel()], offsets[places.ravel() + 1]
        return self._replace(
            tokens=self.tokens.take(rows, offsets),
            pieces=pieces,
            truth=self.truth[rows],
            weights=self.weights[rows],
        )

    def on_own_features(self) -> tuple[LabellingProblem, NDArray[np.int32]]:
        """Return the problem with only the features that its tokens have, and the ids of those."""
        inputs = np.flatnonzero(self.tokens.used_features(self.n_features)).astype(np.int32)
        ids = np.empty(self.n_features, np.int32)
        ids[inputs] = np.arange(len(inputs))
        return self.narrowed(inputs)._replace(tokens=self.tokens.renumber(ids)), inputs

    def narrowed(self, inputs: NDArray[np.int32]) -> LabellingProblem:
        """Keep what is known of the features `inputs`, for tokens that number them in order."""
        assert self.counts is not None
        return self._replace(
            whole_density=self.density(),
            n_features=len(inputs),
            joined=None if self.joined is None else self.joined[inputs],
            counts=replace(self.counts, feature_counts=self.counts.feature_counts[inputs]),
        )


def training_pieces(offsets: NDArray[np.int64], weights: NDArray[np.float32]) -> NDArray[np.int64]:
    """Cut sequences into even pieces, and keep those that have something to teach."""
    sequence, start, end = cut_evenly(offsets[:-1], np.diff(offsets))
    is_first, is_last = start == offsets[sequence], end == offsets[sequence + 1]
    pieces = np.column_stack([start, end, is_first, is_last, sequence])
    return np.ascontiguousarray(pieces[np.maximum.reduceat(weights, start) > 0], np.int64)


def cut_evenly(starts: NDArray[Any], lengths: NDArray[Any]) -> tuple[NDArray[np.int64], ...]:
    """Cut ranges of tokens into pieces. Return each piece's range, its start and its end."""
    n_pieces = -(-lengths // LONGEST_PIECE)
    of = np.repeat(np.arange(len(starts)), n_pieces)
    _, rank = join_ranges(np.zeros_like(n_pieces), n_pieces)
    return of, *(starts[of] + lengths[of] * cut // n_pieces[of] for cut in (rank, rank + 1))
