from libc.stdint cimport int32_t, uint16_t, uint32_t

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._native.vector cimport vector

cpdef enum:
    PADDING = 4  # zeros after the last row, since rows are read in vectors
    MAX_WIDTH = 65535


cdef extern from "crsklearn/_engine/model/scoring.h" namespace "crsklearn":
    enum: COLUMNS_PER_STRIP


cdef struct Feature:
    int32_t id
    float value


# Where a feature's weights lie. A row of `width` cells is full: cell i is column i. A shorter
# one is sparse, and `columns` says which it has. A feature that was never updated has none.
cdef struct Extent:
    uint32_t start
    uint32_t size


# A matrix of features by columns. Input features come first, then those of `keys`.
cdef class WeightMatrix:
    cdef readonly int width
    cdef readonly int n_inputs
    cdef readonly KeyTable keys
    cdef readonly size_t n_features
    # Finished rows lie end to end, each from its entry of `starts` to the next. Those of an
    # optimizer move as they grow, so it has `places` instead. `extent_of` reads either.
    cdef const uint32_t* starts
    cdef const Extent* places
    cdef const float* cells
    cdef const uint16_t* columns  # parallel to `cells`
    cdef tuple _arrays  # own the memory behind finished rows

    # Add to the scores of these `strips` of columns at least, or to all if that is NULL.
    cdef void add_scores(
        self, const Feature* features, size_t size, const vector[int]* strips, float* scores
    ) noexcept nogil
    # Add to all scores, for features of the value 1. The rows must be finished.
    cdef void add_ones(self, const int32_t* ids, size_t size, float* scores) noexcept nogil
    # Start to fetch those weights.
    cdef void prefetch_rows(self, const int32_t* ids, size_t size) noexcept nogil
    cdef int feature_of(self, const Key* key) noexcept  # -1 if it has none
    cdef double at(self, int feature, int column) noexcept  # 0 for the feature -1


cdef inline Extent extent_of(WeightMatrix weights, size_t feature) noexcept nogil:
    cdef Extent extent
    if weights.starts == NULL:
        return weights.places[feature]
    extent.start = weights.starts[feature]
    extent.size = weights.starts[feature + 1] - extent.start
    return extent


# What `extent_of` will read, for fetching it ahead.
cdef inline const void* extent_address(WeightMatrix weights, size_t feature) noexcept nogil:
    if weights.starts == NULL:
        return weights.places + feature
    return weights.starts + feature
