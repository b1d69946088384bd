cimport cython
from libc.stdint cimport int32_t, uint8_t

from crsklearn._native.vector cimport vector
from crsklearn.trees.select._groups cimport CandidateRow
from crsklearn.trees.select._options cimport Option

cdef enum:
    MEMBER = 4  # the greatest `Item.likeness`


cdef struct Group:
    int first  # of its candidates in `members`
    int size


# What one decision of a list is about: a candidate as it stands to the anchor, or else a row.
cdef struct Item:
    int candidate
    int first_option
    int n_options
    int likeness  # MEMBER, or else 1 for the members' tags from the root on, plus 2 for their name
    int place  # 0 before the members, 1 among them, 2 after them
    int height  # how far above the element that holds the members one also holds it
    int nesting  # 1 if it holds a member, 2 if it is within one
    bint is_only_member
    bint is_repeat  # whether an earlier item has its text
    int row  # or -1
    int first_cell  # in a row, that of its first option


@cython.final
cdef class ListFinder:
    cdef const int32_t* parents  # by node
    cdef const CandidateRow* rows
    cdef int n_rows
    cdef vector[int] ends  # by node: the first one after all that it holds
    cdef vector[Group] groups
    cdef vector[int] members
    cdef vector[uint8_t] _seen  # by text

    cdef int index(self, const int32_t[::1] parents, const CandidateRow[::1] rows) except -1 nogil
    cdef int list_items(
        self, int anchor, const Option* options, int first, int end, vector[Item]& items
    ) except -1 nogil
    cdef int container_of(self, int first, int last) noexcept nogil
    cdef int height(self, int node, int container) noexcept nogil
    cdef int count_once(self, Group group) except -1 nogil
