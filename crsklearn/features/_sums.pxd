cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from crsklearn._engine.model.matrix cimport WeightMatrix
from crsklearn._native.vector cimport vector
from crsklearn.features._templates cimport Template, Templates


@cython.final
cdef class WordSums:
    cdef int stream  # of the words themselves
    cdef int first_offset, n_offsets, width
    cdef vector[int] entries  # of the summed templates in a memo,
    cdef vector[size_t] firsts  # and where those of each offset start
    cdef const int32_t[::1] inputs  # the weights' id of each feature, or None if they are the same
    # By known word. A word is summed only once, and under the GIL.
    cdef float[:, ::1] sums  # by offset and label
    cdef uint8_t[::1] is_summed

    cdef bint covers(self, const Template* template) noexcept
    cdef object look_up(
        self, WeightMatrix weights, Py_ssize_t n_codes, const int32_t* words, int32_t** memos,
        vector[float*]& sums,
    )
    cdef object score(
        self, WeightMatrix weights, const int64_t[::1] offsets, const int32_t* codes, float** sums,
        const int64_t[::1] indptr, const int32_t[::1] indices,
    )
    cdef int _add_up(self, WeightMatrix weights, int32_t** memos, float** sums, size_t n) except -1
