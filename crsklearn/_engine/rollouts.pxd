cimport cython
from libc.stdint cimport uint64_t

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.walker cimport Walker
from crsklearn._vector cimport vector


# Costs from rewards alone: each candidate is tried, and followed for a while.
@cython.final
cdef class Rollouts:
    cdef Walker walker
    cdef Candidates ahead
    cdef int horizon
    cdef size_t max_candidates
    cdef bint follows_oracle
    cdef uint64_t random_state
    cdef vector[int] tried
    cdef vector[double] returns

    cdef int fill_costs(self, int state, Candidates candidates) except -1 nogil
    cdef int _choose_tried(self, int state, Candidates candidates) except -1 nogil
    cdef int _roll_out(self, int state, Action action, double* total) except -1 nogil
