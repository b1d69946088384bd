cimport cython
from libc.stdint cimport int32_t, uint8_t

from crsklearn._native.vector cimport vector
from crsklearn.trees.select._options cimport Option

cdef enum:
    MEMBER = 4  # the greatest `Item.likeness`


# A row of `Page.runs`.
cdef struct Run:
    int32_t start
    int32_t end
    int32_t outer
    int32_t inner
    int32_t group
    int32_t tag_path
    int32_t kind
    int32_t text  # the first run with the same text
    int32_t name  # of `outer`: its tag and first class


cdef struct Group:
    int first  # of its runs in `members`
    int size


# A run that a list may take, as it stands to the list's core.
cdef struct Item:
    int run
    int first_option
    int n_options
    int likeness  # MEMBER, or else 1 for the members' tags from the root on, plus 2 for their name
    int place  # 0 before the members, 1 among them, 2 after them
    int height  # how far above the element that holds the members one also holds it
    int nesting  # 1 if it holds a member, 2 if it is within one
    bint is_only_member
    bint is_repeat  # whether an earlier item has its text


@cython.final
cdef class Groups:
    cdef const int32_t* parents  # by node
    cdef const Run* runs
    cdef int n_runs
    cdef vector[int] ends  # by node: the first one after all that it holds
    cdef vector[Group] groups
    cdef vector[int] members
    cdef vector[uint8_t] _seen  # by text

    cdef int index(
        self, const int32_t* parents, int n_nodes, const Run* runs, int n_runs
    ) except -1 nogil
    cdef int list_items(
        self, int core, const Option* options, int first, int end, vector[Item]& items
    ) except -1 nogil
    cdef int holder_of(self, int first_run, int last_run) noexcept nogil
    cdef int height(self, int node, int holder) noexcept nogil
    cdef int count_once(self, Group group) except -1 nogil
