"""Finished weights: what a model stores, and every way to derive other weights from them."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._engine.model.keys import KeyTable
from crsklearn._engine.model.matrix import PADDING, WeightMatrix, merge_rows
from crsklearn._native.alignment import aligned

Ids = NDArray[np.integer[Any]]
#: A row of four numbers for each keyed feature.
Keys = NDArray[np.uint32]

#: A longer one takes more time than reading the columns that a decision wants from a full row.
_LONGEST_SPARSE_ROW = 64


class Weights(WeightMatrix):
    """A matrix of features by columns that never changes. `matrix.pxd` has its layout.

    `progress` is what the optimizer knew besides the weights: "n_steps", the "current" value of
    each averaged cell, and each row's "squares" and "scales". Prediction never reads it.
    """

    def __init__(
        self,
        width: int,
        keys: KeyTable,
        starts: NDArray[np.uint32],
        cells: NDArray[np.float32],
        columns: NDArray[np.uint16],
        progress: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(width, keys, starts, cells, columns)
        self._starts, self._cells, self._columns, self._progress = starts, cells, columns, progress

    @classmethod
    def from_rows(
        cls, width: int, keys: KeyTable, sizes: Any, cells: Any, columns: Any = (), **more: Any
    ) -> Weights:
        """Lay rows of these `sizes` end to end. `columns` is needed only if some are sparse."""
        starts = np.pad(np.cumsum(sizes, dtype=np.uint32), (1, 0))
        cells = np.pad(np.asarray(cells, np.float32), (0, PADDING))
        return cls(width, keys, starts, cells, np.asarray(columns, np.uint16), **more)

    @classmethod
    def from_keys(cls, width: int, by_key: dict[tuple[int, int, int, int], Any]) -> Weights:
        """Give each key a weight for each column, or one for all, as a start for training."""
        cells = np.array(
            [np.broadcast_to(each, width) for each in by_key.values()], np.float32
        ).ravel()
        squares, scales = (np.full(len(by_key), each, np.float32) for each in (0, 1))
        progress = {"n_steps": 0.0, "current": cells, "squares": squares, "scales": scales}
        keys = KeyTable(np.array([*by_key], np.uint32))
        return cls.from_rows(width, keys, np.full(len(by_key), width), cells, progress=progress)

    def to_state(self) -> dict[str, Any]:
        arrays = {"starts": self._starts, "cells": self._cells, "columns": self._columns}
        progress = {} if self._progress is None else {"progress": self._progress}
        if progress and np.may_share_memory(progress["progress"].get("current"), self._cells):
            progress["progress"] = progress["progress"] | {"current": None}  # stored only once
        return {"width": self.width, "keys": self.keys.to_state(), **arrays, **progress}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Weights:
        state = aligned(state)
        if "progress" in state and state["progress"]["current"] is None:
            state = state | {"progress": state["progress"] | {"current": state["cells"][:-PADDING]}}
        return cls(**state | {"keys": KeyTable.from_state(state["keys"])})

    def __reduce__(self) -> tuple[Any, ...]:
        return Weights.from_state, (self.to_state(),)

    def progress(self) -> dict[str, Any]:
        if self._progress is None:
            raise ValueError(
                "This model cannot go on learning: compact() has dropped what training needs. "
                "Keep a copy from before compact(), or fit it anew."
            )
        if not self._progress_fits:
            raise ValueError("This model is damaged: its training state does not fit its weights.")
        return self._progress

    @property
    def n_cells(self) -> int:
        return len(self._cells) - PADDING

    def is_zero(self) -> bool:
        return not self._cells.any()

    def used_inputs(self) -> NDArray[np.bool_]:
        return np.diff(self._starts[: self.n_inputs + 1]) > 0

    def to_coo(self) -> sparse.coo_array:
        """Return the matrix. Its last rows are those of `keys`."""
        cells = self._cells[:-PADDING].astype(float)
        return sparse.coo_array((cells, self._places()), shape=(self.n_features, self.width))

    def with_new_average(self) -> Weights:
        """Let training go on from the average itself, and average only the steps that follow."""
        progress = self.progress() | {"n_steps": 0.0, "current": self._cells[:-PADDING]}
        return Weights(self.width, self.keys, self._starts, self._cells, self._columns, progress)

    def without_progress(self) -> Weights:
        return Weights(self.width, self.keys, self._starts, self._cells, self._columns)

    def take(self, inputs: Ids) -> Weights:
        """Keep those of `inputs` that it has, in that order, and all keyed features."""
        if not self.n_inputs:
            return self
        keyed = np.arange(self.n_inputs, self.n_features)
        return self._take_rows(np.concatenate([inputs[inputs < self.n_inputs], keyed]), self.keys)

    def merge(self, part: Weights, inputs: NDArray[np.int32], n_inputs: int) -> Weights:
        """Put back what `take` gave, once it has learned, as if all rows had taken its steps.

        `inputs` must rise, and may end in new ones. The result has `n_inputs` input features.
        """
        if not (self.n_inputs or part.n_inputs):
            return part
        return Weights.from_state(merge_rows(self, part, inputs, n_inputs))

    def renumber(self, keys: Keys, order: Ids | None = None) -> Weights:
        """Give the keyed features other keys, one for one, and put them in another `order`."""
        if order is not None:
            rows = np.concatenate([np.arange(self.n_inputs), self.n_inputs + order])
            return self._take_rows(rows, KeyTable(keys[order]))
        arrays = self._starts, self._cells, self._columns
        return Weights(self.width, KeyTable(keys), *arrays, self._progress)

    def renumber_cells(self, move: Callable[[Ids, Ids], tuple[Keys, Ids]]) -> Weights:
        """Move single weights, where all features are keyed.

        `move` gets the row and column of each that is in use, and returns its new key and column.
        """
        progress = self.progress()
        used = np.flatnonzero((self._cells[:-PADDING] != 0) | (progress["current"] != 0))
        rows, columns = (each[used] for each in self._places())
        keys, columns = move(rows, columns)
        keys, new_rows = np.unique(keys, axis=0, return_inverse=True)
        new_rows = new_rows.ravel()
        cells, current = np.zeros((2, len(keys) * self.width), np.float32)
        places = new_rows * self.width + columns
        cells[places], current[places] = self._cells[used], progress["current"][used]
        moved = progress | {"current": current}
        for name in ("squares", "scales"):
            moved[name] = np.zeros(len(keys), np.float32)
            np.maximum.at(moved[name], new_rows, progress[name][rows])
        table, sizes = KeyTable(np.ascontiguousarray(keys)), np.full(len(keys), self.width)
        return Weights.from_rows(self.width, table, sizes, cells, progress=moved)

    def spread(self, is_own: NDArray[np.bool_]) -> Weights:
        """Undo `take`: the input features that `is_own` does not flag get empty rows."""
        rows, progress = np.append(is_own, np.ones(len(self.keys), bool)), self.progress()

        def widened(by_row: NDArray[Any]) -> NDArray[Any]:
            wide = np.zeros(len(rows), by_row.dtype)
            wide[rows] = by_row
            return wide

        progress = progress | {name: widened(progress[name]) for name in ("squares", "scales")}
        sizes, cells = widened(np.diff(self._starts)), self._cells[:-PADDING]
        return Weights.from_rows(
            self.width, self.keys, sizes, cells, self._columns, progress=progress
        )

    def keep_keys(self, keep: NDArray[np.bool_]) -> Weights:
        rows = np.flatnonzero(np.append(np.ones(self.n_inputs, bool), keep))
        return self._take_rows(rows, KeyTable(self.keys.to_array()[keep]))

    def in_key_order(self) -> Weights:
        """Sort the keyed features, which are in the order in which training met them."""
        keys = self.keys.to_array()
        return self.renumber(keys, order_keys(keys))

    def trim(self, negligible: float) -> Weights:
        """Drop features as `prune` does, but keep the progress of the others."""
        rows, _ = self._places()
        matters = _matter(np.bincount(rows, self._importance(rows), self.n_features), negligible)
        keys = KeyTable(self.keys.to_array()[matters[self.n_inputs :]])
        kept = self._take_rows(np.flatnonzero(matters), keys)
        return kept.spread(matters[: self.n_inputs]) if self.n_inputs else kept

    def prune(self, negligible: float) -> Weights:
        """Drop the progress, and the features that together have a `negligible` importance.

        Then drop single weights likewise, if many go.
        """
        if self._progress is None:
            return self
        width, n_rows = self.width, self.n_features
        cells, (rows, columns) = self._cells[:-PADDING], self._places()
        importance = self._importance(rows)
        matters = _matter(np.bincount(rows, importance, n_rows), negligible)
        is_full = np.diff(self._starts) == width

        def keep(is_needed: NDArray[np.bool_]) -> NDArray[np.bool_]:
            # Rows that are at least half full stay full, as those are summed in vector registers.
            least = min(width / 2, _LONGEST_SPARSE_ROW)
            stays_full = is_full & (np.bincount(rows, is_needed, n_rows) >= least)
            found: NDArray[np.bool_] = matters[rows] & (stays_full[rows] | is_needed)
            return found

        kept, fewer = keep(cells != 0), keep(_matter(importance * matters[rows], negligible))
        # A sparse row is slower, and also stores its columns.
        if fewer.sum() < 0.65 * kept.sum():
            kept = fewer
        sizes = np.bincount(rows[kept], minlength=n_rows)
        has_sparse_rows = ((sizes > 0) & (sizes < width)).any()
        is_listed = (sizes > 0) | (np.arange(n_rows) < self.n_inputs)
        keys = KeyTable(self.keys.to_array()[is_listed[self.n_inputs :]])
        columns = columns[kept & has_sparse_rows]
        return Weights.from_rows(width, keys, sizes[is_listed], cells[kept], columns)

    def _importance(self, rows: Ids) -> NDArray[np.float64]:
        """Give each weight's square at its feature's usual magnitude, times how often it mattered.

        The root of a feature's squared gradients tells how often it took part in a close decision.
        """
        progress = self.progress()
        by_row = np.square(progress["scales"], dtype=float) * np.sqrt(progress["squares"] + 1)
        return np.asarray(np.square(self._cells[:-PADDING], dtype=float) * by_row[rows])

    def _places(self) -> tuple[Ids, Ids]:
        """Return the row and the column of each cell."""
        rows = np.repeat(np.arange(self.n_features), np.diff(self._starts))
        return rows, self._columns if len(self._columns) else np.arange(len(rows)) % self.width

    def _take_rows(self, rows: Ids, keys: KeyTable) -> Weights:
        firsts, ends = (self._starts[at].astype(np.int64) for at in (rows, rows + 1))
        sizes = ends - firsts
        cells = np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        columns = self._columns[cells] if len(self._columns) else ()
        progress = self._progress
        if progress is not None:
            picks = {"current": cells, "squares": rows, "scales": rows}
            progress = progress | {name: progress[name][at] for name, at in picks.items()}
        taken = self._cells[cells]
        return Weights.from_rows(self.width, keys, sizes, taken, columns, progress=progress)

    @cached_property
    def _progress_fits(self) -> bool:
        progress: Any = self._progress
        n_cells, n_rows = len(self._cells) - PADDING, self.n_features
        sizes = {"current": n_cells, "squares": n_rows, "scales": n_rows}
        try:
            return bool(
                0 <= progress["n_steps"] < 1e18
                and all(
                    (progress[name].shape, progress[name].dtype) == ((size,), np.float32)
                    and np.isfinite(progress[name]).all()
                    for name, size in sizes.items()
                )
                and (progress["squares"] >= 0).all()
                and (np.sign(progress["scales"]) >= (self._starts[1:] > self._starts[:-1])).all()
            )
        except (AttributeError, LookupError, TypeError, ValueError):
            return False


def order_keys(keys: Keys) -> NDArray[np.intp]:
    high, low = np.ascontiguousarray(keys[:, [1, 0, 3, 2]]).view("<u8").T  # fewer passes
    return np.lexsort((low, high))


def _matter(importance: NDArray[Any], negligible: float) -> NDArray[np.bool_]:
    """Flag all but the least important items, which together have a `negligible` share."""
    order, matters = np.argsort(importance, kind="stable"), np.empty(len(importance), bool)
    matters[order] = np.cumsum(importance[order]) > negligible * importance.sum()
    return matters
