from crsklearn._engine.candidates cimport Candidates
from crsklearn._engine.rows cimport Rows


# Takes the decisions of episodes. This one is greedy; a learner overrides the hooks.
cdef class Actor:
    cdef Rows rows
    cdef bint needs_costs
    cdef double loss  # summed over the decisions of an episode

    # Choose a valid candidate.
    cdef int act(self, Candidates candidates) except -1 nogil
    # See the reward of that choice.
    cdef int observe(self, double reward) except -1 nogil
    # Change the weights: the episode has ended, or has gone on for long.
    cdef int flush(self, int n_decisions) except -1 nogil
