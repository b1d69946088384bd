"""Making weights small enough to ship."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.weights import N_PADDING_CELLS, Weights

#: The share of all features' importance that the least important ones may take with them.
NEGLIGIBLE = 0.002


def prune(weights: Weights, negligible: float = NEGLIGIBLE) -> Weights:
    """Drop the optimizer's state, zeros, and the features whose weights hardly move a score.

    A feature's importance is its squared weights at its usual magnitude, times the root of its
    squared gradients, which tells how often it took part in a close decision.
    """
    state = weights.to_rows()
    if "progress" not in state:
        return weights
    progress, width, sizes = weights.progress(), weights.width, state["sizes"].astype(np.int64)
    cells = state["cells"][:-N_PADDING_CELLS]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    places = np.arange(len(cells)) - (np.cumsum(sizes) - sizes)[owners]
    columns = state["columns"] if len(state["columns"]) else places

    norms = np.bincount(owners, np.square(cells, dtype=float), len(sizes))
    importance = norms * np.square(progress["scales"], dtype=float)
    importance *= np.sqrt(progress["squares"] + 1)
    order = np.argsort(importance, kind="stable")
    matters = np.empty(len(sizes), bool)
    matters[order] = np.cumsum(importance[order]) > negligible * importance.sum()

    # Rows that are at least half full stay full, since those are summed in vector registers.
    stays_full = (sizes == width) & (2 * np.bincount(owners, cells != 0, len(sizes)) >= width)
    kept = matters[owners] & (stays_full[owners] | (cells != 0))
    sizes = np.bincount(owners[kept], minlength=len(sizes))
    has_sparse_rows = ((sizes > 0) & (sizes < width)).any()
    is_listed = (sizes > 0) | (np.arange(len(sizes)) < weights.n_inputs)
    return Weights.from_rows(
        {
            "width": width,
            "keys": state["keys"][is_listed[weights.n_inputs :]],
            "sizes": sizes[is_listed].astype(np.uint16),
            "cells": np.pad(cells[kept], (0, N_PADDING_CELLS)),
            "columns": columns[kept & has_sparse_rows].astype(np.uint16),
        }
    )


def used_inputs(heads: Sequence[Weights]) -> NDArray[np.bool_]:
    is_used = np.zeros(max(weights.n_inputs for weights in heads), bool)
    for weights in heads:
        is_used[: weights.n_inputs] |= weights.to_rows()["sizes"][: weights.n_inputs] > 0
    return is_used


def select_inputs(weights: Weights, keep: NDArray[np.bool_]) -> Weights:
    """Renumber the inputs of pruned weights. `keep` includes all of `used_inputs`."""
    state, dropped = weights.to_rows(), np.flatnonzero(~keep[: weights.n_inputs])
    return Weights.from_rows(state | {"sizes": np.delete(state["sizes"], dropped)})
