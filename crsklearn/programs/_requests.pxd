cimport cython


@cython.final
cdef class Choose:
    cdef tuple choices
    cdef object features
    cdef object choice_features
    cdef object oracle
    cdef object cost
    cdef object site
    cdef object state
    cdef object resume


@cython.final
cdef class Reward:
    cdef double value
