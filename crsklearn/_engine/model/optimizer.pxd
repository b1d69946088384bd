cimport cython
from libc.stdint cimport int32_t, uint16_t, uint8_t

from crsklearn._engine.model.keys cimport Key
from crsklearn._engine.model.matrix cimport Extent, Feature, WeightMatrix
from crsklearn._native.vector cimport vector


cdef struct Statistics:
    float squares  # the sum of the feature's squared gradients
    float scale  # its largest magnitude in an update, at least `least_scale`; 0 before the first
    uint8_t pending  # whether it is in `Optimizer.pending`,
    uint8_t is_logged  # and in `Optimizer.changed`


# A feature whose weights have changed, with the sum of its squared gradients before that.
cdef struct Changed:
    int32_t feature
    float squares


# The parameters of `CRank` that have these names.
cdef struct Settings:
    bint adaptive  # AdaGrad, rather than a constant rate
    bint average
    double rate
    double damping
    double l1
    double l2


# What is due on a feature's weights.
cdef struct Penalty:
    double cut  # L1 takes this off their size,
    double decay  # and L2 multiplies them by this


# Weights that learn. Gradients add up without changing a score until `step` applies them.
@cython.final
cdef class Optimizer(WeightMatrix):
    cdef Settings settings
    cdef float least_scale
    cdef vector[Extent] extents  # by feature, like the next
    cdef vector[Statistics] statistics
    cdef vector[int32_t] pending  # the features that have a gradient
    cdef vector[double] rates  # of those, during a step
    cdef vector[float] current  # by cell, like the next three
    cdef vector[float] gradient
    cdef vector[float] drift  # the average weight is current - drift / clock
    cdef vector[uint16_t] cell_columns  # only where rows may be sparse
    cdef size_t n_cells
    cdef double n_steps
    cdef double clock  # 1 + 2 + ... + n_steps, the total weight of the average
    cdef double unpenalised_steps  # since the penalties were last applied

    # One of several copies logs its steps. A `Mixer` then counts those of all.
    cdef bint is_logging
    cdef vector[Changed] changed
    cdef vector[float] changes  # by cell
    cdef Py_ssize_t n_logged_steps

    cdef int insert(self, const Key* key) except -1 nogil  # a feature id
    cdef int add_gradient(
        self, const Feature* features, size_t n_features, const int* columns, const float* amounts,
        int n_columns,
    ) except -1 nogil
    cdef int step(self, int n_decisions) except -1 nogil
    cdef void count_steps(self, double n_steps) noexcept nogil
    cdef int log_changes(self) except -1
    cdef void rescale(self, int feature, float scale) noexcept nogil

    # Find the cell of a weight, making it if need be.
    cdef inline Py_ssize_t cell_of(self, int feature, int column) except -1 nogil:
        if <int>self.extents[feature].size == self.width:
            return self.extents[feature].start + column
        return self._sparse_cell(feature, column)

    cdef inline int column_of(self, Extent extent, size_t cell) noexcept nogil:
        return cell - extent.start if <int>extent.size == self.width else self.cell_columns[cell]

    cdef int _resize(self, size_t n_features) except -1 nogil
    cdef float _result(self, size_t cell, float latest) noexcept nogil
    cdef Py_ssize_t _sparse_cell(self, int feature, int column) except -1 nogil
    cdef int _move_row(self, int feature, size_t capacity) except -1 nogil
    cdef void _penalise(self) noexcept nogil
    cdef Penalty _penalty(self, size_t feature) noexcept nogil
