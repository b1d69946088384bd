"""Linear weights, read-only: what scores candidates and what a model stores."""

import numpy as np

from libc.stdint cimport uint16_t


cdef extern from "scoring.h" namespace "crsklearn" nogil:
    struct EndToEnd:
        const uint32_t* starts

    struct Indicator:
        pass

    void add_weights[Extents, Features](
        const Features* features, size_t size, Extents extents, const float* cells,
        const uint16_t* columns, int width, const vector[int]* wanted, float* scores,
    )

N_PADDING_CELLS = PADDING


cdef class Weights:
    def __cinit__(self):
        self.keys = KeyTable()

    def to_state(self):
        """Return the arrays that scoring reads. `columns` is empty if all rows are full."""
        return dict(self._state)

    @staticmethod
    def from_state(state):
        """Use the arrays of `to_state` in place, once they are shown to fit together."""
        cdef Weights self = Weights()
        cdef const uint32_t[::1] starts = state["starts"]
        cdef const uint16_t[::1] columns = state["columns"]
        cdef const float[::1] cells = state["cells"]
        cdef Py_ssize_t feature, size, n_features = len(state["starts"]) - 1
        cdef bint has_sparse_rows = False

        self.width = state["width"]
        self.keys = KeyTable.from_state(state["keys"])
        self.n_inputs = n_features - len(self.keys)
        if not 0 < self.width <= MAX_WIDTH or self.n_inputs < 0 or starts[0] != 0:
            raise ValueError("the weights have an impossible shape")
        self.n_features, self.starts = n_features, &starts[0]
        for feature in range(n_features):
            size = <Py_ssize_t>self.starts[feature + 1] - self.starts[feature]
            if not 0 <= size <= self.width:
                raise ValueError("a row of the weights has an impossible size")
            has_sparse_rows |= size != 0 and size != self.width
        size = starts[n_features]
        if len(state["cells"]) != size + PADDING or not np.isfinite(cells).all():
            raise ValueError("the weights are cut short or not finite")
        if has_sparse_rows:
            if len(state["columns"]) != size or np.max(columns) >= self.width:
                raise ValueError("the weights' columns are out of range")
            self.columns = &columns[0]
        self.cells = &cells[0]
        self._state = dict(state)
        return self

    def to_rows(self):
        """Return the state in a form to edit: with plain `keys`, and the `sizes` of the rows."""
        rows = self._state | {"keys": self._state["keys"]["keys"]}
        rows["sizes"] = np.diff(rows.pop("starts")).astype(np.uint16)
        return rows

    @staticmethod
    def from_rows(rows):
        state = rows | {"keys": KeyTable(rows["keys"]).to_state()}
        state["starts"] = np.pad(np.cumsum(state.pop("sizes"), dtype=np.uint32), (1, 0))
        return Weights.from_state(state)

    def progress(self):
        """Return what the optimizer knew besides the weights. Prediction never reads it."""
        progress = self._state.get("progress")
        if progress is None:
            raise ValueError(
                "This model cannot go on learning: compact() has dropped what training needs. "
                "Keep a copy from before compact(), or fit it anew."
            )
        if self._has_whole_progress:
            return progress
        n_features, n_cells = self.n_features, len(self._state["cells"]) - PADDING
        starts = self._state["starts"]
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
                and (progress["scales"] >= (starts[1:] > starts[:-1])).all()
            )
        except (AttributeError, LookupError, TypeError, ValueError):
            is_whole = False
        if not is_whole:
            raise ValueError("This model is damaged: its training state does not fit its weights.")
        self._has_whole_progress = True
        return progress

    def to_dense(self):
        """Return a matrix of features by columns, and the keys of its last rows."""
        cdef size_t feature
        cdef Feature one
        cdef float[:, ::1] dense = np.zeros((max(self.n_features, 1), self.width), np.float32)
        for feature in range(self.n_features):
            one = Feature(feature, 1)
            self.add_scores(&one, 1, NULL, &dense[feature, 0])
        return np.asarray(dense)[:self.n_features], self.keys.to_array()

    cdef void add_scores(
        self, const Feature* features, size_t size, const vector[int]* wanted, float* scores
    ) noexcept nogil:
        cdef const float* cells = self.cells
        cdef const uint16_t* columns = self.columns
        cdef EndToEnd finished = EndToEnd(self.starts)
        if self.starts == NULL:
            add_weights(features, size, self.places, cells, columns, self.width, wanted, scores)
        else:
            add_weights(features, size, finished, cells, columns, self.width, wanted, scores)

    cdef void add_ones(self, const int32_t* ids, size_t size, float* scores) noexcept nogil:
        cdef const Indicator* features = <const Indicator*>ids
        cdef EndToEnd finished = EndToEnd(self.starts)
        cdef const vector[int]* wanted = NULL
        add_weights(features, size, finished, self.cells, self.columns, self.width, wanted, scores)
