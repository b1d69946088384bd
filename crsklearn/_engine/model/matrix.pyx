"""The compiled side of the weights: scoring, and merging rows. `weights.py` has the rest."""

import numpy as np

cimport cython
from libc.stdint cimport UINT32_MAX

from crsklearn._native.prefetch cimport prefetch

cdef extern from "crsklearn/_engine/model/scoring.h" namespace "crsklearn" nogil:
    struct EndToEnd:
        const uint32_t* starts

    struct Indicator:
        pass

    void add_weights[Extents, Features](
        const Features* features, size_t size, Extents extents, const float* cells,
        const uint16_t* columns, int width, const vector[int]* strips, float* scores,
    )

cdef class WeightMatrix:
    def __init__(self, int width, KeyTable keys not None, starts, cells, columns):
        """Use finished rows in place, once their arrays are shown to fit together."""
        cdef const uint32_t[::1] starts_view = starts
        cdef const uint16_t[::1] columns_view = columns
        cdef const float[::1] cells_view = cells
        cdef Py_ssize_t feature, size, n_features = len(starts) - 1
        cdef bint has_sparse_rows = False
        self.width, self.keys, self.n_inputs = width, keys, n_features - len(keys)
        if not 0 < width <= MAX_WIDTH or self.n_inputs < 0 or starts_view[0] != 0:
            raise ValueError("the weights have an impossible shape")
        self.n_features, self.starts = n_features, &starts_view[0]
        for feature in range(n_features):
            size = <Py_ssize_t>self.starts[feature + 1] - self.starts[feature]
            if not 0 <= size <= width:
                raise ValueError("a row of the weights has an impossible size")
            has_sparse_rows |= size != 0 and size != width
        size = self.starts[n_features]
        if len(cells) != size + PADDING or not np.isfinite(cells).all():
            raise ValueError("the weights are cut short or not finite")
        if has_sparse_rows:
            if len(columns) != size or np.max(columns) >= width:
                raise ValueError("the weights' columns are out of range")
            self.columns = &columns_view[0]
        self.cells, self._arrays = &cells_view[0], (starts, cells, columns)

    cdef int feature_of(self, const Key* key) noexcept:
        cdef int32_t number
        self.keys.find_all(key, 1, &number)
        return -1 if number < 0 else self.n_inputs + number

    cdef double at(self, int feature, int column) noexcept:
        cdef Extent extent = Extent(0, 0) if feature < 0 else extent_of(self, feature)
        cdef size_t cell
        if <int>extent.size == self.width:
            return self.cells[extent.start + column]
        for cell in range(extent.start, extent.start + extent.size):
            if self.columns[cell] == column:
                return self.cells[cell]
        return 0

    cdef void add_scores(
        self, const Feature* features, size_t size, const vector[int]* strips, float* scores
    ) noexcept nogil:
        cdef const float* cells = self.cells
        cdef const uint16_t* columns = self.columns
        cdef EndToEnd finished = EndToEnd(self.starts)
        if self.starts == NULL:
            add_weights(features, size, self.places, cells, columns, self.width, strips, scores)
        else:
            add_weights(features, size, finished, cells, columns, self.width, strips, scores)

    cdef void add_ones(self, const int32_t* ids, size_t size, float* scores) noexcept nogil:
        cdef const Indicator* features = <const Indicator*>ids
        cdef EndToEnd finished = EndToEnd(self.starts)
        cdef const vector[int]* strips = NULL
        add_weights(features, size, finished, self.cells, self.columns, self.width, strips, scores)

    cdef void prefetch_rows(self, const int32_t* ids, size_t size) noexcept nogil:
        cdef size_t index, last = min(self.width, 32) - 1
        cdef const float* row
        cdef Extent extent
        for index in range(size):
            extent = extent_of(self, ids[index])
            row = self.cells + (extent.start & -<uint32_t>(extent.size > 0))  # with no branch
            prefetch(row)
            prefetch(row + last)


@cython.final
cdef class TrainedRows:
    """Weights with their training state, to take rows from."""

    cdef WeightMatrix weights
    cdef const uint16_t[::1] columns
    cdef const float[::1] current, squares, scales
    cdef double clock

    def __init__(self, WeightMatrix weights not None):
        progress = weights.progress()
        self.weights, self.columns = weights, weights.to_state()["columns"]
        self.current = progress["current"]
        self.squares, self.scales = progress["squares"], progress["scales"]
        self.clock = progress["n_steps"] * (progress["n_steps"] + 1) / 2


@cython.boundscheck(False)
@cython.wraparound(False)
def merge_rows(
    WeightMatrix whole, WeightMatrix part, const int32_t[::1] inputs not None, int n_inputs
):
    """Return the state of what `Weights.merge` gives. NumPy would need several copies."""
    cdef TrainedRows old = TrainedRows(whole), new = TrainedRows(part)
    check_fit(whole, part, np.asarray(inputs), n_inputs)
    cdef size_t n_rows = n_inputs + part.keys.size, n_cells = whole.starts[whole.n_inputs]
    cdef int32_t feature
    for feature in inputs:
        if feature < whole.n_inputs:
            n_cells -= whole.starts[feature + 1] - whole.starts[feature]
    n_cells += part.starts[part.n_features]
    if n_cells > UINT32_MAX:
        raise MemoryError("The model needs more than 4 billion weights (16 GB).")

    cdef bint has_columns = len(old.columns) or len(new.columns)
    cdef uint32_t[::1] starts = np.zeros(n_rows + 1, np.uint32)
    cdef uint16_t[::1] columns = np.zeros(n_cells if has_columns else 0, np.uint16)
    cdef float[::1] cells = np.zeros(n_cells + PADDING, np.float32)
    cdef float[::1] current = np.zeros(n_cells, np.float32)
    cdef float[::1] squares = np.zeros(n_rows, np.float32), scales = np.zeros(n_rows, np.float32)
    # The average of a weight that has not changed moves towards that weight.
    cdef double decay = old.clock / new.clock if new.clock else 1
    cdef size_t row, source, cell, first, written = 0, n_taken = 0
    cdef bint is_new
    cdef TrainedRows rows
    for row in range(n_rows):
        is_new = row >= <size_t>n_inputs or (
            n_taken < <size_t>inputs.shape[0] and <size_t>inputs[n_taken] == row
        )
        starts[row + 1] = written
        if not is_new and row >= <size_t>whole.n_inputs:
            continue
        rows = new if is_new else old
        source = n_taken if is_new else row
        n_taken += is_new
        first = rows.weights.starts[source]
        for cell in range(first, rows.weights.starts[source + 1]):
            current[written], cells[written] = rows.current[cell], rows.weights.cells[cell]
            if not is_new:
                cells[written] = current[written] + decay * (cells[written] - current[written])
            if has_columns:
                columns[written] = rows.columns[cell] if rows.weights.columns else cell - first
            written += 1
        starts[row + 1] = written
        squares[row], scales[row] = rows.squares[source], rows.scales[source]

    by_row = {"current": current.base, "squares": squares.base, "scales": scales.base}
    arrays = {"starts": starts.base, "cells": cells.base, "columns": columns.base}
    progress = part.progress() | by_row
    return part.to_state() | arrays | {"progress": progress}


cdef int check_fit(WeightMatrix whole, WeightMatrix part, inputs, int n_inputs) except -1:
    if (
        part.width != whole.width
        or len(inputs) != part.n_inputs
        or (np.diff(inputs, prepend=-1, append=n_inputs) <= 0).any()
        or n_inputs < whole.n_inputs
    ):
        raise ValueError("This model is damaged: its weights do not match its other parts.")
    return 0
