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

    cdef readonly bint is_html
    cdef readonly bint has_namespaces
    cdef readonly str language  # as the root declares it, or ""
    cdef readonly str base  # the address in HTML's <base>, or ""

    # While it is being read
    cdef object extra_leaves
    cdef set extra_tags
    cdef bint reads_data
    cdef bint after_space
    cdef str blank

    cdef str space_before(self, Py_ssize_t leaf)
    cdef int walk_lxml(self, element, int parent, names) except -1
    cdef int walk_html(self, element, str tag, int parent, int depth) except -1
    cdef int add_script(self, element, dict attributes, int node) except -1
    cdef int walk_json(self, value, str key, int parent, int depth) except -1
    cdef int add_node(self, str tag, list attributes, int parent) except -1
    cdef int add_text(self, str raw, int node) except -1
    cdef int add_extra(self, str kind, str raw, int node) except -1
    cdef int add_leaf(self, str kind, str text, str raw, int node) except -1


cpdef str local_name(str name)
