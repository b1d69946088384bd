from crsklearn._documents.source cimport Source


cdef class Operation:
    cdef readonly tuple arguments
    cdef Py_ssize_t hash
    cdef bint is_for_numerals

    cdef tuple try_on(self, Source source, Py_ssize_t leaf)
    cpdef tuple apply(self, Source source, Py_ssize_t leaf)
    cpdef tuple pieces(self, str text, str raw)
