"""Graphs as the arrays that the compiled task reads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn.features._tokens import join_ranges
from crsklearn.taggers._problem import TaggingProblem

#: In place of a fold: the episode hides no label but those that are held out.
NO_FOLD = -1


class GraphProblem(NamedTuple):
    #: The nodes as tokens, with a piece for each episode.
    nodes: TaggingProblem
    edges: sparse.csr_array
    #: The label that each node shows unless an episode hides it, or -1.
    given: NDArray[np.int32]
    #: A row for each episode: into how many folds it divides the nodes, which of them it hides,
    #: and whether it is scored on the held-out nodes rather than the others.
    episodes: NDArray[np.int64]
    #: Nodes whose labels are never shown or learned from.
    held_out: NDArray[np.bool_]
    #: For each graph its nodes, counted from its first, in the order of a pass.
    order: NDArray[np.int32]
    #: A node's fold is its lot, modulo the number of folds.
    lots: NDArray[np.int32]

    def part(self, examples: NDArray[np.int64]) -> tuple[GraphProblem, NDArray[np.int32]]:
        """Return a problem of these episodes and their graphs, and the ids of its features."""
        nodes, inputs = self.nodes.part(examples)
        _, rows = join_ranges(*np.unique(self.nodes.pieces[examples, :2], axis=0).T)
        part = GraphProblem(
            nodes,
            self.edges[rows][:, rows],
            self.given[rows],
            self.episodes[examples],
            self.held_out[rows],
            self.order[rows],
            self.lots[rows],
        )
        return part, inputs


def shuffle_nodes(offsets: NDArray[np.int64]) -> NDArray[np.int32]:
    """Order each graph's nodes in a way that depends on its size alone.

    Files often list nodes class by class, which would mislead a learner.
    """
    first = np.repeat(offsets[:-1], np.diff(offsets))
    places = np.arange(len(first)) - first
    golden_ratio = (5**0.5 - 1) / 2
    order: NDArray[np.int32] = places[np.lexsort([places * golden_ratio % 1, first])]
    return order.astype(np.int32)


def draw_lots(offsets: NDArray[np.int64], given: NDArray[np.int32], seed: int) -> NDArray[np.int32]:
    """Number each graph's labelled nodes at random, from 0."""
    first = np.repeat(offsets[:-1], np.diff(offsets))
    lots = np.empty(len(first), np.int32)
    order = np.lexsort([np.random.default_rng(seed).random(len(first)), given < 0, first])
    lots[order] = np.arange(len(first)) - first
    return lots


def list_episodes(n_labelled: Sequence[int], shares: Sequence[float]) -> list[tuple[int, int, int]]:
    """Return (graph, number of folds, fold) so that each share hides each label once."""
    return [
        (graph, n_folds, fold)
        for graph, size in enumerate(n_labelled)
        for n_folds in (min(round(1 / share), size) for share in shares)
        for fold in range(n_folds)
    ]
