from libc.stdint cimport uint8_t

from crsklearn._engine.decoding.candidates cimport Action, Candidates
from crsklearn._engine.decoding.task cimport RewindingTask
from crsklearn._native.vector cimport vector
from crsklearn.search._tree cimport SearchTree


cdef class SearchTask(RewindingTask):
    cdef readonly dict results  # by example, outside training
    cdef readonly bint has_solved
    cdef SearchTree tree
    cdef float weight  # of the example in hand
    cdef size_t max_nodes, n_solutions

    cdef vector[int] opened
    cdef vector[int] solved_at  # the places of the goals in `opened`
    cdef vector[uint8_t] is_seen  # by state: whether a further node in it is a repeat
    cdef vector[int] batch

    # For looking back
    cdef vector[int] on_paths  # the nodes on the way to a goal
    cdef vector[double] value  # by state: the best quality it led to, as a share of the best of all

    # A subclass keeps the frontier.
    cdef int offer_root(self) except -1
    cdef int offer_successors(self, int node) except -1
    # Take a node off the frontier, and return it.
    cdef int take(self, Action action) except -1
    # Undo `take`, and `offer_successors` if that followed.
    cdef int put_back(self, int node) except -1 nogil
    cdef bint has_frontier(self) noexcept nogil
    # Add to `batch` the nodes that were on offer together with this one.
    cdef int add_rivals(self, int node) except -1 nogil

    cdef uint8_t* offer(
        self, int group, const int* nodes, int size, Candidates candidates
    ) except NULL nogil
    cdef int open(self, int node, double* reward) except -1
    cdef add_note(self, error)
    cdef bint goes_on(self) noexcept nogil
    cdef int rank_failure(self, Candidates candidates) except -1 nogil
    cdef int trace_solutions(self) except -1
    cdef double value_of(self, int node) noexcept nogil
