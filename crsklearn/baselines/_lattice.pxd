cimport cython
from libc.stdint cimport int32_t, int64_t

from crsklearn._native.vector cimport vector


# The features of a token, apart by the kind of their rows of weights: a branch on the kind of
# each would be mispredicted all the time.
cdef struct Features:
    Py_ssize_t n_full
    int64_t* full_starts
    double* full_values
    Py_ssize_t n_partial
    int32_t* partial_ids
    double* partial_values


# The labellings of one run of tokens at a time. It holds scratch space: a thread needs its own.
@cython.final
cdef class Lattice:
    cdef Py_ssize_t n_labels
    cdef Py_ssize_t length  # of the run that was scored last
    cdef vector[double] scores  # length by n_labels; -inf rules a label out, but never all

    cdef const int64_t[::1] offsets, indptr
    cdef const int32_t[::1] indices, dense_ids
    cdef const float[::1] values
    cdef const float[:, ::1] dense
    cdef bint has_values

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] labels
    cdef const double[::1] cells
    cdef const double[:, ::1] transitions
    # exp(transitions - shift), and its transpose.
    cdef const double[:, ::1] factors, factors_back
    cdef double shift

    cdef Features features
    cdef vector[Features] cached  # for every token, or for none
    cdef list feature_space  # the arrays that those point into
    cdef vector[int64_t] row_starts  # the multiples of n_labels
    cdef vector[double] forward, ahead, backward
    cdef int64_t work

    cdef Features _make_room(self, Py_ssize_t size) except *
    # Valid until the next call.
    cdef const Features* read(self, int64_t token) noexcept nogil
    cdef int score(self, int64_t start, int64_t end) except -1 nogil
    cdef double path_score(self, const int32_t* path) noexcept nogil
    cdef int best_path(self, int32_t* path) except -1 nogil
    # Needs `exponentiate`. Adds weight * P(label at token) to `marginals` and, unless it is NULL,
    # weight * E[count of a transition] / its factor to `pairs`. Writes the log partition sum.
    cdef int add_marginals(
        self, double weight, double* marginals, double* pairs, double* log_sum
    ) except -1 nogil
    # Lets Ctrl-C in, every so many arithmetic operations.
    cdef int add_work(self, int64_t work) except -1 nogil
    cdef int _sum_forward(self, double* log_sum) except -1 nogil
