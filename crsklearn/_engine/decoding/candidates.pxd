cimport cython
from libc.stdint cimport uint64_t, uint8_t

from crsklearn._engine.decoding.rows cimport Rows
from crsklearn._native.vector cimport vector


# One column of the row that a task gave for a group.
cdef struct Action:
    int group
    int column


# A group of candidates, and the row that scores them.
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
    cdef int site  # an index into the trait `sites`, if the task has any
    cdef Py_ssize_t subject  # the part of the input that they are about, if the task says so, or -1
    cdef vector[float] scores  # by candidate, like the next two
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


# The groups of candidates that are open in an episode, ordered by their best scores. Choosing
# among n groups takes O(log n).
@cython.final
cdef class Agenda:
    cdef vector[int] changed  # the groups to score before `top` can be trusted
    cdef vector[uint8_t] is_open  # by group, like the next two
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
    cdef void _update(self, int group) noexcept nogil
    cdef void _compare_children(self, size_t node) noexcept nogil
