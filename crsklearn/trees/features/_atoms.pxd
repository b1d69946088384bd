cdef str magnitude(Py_ssize_t size)
cdef str shape(str text, bint merge_runs)
cdef Py_ssize_t tally(dict counts, key) except -1
