cimport cython
from libc.stdint cimport int64_t

from crsklearn._engine.decoding.candidates cimport Action, Agenda, Candidates
from crsklearn._engine.decoding.rows cimport Rows
from crsklearn._engine.decoding.task cimport Task
from crsklearn._native.vector cimport vector


# A task under a policy: all that the engine and learners do with a task goes through here.
@cython.final
cdef class Environment:
    cdef readonly Task task
    cdef readonly Rows rows
    cdef Agenda agenda
    cdef Py_ssize_t example  # of the latest episode
    cdef public bint forks  # whether anything will go back to an earlier state
    cdef bint is_learning  # if so, an agenda also offers its second best group
    cdef Py_ssize_t n_unchecked  # candidates since the last check for a signal
    cdef object stop_flag  # see `interrupts.py`
    cdef const char* must_stop  # its byte

    # Point the task at this env's rows, before any of the rest.
    cdef int attach(self) except -1
    cdef int start(self, Py_ssize_t example) except -1 nogil
    # Likewise, but keep the rows of the episodes before, so that one update can span them all.
    cdef int start_again(self, Py_ssize_t example) except -1 nogil
    # Fill in a state's candidates. This ends the rows that were not kept.
    cdef int describe(self, int state, Candidates candidates) except -1 nogil
    # Fill in the costs of the candidates just described, and return whether the task has any.
    cdef int ask_costs(self, int state, Candidates candidates) except -1 nogil
    # Likewise, but raise an error that names `user` if it has none.
    cdef int require_costs(self, int state, Candidates candidates, str user) except -1 nogil
    # Fill in candidates and costs as `Task.look_back` does. This ends the rows that were not kept.
    cdef int look_back(self, int index, Candidates candidates) except -1 nogil
    cdef int step(self, int state, Action action, double* reward) except -1 nogil
    cdef int finish(self, int state) except -1 nogil

    cdef int _describe_group(self, int state, int group, Candidates candidates) except -1 nogil


# Takes the decisions of episodes. This one is greedy; a learner overrides the hooks.
cdef class Actor:
    cdef Environment env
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
