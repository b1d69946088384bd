cimport cython
from libc.stdint cimport int32_t

from crsklearn.features._buffers cimport Buffer, Names

# A column's first codes are markers: the places beyond a sequence's ends, and the digits in which
# positions are written. Those of real words follow.
cdef enum:
    BEFORE = 0
    AFTER = 1
    ZERO = 2
    FIRST_WORD = 12


# The ways to spell a word, in the order of `FORMS`.
cdef enum:
    TEXT
    LOWER
    SHAPE
    PATTERN


@cython.final
cdef class Spellings:
    cdef Names words  # by code; the markers' places hold anything
    cdef list by_form  # once asked for

    cdef Names spell(self, int form)
    # Those of some codes, which begin with all the markers.
    cdef Spellings select(self, const int32_t* codes, Py_ssize_t count)


cdef bint ends_in_punctuation(const char* word, Py_ssize_t size) except -1


cdef inline int put_cut(Buffer out, const char* word, Py_ssize_t size, int cut) except -1:
    """Write the first `cut` or the last `-cut` characters of UTF-8 text; with 0, all of it."""
    cdef Py_ssize_t at = cut_at(word, size, cut)
    return out.put_buffered(word, at) if cut > 0 else out.put_buffered(word + at, size - at)


cdef inline Py_ssize_t cut_at(const char* word, Py_ssize_t size, int cut) noexcept nogil:
    """Find where the first `cut` characters end, or where the last `-cut` start."""
    cdef Py_ssize_t at = size if cut < 0 else 0
    while cut > 0 and at < size:
        at += 1
        cut -= at == size or starts_character(word[at])
    while cut < 0 and at:
        at -= 1
        cut += starts_character(word[at])
    return at


cdef inline bint starts_character(unsigned char byte) noexcept nogil:
    return byte & 0xC0 != 0x80
