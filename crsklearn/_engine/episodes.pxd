from libc.stdint cimport int64_t

from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.rows cimport Rows
from crsklearn._engine.walker cimport Walker
from crsklearn._vector cimport vector


# Takes the decisions of episodes. This one is greedy; a learner overrides the hooks.
cdef class Actor:
    cdef Walker walker
    cdef Rows rows
    cdef Candidates candidates
    cdef vector[int] heads  # those whose weights it changes
    cdef const int64_t* queue  # the example being played, and those to come
    cdef const int64_t* queue_end
    cdef double reward  # summed over the latest episode, like the next two
    cdef double loss
    cdef Py_ssize_t n_decisions

    # The episode loop. Only a search, which follows many states at once, has another.
    cdef int play(self, Py_ssize_t example) except -1 nogil
    # Describe a state and `act`. A learner that knows the answer already may skip both.
    cdef int decide(self, int state, Action* action) except -1 nogil
    # Choose a valid candidate.
    cdef int act(self, int state, Candidates candidates) except -1 nogil
    # See the reward of a step, which another site's actor may have chosen.
    cdef int observe(self, double reward) except -1 nogil
    # Change the weights: the episode has ended, or has gone on for long.
    cdef int flush(self, int n_decisions, bint has_ended) except -1 nogil
