# cython: boundscheck=False, cdivision=True
"""How like a text each field's key is: the cosine of their words' trigrams."""

cimport cython
from cpython.unicode cimport Py_UNICODE_TOLOWER as lower
from libc.math cimport sqrt
from libcpp.algorithm cimport sort, unique

from crsklearn.trees._text_features cimport is_digit, is_letter, pack


@cython.final
cdef class KeyLikeness:
    def __init__(self, keys):
        cdef uint64_t trigram
        self.fields, self.known = {}, {}
        self.bounds.push_back(0)
        for field, key in enumerate(keys):
            self.sizes.push_back(self._find_trigrams(key))
            for trigram in self._trigrams:
                self.fields.setdefault(trigram, []).append(field)
        self._n_shared.resize(self.sizes.size())

    cdef int compare(self, str text, float* best) except -1:
        cdef size_t at, number = self.known.setdefault(text, len(self.known))
        if number + 1 == self.bounds.size():
            self._measure(text)
        for at in range(self.bounds[number], self.bounds[number + 1]):
            best[self.found[at].field] = max(best[self.found[at].field], self.found[at].cosine)
        return 0

    cdef int _measure(self, str text) except -1:
        cdef double size = self._find_trigrams(text)
        cdef uint64_t trigram
        cdef int field
        cdef size_t at
        for trigram in self._trigrams:
            for field in self.fields.get(trigram, ()):
                if not self._n_shared[field]:
                    self.found.push_back(Likeness(field, 0))
                self._n_shared[field] += 1
        for at in range(self.bounds.back(), self.found.size()):
            field = self.found[at].field
            self.found[at].cosine = self._n_shared[field] / sqrt(size * self.sizes[field])
            self._n_shared[field] = 0
        self.bounds.push_back(self.found.size())
        return 0

    cdef int _find_trigrams(self, str text) except -1:
        """List the distinct ones of its words, each between spaces, and count them."""
        cdef Py_UCS4[3] latest
        cdef Py_ssize_t at, start = 0, end
        cdef vector[uint64_t]* found = &self._trigrams
        found.clear()
        while start < len(text):
            end = end_of_word(text, start)
            latest[1], latest[2] = " ", lower(text[start])
            for at in range(start + 1, end + 1):
                latest[0], latest[1] = latest[1], latest[2]
                latest[2] = lower(text[at]) if at < end else <Py_UCS4>" "
                found.push_back(pack(latest))
            start = max(end, start + 1)
        sort(found.begin(), found.end())
        found.erase(unique(found.begin(), found.end()), found.end())
        return found.size()


cdef Py_ssize_t end_of_word(str text, Py_ssize_t at) noexcept:
    """A word is a run of digits or of letters, and camelCase is two. Other signs start none."""
    cdef Py_ssize_t size = len(text)
    if is_digit(text[at]):
        while at < size and is_digit(text[at]):
            at += 1
        return at
    cdef Py_ssize_t small = at + ("A" <= <Py_UCS4>text[at] <= "Z")
    if small < size and "a" <= <Py_UCS4>text[small] <= "z":
        while small < size and "a" <= <Py_UCS4>text[small] <= "z":
            small += 1
        return small
    while at < size and is_letter(text[at]):
        at += 1
    return at
