cimport cython
from libc.stdint cimport uint8_t

from crsklearn._vector cimport vector


# The groups of candidates that are open in an episode, ordered by their best scores.
@cython.final
cdef class Agenda:
    cdef vector[int] changed  # the groups to score before `top` can be trusted
    cdef vector[uint8_t] is_open
    cdef vector[uint8_t] is_changed
    cdef vector[float] scores
    # A tournament: node i holds the winner of nodes 2i and 2i + 1, or -1. Group g enters at
    # node `capacity + g`.
    cdef vector[int] winners
    cdef size_t capacity

    # For tasks
    cdef int announce(self, int group) except -1 nogil  # it is new, or its row has changed
    cdef void withdraw(self, int group) noexcept nogil

    # For the engine
    cdef int clear(self) except -1 nogil
    cdef int next_changed(self) noexcept nogil  # -1 if there is none
    cdef void set_score(self, int group, float score) noexcept nogil
    cdef int top(self) noexcept nogil  # -1 if no group is open
    cdef int runner_up(self) noexcept nogil  # -1 if only one is

    cdef int _reserve(self, size_t capacity) except -1 nogil
    cdef void _replay(self, int group) noexcept nogil
    cdef void _play(self, size_t node) noexcept nogil
