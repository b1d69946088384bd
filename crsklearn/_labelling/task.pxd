from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t

from crsklearn._engine.decoding.task cimport PREFETCH_DISTANCE, RewindingTask
from crsklearn._labelling.domains cimport Domains

cpdef enum:
    # In place of a label: it is not known yet, or the position is beyond the sequence.
    UNKNOWN = -1
    EDGE = 65535
    MAX_CONTEXT = 100
    # The kinds of key. Those in between hold as many labels as their number says.
    CONSTANT = 0
    JOINED = 5  # a label with an input feature


# A token whose features are on their way from memory.
cdef struct QueuedToken:
    int head
    Py_ssize_t token


# What the tasks share that label tokens or nodes. An example is a piece of a sequence, and
# positions count from its start. A subclass whose states are cheap to keep overrides the methods of
# `Task`, and never rewinds.
cdef class LabellingTask(RewindingTask):
    # The arrays of the `LabellingProblem` and its `Tokens`, which describe them.
    cdef const int64_t[::1] indptr
    cdef const int32_t[::1] indices
    cdef const float[::1] values
    cdef const float[:, ::1] dense
    cdef const int32_t[::1] dense_ids
    cdef const float[:, ::1] scores
    cdef const int64_t[:, ::1] pieces
    cdef const int32_t[::1] truth  # by token, like the next two
    cdef const float[::1] weights
    cdef int32_t[::1] output
    cdef const uint8_t[:, ::1] permitted  # by token and label, or None
    cdef const uint32_t[::1] joined  # by feature, like the next
    cdef const int64_t[::1] counts
    cdef object problem
    cdef int n_labels
    cdef int context  # how many labels a decision sees on a side
    cdef Domains domains
    cdef bint strict  # whether a piece that has no allowed labelling is an error

    cdef Py_ssize_t first_token  # of the current piece, like the rest
    cdef int length
    cdef int before  # what stands left of it: EDGE or UNKNOWN
    cdef int after
    cdef bint constrained  # whether `domains` applies
    cdef QueuedToken[PREFETCH_DISTANCE] queued  # the latest first

    cdef int enter(self, Py_ssize_t example) except -1 nogil
    cdef int _refuse(self, Py_ssize_t example) except -1
    cdef int add_token(self, int position) except -1 nogil
    cdef void prefetch_token(self, int head, Py_ssize_t token) noexcept nogil
    cdef int add_context(self, int position, const int* centre) except -1 nogil
    cdef int _join(self, int32_t feature, float value, const int* centre) except -1 nogil
    cdef int label_at(self, const int* labels, int position) noexcept nogil
    cdef void label_costs(self, int position, const uint8_t* valid, float* costs) noexcept nogil
    cdef double label_reward(self, int position, int label) noexcept nogil
