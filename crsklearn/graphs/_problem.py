"""Graphs as the arrays that the compiled task reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._input.ragged import join_ranges
from crsklearn._input.weights import relative_weights
from crsklearn._labelling.counts import CorpusCounts
from crsklearn._labelling.problem import LabellingProblem
from crsklearn._labelling.targets import Targets
from crsklearn._labelling.task import whole_sequences
from crsklearn.features._tokens import Tokens

#: Episodes that hide nearly all labels differ little, so a share gets no more of them than this.
MOST_EPISODES = 5


class GraphProblem(NamedTuple):
    #: The nodes as tokens, with a piece for each episode.
    nodes: LabellingProblem
    edges: sparse.csr_array
    #: The label that each node shows unless an episode hides it, or -1.
    given: NDArray[np.int32]
    #: A row for each episode: into how many folds it divides the nodes, the first that it hides,
    #: how many it hides, and whether it is scored on the held-out nodes rather than the others.
    episodes: NDArray[np.int64]
    #: Nodes whose labels are never shown or learned from.
    held_out: NDArray[np.bool_]
    #: For each graph its nodes, counted from its first, in the order of a pass.
    order: NDArray[np.int32]
    #: A node's fold is its rank, modulo the number of folds.
    ranks: NDArray[np.int32]

    @classmethod
    def for_training(
        cls,
        nodes: Tokens,
        n_features: int,
        edges: sparse.csr_array,
        targets: Targets,
        held_out: NDArray[np.bool_],
        *,
        shares: Sequence[float],
        seed: int,
    ) -> Self:
        """Make episodes that hide `shares` of the labels, and then those for validation."""
        offsets, truth = nodes.offsets, targets.truth
        shown = np.where(held_out, -1, truth)
        n_shown = [int((shown[start:end] >= 0).sum()) for start, end in pairwise(offsets)]
        episodes = [(*episode, False) for episode in list_episodes(n_shown, shares)]
        for graph in np.unique(np.searchsorted(offsets, np.flatnonzero(held_out), "right") - 1):
            episodes.append((graph, 1, 0, min(shares) == 1, True))
        table = np.array(episodes, np.int64)
        tagging = LabellingProblem(
            nodes,
            n_features,
            len(targets.labels),
            whole_sequences(offsets)[table[:, 0]],
            truth=truth,
            weights=relative_weights(targets.weights),
            counts=CorpusCounts.of(nodes, n_features, truth),
        )
        order, ranks = shuffle_nodes(offsets), rank_nodes(offsets, shown, seed)
        return cls(tagging, edges, truth, table[:, 1:].copy(), held_out, order, ranks)

    @classmethod
    def for_prediction(
        cls,
        nodes: Tokens,
        n_features: int,
        edges: sparse.csr_array,
        n_labels: int,
        given: NDArray[np.int32],
    ) -> Self:
        """Make an episode for each graph, which hides nothing."""
        pieces = whole_sequences(nodes.offsets)
        return cls(
            LabellingProblem(nodes, n_features, n_labels, pieces),
            edges,
            given,
            episodes=np.tile(np.array([1, 0, 0, False], np.int64), (len(pieces), 1)),
            held_out=np.zeros(len(given), bool),
            order=shuffle_nodes(nodes.offsets),
            ranks=np.zeros(len(given), np.int32),
        )

    def part(self, examples: NDArray[np.int64]) -> GraphProblem:
        """Return a problem of these episodes and their graphs."""
        _, rows = join_ranges(*np.unique(self.nodes.pieces[examples, :2], axis=0).T)
        return GraphProblem(
            self.nodes.part(examples),
            self.edges[rows][:, rows],
            self.given[rows],
            self.episodes[examples],
            self.held_out[rows],
            self.order[rows],
            self.ranks[rows],
        )


def shuffle_nodes(offsets: NDArray[np.int64]) -> NDArray[np.int32]:
    """Order each graph's nodes in a way that depends on its size alone.

    Files often list nodes class by class, which would mislead a learner.
    """
    first = np.repeat(offsets[:-1], np.diff(offsets))
    places = np.arange(len(first)) - first
    golden_ratio = (5**0.5 - 1) / 2
    order: NDArray[np.int32] = places[np.lexsort([places * golden_ratio % 1, first])]
    return order.astype(np.int32)


def rank_nodes(
    offsets: NDArray[np.int64], given: NDArray[np.int32], seed: int
) -> NDArray[np.int32]:
    """Number each graph's labelled nodes at random, from 0."""
    first = np.repeat(offsets[:-1], np.diff(offsets))
    ranks = np.empty(len(first), np.int32)
    order = np.lexsort([np.random.default_rng(seed).random(len(first)), given < 0, first])
    ranks[order] = np.arange(len(first)) - first
    return ranks


def list_episodes(n_labelled: Sequence[int], shares: Sequence[float]) -> Iterator[tuple[int, ...]]:
    """Yield (graph, folds, first hidden, hidden folds), so that each share hides each label."""
    for (graph, size), share in product(enumerate(n_labelled), shares):
        hides_most = 0.5 < share < 1 and size > 1
        n_folds = min(round(1 / (1 - share if hides_most else share)), size)
        for fold in range(min(n_folds, MOST_EPISODES) if hides_most else n_folds):
            yield graph, n_folds, fold, n_folds - 1 if hides_most else 1
