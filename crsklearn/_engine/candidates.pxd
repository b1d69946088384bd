cimport cython
from libc.stdint cimport uint8_t, uint64_t

from crsklearn._engine.rows cimport Rows
from crsklearn._vector cimport vector


# One column of the row that a task gave for a group.
cdef struct Action:
    int group
    int column


cdef struct Offer:
    int group
    int row
    int first  # the index of its first candidate


# The candidates of one decision: every column of every row on offer, numbered in that order.
@cython.final
cdef class Candidates:
    cdef Rows rows
    cdef vector[Offer] offers
    cdef int size
    cdef int site  # an index into `Task.sites`, if the task has any
    cdef vector[float] scores
    cdef vector[uint8_t] valid  # whether it may be taken
    cdef vector[float] costs  # once the task has given them; NaN where it cannot say

    cdef void clear(self) noexcept nogil
    cdef uint8_t* offer(self, int group, int row) except NULL nogil
    cdef Action action(self, int candidate) noexcept nogil
    cdef int row(self, int candidate) noexcept nogil
    cdef int best(self) noexcept nogil
    cdef float lead(self, int candidate) noexcept nogil
    cdef int cheapest(self) noexcept nogil
    cdef int any_valid(self, uint64_t* random_state) noexcept nogil
    cdef int add_gradient(self, int candidate, float amount) except -1 nogil
    cdef const Offer* _offer_of(self, int candidate) noexcept nogil
