cdef enum:
    LONGEST_ATOM = 40
    MOST_MARKS = 16  # words of one attribute

cdef tuple marks_of_tag(str tag)
cdef tuple read_attribute(str key, str value)
cdef list words_of(str text, Py_ssize_t most, bint with_numbers=*)
