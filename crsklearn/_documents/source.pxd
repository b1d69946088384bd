cimport cython


@cython.final
cdef class Source:
    # By node, in document order
    cdef readonly list tags
    cdef readonly list attributes  # (name, value) pairs
    cdef readonly list parents
    # By leaf
    cdef readonly list texts  # with white space collapsed
    cdef readonly list raws
    cdef readonly list kinds
    cdef readonly list nodes
    cdef readonly list spaced  # whether white space parts it from the text before
    cdef list blanks  # the latest text of only white space since the text before, or ""
    cdef dict homes  # the node and kind of the leaf that a carried one repeats

    cdef readonly object semantics
    cdef public bint has_namespaces
    cdef public str language  # as the root declares it, or ""
    cdef readonly dict bases  # by node: the address that the links within it are relative to
    cdef readonly set json_numbers  # the nodes of these, which no language spells in its own way
    cdef readonly dict memo  # what operations have found out about it, such as its decimal marks

    # While it is being read
    cdef readonly object extra_leaves
    cdef str place
    cdef bint after_space
    cdef str blank

    cpdef int common_ancestor(self, int one, int other) except -1
    cpdef int block_of(self, Py_ssize_t leaf) except -1
    cdef str space_before(self, Py_ssize_t leaf)
    cpdef int add_node(self, str tag, list attributes, int parent) except -1
    cpdef int add_text(self, str raw, int node) except -1
    cpdef int add_extra(self, str kind, str raw, int node) except -1
    cdef int check_size(self) except -1
    cdef int add_leaf(self, str kind, str text, str raw, int node) except -1


cpdef str local_name(str name)
