cimport cython

from crsklearn._native.vector cimport vector


cdef struct Mean:
    float value
    float count


@cython.final
cdef class UsualReturns:
    cdef vector[Mean] by_step
    cdef vector[vector[Mean]] by_example  # and then by step

    cdef double get(self, size_t example, size_t step) noexcept nogil
    cdef int add(self, size_t example, size_t step, double value) except -1 nogil
