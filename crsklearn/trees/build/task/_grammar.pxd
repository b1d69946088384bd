cimport cython
from libc.stdint cimport int32_t, uint8_t

from crsklearn._native.vector cimport vector

cdef enum:
    # The steps that end a placement. They index `Move.reach` as -1 - step.
    TEXT_STEP = -1
    NOTHING_STEP = -2
    NEVER = 1 << 20


cdef struct Move:
    int first_step  # in `Grammar.steps`
    int n_steps
    int local_column  # its number among the moves of its tag
    int first_tag  # those of the first and last children that it goes to, or else `n_tags`
    int last_tag
    int reach[2]  # the least depth that it adds before a text, or nothing, is put; or NEVER


@cython.final
cdef class Grammar:
    cdef vector[int] tags  # by label
    cdef vector[int] roots
    cdef vector[Move] moves
    cdef vector[int] first_moves  # by tag, and then their end
    cdef vector[int] steps
    cdef const uint8_t[:, ::1] unique  # by tag and child's label, like the next
    cdef const int32_t[:, ::1] ranks
    cdef vector[uint8_t] joining  # by tag
    cdef int n_tags
    cdef int most_moves  # of one tag
    cdef int max_depth

    cdef int _add_move(self, steps) except -1
    cdef void _measure_reach(self) noexcept
