"""Linear weights, read-only: what scores candidates and what a model stores."""

import numpy as np

from libc.stdint cimport uint16_t


cdef extern from "scoring.h" namespace "crsklearn" nogil:
    void add_weights(
        const Feature* features, size_t size, const Extent* extents, const float* cells,
        const uint16_t* columns, int width, const vector[int]* wanted, float* scores,
    )

N_PADDING_CELLS = PADDING


cdef class Weights:
    def __cinit__(self):
        self.keys = KeyTable()

    def to_state(self):
        """Return the weights as compressed rows.

        `sizes` has the number of cells of each feature. `columns` is empty if all rows are full.
        """
        return dict(self._state)

    @staticmethod
    def from_state(state):
        """Use the arrays of `to_state` in place, once they are shown to fit together."""
        cdef Weights self = Weights()
        cdef const uint16_t[::1] sizes = state["sizes"]
        cdef const uint16_t[::1] columns = state["columns"]
        cdef const float[::1] cells = state["cells"]
        cdef Py_ssize_t feature, total = 0
        cdef bint has_sparse_rows = False

        self.width = state["width"]
        self.keys = KeyTable(state["keys"])
        self.n_inputs = len(state["sizes"]) - len(self.keys)
        if not 0 < self.width <= MAX_WIDTH or self.n_inputs < 0:
            raise ValueError("the weights have an impossible shape")
        self.extents.resize(sizes.shape[0])
        for feature in range(sizes.shape[0]):
            self.extents[feature] = Extent(total, sizes[feature])
            total += sizes[feature]
            has_sparse_rows |= sizes[feature] != 0 and sizes[feature] != self.width
        if len(state["cells"]) != total + PADDING or not np.isfinite(cells).all():
            raise ValueError("the weights are cut short or not finite")
        if has_sparse_rows:
            if len(state["columns"]) != total or np.max(columns) >= self.width:
                raise ValueError("the weights' columns are out of range")
            self.columns = &columns[0]
        self.cells = &cells[0]
        self._state = dict(state)
        return self

    def progress(self):
        """Return what the optimizer knew besides the weights. Prediction never reads it."""
        progress = self._state.get("progress")
        if progress is None:
            raise ValueError(
                "This model cannot go on learning: compact() has dropped what training needs. "
                "Keep a copy from before compact(), or fit it anew."
            )
        n_features, n_cells = self.extents.size(), len(self._state["cells"]) - PADDING
        try:
            is_whole = (
                0 <= progress["n_steps"] < 1e18
                and all(
                    progress[name].shape == (size,)
                    and progress[name].dtype == np.float32
                    and np.isfinite(progress[name]).all()
                    for name, size in
                    [("current", n_cells), ("squares", n_features), ("scales", n_features)]
                )
                and (progress["squares"] >= 0).all()
                and (progress["scales"] >= (self._state["sizes"] > 0)).all()
            )
        except (AttributeError, LookupError, TypeError, ValueError):
            is_whole = False
        if not is_whole:
            raise ValueError("This model is damaged: its training state does not fit its weights.")
        return progress

    def to_dense(self):
        """Return a matrix of features by columns, and the keys of its last rows."""
        cdef size_t feature
        cdef Feature one
        cdef float[:, ::1] dense = np.zeros((max(self.extents.size(), 1), self.width), np.float32)
        for feature in range(self.extents.size()):
            one = Feature(feature, 1)
            self.add_scores(&one, 1, NULL, &dense[feature, 0])
        return np.asarray(dense)[:self.extents.size()], self.keys.to_array()

    cdef void add_scores(
        self, const Feature* features, size_t size, const vector[int]* wanted, float* scores
    ) noexcept nogil:
        add_weights(
            features, size, self.extents.data(), self.cells, self.columns, self.width, wanted, scores
        )
