# cython: boundscheck=False, wraparound=False
"""Putting an excerpt of some weights back, once it has learned."""

import numpy as np

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t, uint16_t, uint32_t

from crsklearn._engine.weights cimport PADDING, Weights


@cython.final
@cython.auto_pickle(False)
cdef class Stock:
    """Weights with their training state, to take rows from."""

    cdef Weights weights
    cdef const uint16_t[::1] columns
    cdef const float[::1] current, squares, scales
    cdef double clock

    def __init__(self, Weights weights not None):
        progress = weights.progress()
        self.weights, self.columns = weights, weights.to_state()["columns"]
        self.current = progress["current"]
        self.squares, self.scales = progress["squares"], progress["scales"]
        self.clock = progress["n_steps"] * (progress["n_steps"] + 1) / 2


def graft(Weights whole, Weights excerpt, const int32_t[::1] inputs not None, int n_inputs):
    """Return `whole` as if it had taken the steps of `excerpt`, without penalties.

    The excerpt has all keys, and the input features `inputs`, in rising order. The result has
    `n_inputs` of those.
    """
    cdef Stock old = Stock(whole), new = Stock(excerpt)
    check_fit(whole, excerpt, np.asarray(inputs), n_inputs)
    cdef size_t n_rows = n_inputs + excerpt.keys.size, n_cells = whole.starts[whole.n_inputs]
    cdef int32_t feature
    for feature in inputs:
        if feature < whole.n_inputs:
            n_cells -= whole.starts[feature + 1] - whole.starts[feature]
    n_cells += excerpt.starts[excerpt.n_features]
    if n_cells > UINT32_MAX:
        raise MemoryError("The model needs more than 4 billion weights (16 GB).")

    cdef bint has_columns = len(old.columns) or len(new.columns)
    cdef uint32_t[::1] starts = np.zeros(n_rows + 1, np.uint32)
    cdef uint16_t[::1] columns = np.zeros(n_cells if has_columns else 0, np.uint16)
    cdef float[::1] cells = np.zeros(n_cells + PADDING, np.float32)
    cdef float[::1] current = np.zeros(n_cells, np.float32)
    cdef float[::1] squares = np.zeros(n_rows, np.float32), scales = np.zeros(n_rows, np.float32)
    # A weight that stands still draws its average towards it.
    cdef double lag = old.clock / new.clock if new.clock else 1
    cdef size_t row, source, cell, first, written = 0, n_taken = 0
    cdef bint is_new
    cdef Stock stock
    for row in range(n_rows):
        is_new = row >= <size_t>n_inputs or (
            n_taken < <size_t>inputs.shape[0] and <size_t>inputs[n_taken] == row
        )
        starts[row + 1] = written
        if not is_new and row >= <size_t>whole.n_inputs:
            continue
        stock = new if is_new else old
        source = n_taken if is_new else row
        n_taken += is_new
        first = stock.weights.starts[source]
        for cell in range(first, stock.weights.starts[source + 1]):
            current[written], cells[written] = stock.current[cell], stock.weights.cells[cell]
            if not is_new:
                cells[written] = current[written] + lag * (cells[written] - current[written])
            if has_columns:
                columns[written] = stock.columns[cell] if stock.weights.columns else cell - first
            written += 1
        starts[row + 1] = written
        squares[row], scales[row] = stock.squares[source], stock.scales[source]

    by_row = {"current": current.base, "squares": squares.base, "scales": scales.base}
    arrays = {"starts": starts.base, "cells": cells.base, "columns": columns.base}
    progress = excerpt.progress() | by_row
    return Weights.from_state(excerpt.to_state() | arrays | {"progress": progress})


cdef int check_fit(Weights whole, Weights excerpt, inputs, int n_inputs) except -1:
    if (
        excerpt.width != whole.width
        or len(inputs) != excerpt.n_inputs
        or (np.diff(inputs, prepend=-1, append=n_inputs) <= 0).any()
        or n_inputs < whole.n_inputs
    ):
        raise ValueError("This model is damaged: its weights do not match its other parts.")
    return 0
