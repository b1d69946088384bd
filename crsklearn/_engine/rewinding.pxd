from libc.stdint cimport uint64_t

from crsklearn._engine.candidates cimport Action
from crsklearn._engine.task cimport Task
from crsklearn._vector cimport vector


cdef struct Visit:
    int parent
    int depth
    Action action  # the one that led here
    bint is_final
    int progress
    uint64_t key


# A task that changes one state in place. It goes to another by rewinding and replaying actions.
# A subclass implements the hooks below, and `describe`, `costs` and `finish` for where it stands.
cdef class RewindingTask(Task):
    cdef vector[Visit] visits
    cdef int current
    cdef bint is_replaying  # whether `advance` is repeating a step
    cdef vector[int] _path

    cdef int begin(self, Py_ssize_t example) except -1 nogil
    cdef int advance(self, Action action, double* reward) except -1 nogil
    # Go back to after `depth` steps or fewer, and return how many.
    cdef int rewind(self, int depth) except -1 nogil
    # Fill in `is_final`, and `progress` and `key` if they mean anything.
    cdef int inspect(self, Visit* visit) except -1 nogil

    cdef int _visit(self, int parent, int depth, Action action) except -1 nogil
