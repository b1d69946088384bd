"""Reading graphs, and joining them into one."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from crsklearn._engine.decoding.interrupts import check_stop_flag
from crsklearn.features._columns import MAX_WIDTH
from crsklearn.features._encoder import Encoder
from crsklearn.features._tokens import Tokens
from crsklearn.graphs._smoothing import N_VIEWS

_EXPECTED = "X must be a list of graphs, each a pair (features, adjacency)"
_MOST_FEATURES = MAX_WIDTH // N_VIEWS


def read_graphs(X: Any, encoder: Encoder, *, grow: bool) -> tuple[Tokens, sparse.csr_array]:
    """Return all nodes' features, and all edges as a symmetric matrix without a diagonal."""
    if not isinstance(X, Iterable) or isinstance(X, str | bytes | Mapping) or sparse.issparse(X):
        raise TypeError(f"{_EXPECTED}. Got a {type(X).__name__}.")
    graphs = list(X)
    for index, graph in enumerate(graphs):
        if not isinstance(graph, tuple | list) or len(graph) != 2:
            raise TypeError(
                f"{_EXPECTED}, but graph {index} is a {type(graph).__name__}. "
                "For a single graph, pass [(features, adjacency)]."
            )
        # The encoder would name its own limit, which is higher.
        if getattr(graph[0], "ndim", None) == 2:
            width = graph[0].shape[1]
            _check_width(width, f"Graph {index} has {width:,} columns")
    nodes = encoder.encode([features for features, _ in graphs], grow=grow)
    _check_width(encoder.n_features, f"The nodes have {encoder.n_features:,} distinct features")
    sizes = np.diff(nodes.offsets).tolist()
    blocks = [_read_edges(graph[1], sizes[index], index) for index, graph in enumerate(graphs)]
    edges = sparse.coo_array(sparse.block_diag([sparse.coo_array((0, 0)), *blocks]))
    edges.data[edges.row == edges.col] = 0
    edges = edges.tocsr().maximum(edges.T.tocsr()).astype(np.float32)
    edges.eliminate_zeros()
    return nodes, edges


def _check_width(n_features: int, counted: str) -> None:
    if n_features > _MOST_FEATURES:
        raise ValueError(
            f"{counted}, and the limit of GraphLabeler is {_MOST_FEATURES:,}, since each has "
            "weights for a node and for its surroundings."
        )


def _read_edges(adjacency: Any, n_nodes: int, graph: int) -> sparse.coo_array:
    check_stop_flag()
    place = f"The adjacency of graph {graph}"
    try:
        edges = sparse.coo_array(adjacency if sparse.issparse(adjacency) else np.asarray(adjacency))
    except (TypeError, ValueError) as error:
        raise TypeError(f"{place} is not a matrix of numbers: {error}") from None
    if edges.shape != (n_nodes, n_nodes) or edges.dtype.kind not in "biuf":
        raise ValueError(
            f"{place} must be a square matrix of real numbers, with a row for each of its "
            f"{n_nodes} nodes. Got the shape {edges.shape} and the type {edges.dtype}."
        )
    weights = edges.data.astype(np.float64)
    if len(bad := np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))):
        raise ValueError(
            f"{place} has {weights[bad[0]]} from node {edges.row[bad[0]]} to node "
            f"{edges.col[bad[0]]}. Weights must be finite and not negative."
        )
    if weights.any():  # only their proportions matter
        weights /= weights.max()
        weights /= weights[weights > 0].mean()
    return sparse.coo_array((weights, (edges.row, edges.col)), shape=edges.shape)
