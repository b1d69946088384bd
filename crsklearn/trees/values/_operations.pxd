cdef class Operation:
    cdef readonly tuple arguments

    cpdef tuple pieces(self, str text, str raw)
