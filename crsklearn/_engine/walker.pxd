cimport cython

from crsklearn._engine.agenda cimport Agenda
from crsklearn._engine.candidates cimport Action, Candidates
from crsklearn._engine.rows cimport Rows
from crsklearn._engine.task cimport Task


# A task under a policy: all that the engine and learners do with a task goes through here.
@cython.final
cdef class Walker:
    cdef readonly Task task
    cdef readonly Rows rows
    cdef Agenda agenda
    cdef public bint forks  # whether anything will go back to an earlier state
    cdef bint is_learning
    cdef Py_ssize_t n_unchecked

    # Point the task at this walker's rows, before any of the rest.
    cdef void attach(self) noexcept
    cdef int start(self, Py_ssize_t example) except -1 nogil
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
