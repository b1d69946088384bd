# cython: boundscheck=False, initializedcheck=False, wraparound=False
"""The names of a span's features: its words, its edges and the words around it."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdio cimport snprintf
from libc.string cimport strlen

from crsklearn._native.vector cimport vector
from crsklearn.features._buffers cimport Names
from crsklearn.features._spellings cimport cut_at
from crsklearn.spans._words cimport NO_WORD, Place, Words

cdef enum:
    REACH = 5
    MOST_WORDS = 30
    MOST_SHAPES = 5
    LONGEST_SHAPE = 12

# The ways to spell a word.
cdef enum Form:
    AS_WRITTEN, LOWER, ENDING, SHAPE, N_FORMS


def describe_spans(Words words not None, const int32_t[:, ::1] places not None):
    """Return the names of all spans end to end, and where those of each start."""
    cdef SpanWriter writer = SpanWriter(words, places)
    cdef int64_t[::1] bounds = np.zeros(places.shape[0] + 1, np.int64)
    cdef Py_ssize_t span
    with nogil:
        for span in range(places.shape[0]):
            writer.describe((<const Place*>&places[span, 0])[0])
            bounds[span + 1] = writer.ends.size()
    cdef Names names = Names()
    names.extend(writer.text.data(), writer.ends.data(), writer.ends.size())
    return names, np.asarray(bounds)


@cython.final
cdef class SpanWriter:
    cdef Words words
    cdef Names forms  # `N_FORMS` for each word that is near a span
    cdef vector[int] first_forms, in_lower_case  # by code. The second is equal where `LOWER` is.
    cdef const char* spelled  # the text of `forms`, and its offsets
    cdef const uint32_t* offsets
    cdef vector[char] text
    cdef vector[size_t] ends  # of the names in `text`

    def __init__(self, Words words, const int32_t[:, ::1] places):
        cdef list distinct = list(words.distinct)
        cdef dict lowered = {}
        cdef Place place
        cdef Py_ssize_t span
        cdef int at, end, code
        self.words, self.forms = words, Names()
        self.first_forms.resize(len(distinct), -1)
        self.in_lower_case.resize(len(distinct))
        self.spell(NO_WORD, "", lowered)
        for span in range(places.shape[0]):
            place = (<const Place*>&places[span, 0])[0]
            if not (
                0 <= place.sequence < <int>words.offsets.size() - 1
                and 0 <= place.start < place.end <= words.length(place.sequence)
            ):
                raise ValueError("The steps of the tagger must keep a token for each word.")
            end = min(place.end + REACH, words.length(place.sequence))
            for at in range(max(place.start - REACH, 0), end):
                code = words.of(place.sequence)[at]
                if self.first_forms[code] < 0:
                    self.spell(code, distinct[code], lowered)
        self.spelled, self.offsets = self.forms.text.data, <uint32_t*>self.forms.offsets.data

    cdef int spell(self, int code, str word, dict lowered) except -1:
        self.first_forms[code], lower = self.forms.count, word.lower()
        self.in_lower_case[code] = lowered.setdefault(lower, code)
        for form in (word, lower, word[max(len(word) - 3, 0):].lower(), shape_of(word)):
            self.forms.text.put_text(form)
            self.forms.close()
        return 0

    cdef int describe(self, Place place) except -1 nogil:
        """Stored models rely on these names."""
        cdef const int* words = self.words.of(place.sequence) + place.start
        cdef int n, size = place.end - place.start, n_inside = min(size, MOST_WORDS)
        cdef int n_before = min(place.start, REACH)
        cdef int n_after = min(self.words.length(place.sequence) - place.end, REACH)
        cdef const int* end = words + size
        cdef const int* inside = end - n_inside
        cdef int first = words[0], last = end[-1]
        cdef int left = words[-1] if n_before else NO_WORD, right = end[0] if n_after else NO_WORD
        self.number(b"layer:", place.layer)
        self.number(b"length:", min(size, 8))
        self.joined(b"text:", AS_WRITTEN, words, n_inside)
        self.one(b"prefix:", LOWER, first, 3)
        self.one(b"suffix:", LOWER, last, -3)
        self.joined(b"shapes:", SHAPE, words, min(size, MOST_SHAPES))
        self.two(b"left_edge:", LOWER, left, first)
        self.two(b"right_edge:", LOWER, last, right)
        self.two(b"left_shapes:", SHAPE, left, first)
        self.two(b"right_shapes:", SHAPE, last, right)
        self.two(b"ends:", LOWER, first, last)
        self.two(b"neighbours:", LOWER, left, right)
        self.one(b"left_suffix:", ENDING, left, 0)
        self.one(b"right_suffix:", ENDING, right, 0)
        self.one(b"suffix2:", LOWER, last, -2)
        self.one(b"suffix4:", LOWER, last, -4)
        self.each(b"word_prefix:", LOWER, inside, n_inside, 4)
        self.each(b"word_suffix:", LOWER, inside, n_inside, -4)
        self.each(b"word_shape:", SHAPE, inside, n_inside, 0)
        self.joined(b"first1:", LOWER, inside, 1)
        self.joined(b"first2:", LOWER, inside, min(size, 2))
        self.joined(b"last1:", LOWER, end - 1, 1)
        self.joined(b"last2:", LOWER, end - min(size, 2), min(size, 2))
        self.joined(b"last3:", LOWER, end - min(size, 3), min(size, 3))
        self.one(b"before1:", LOWER, left, 0)
        self.joined(b"before2:", LOWER, words - min(n_before, 2), min(n_before, 2))
        self.one(b"after1:", LOWER, right, 0)
        self.joined(b"after2:", LOWER, end, min(n_after, 2))
        self.joined(b"after3:", LOWER, end, min(n_after, 3))
        self.each(b"word:", LOWER, inside, n_inside, 0)
        for n in range(n_inside - 1):
            self.joined(b"pair:", LOWER, inside + n, 2)
        return self.describe_near(words - n_before, n_before, end, n_after)

    cdef int describe_near(
        self, const int* before, int n_before, const int* after, int n_after
    ) except -1 nogil:
        cdef int[2 * REACH] near
        cdef int at, earlier
        for at in range(n_before + n_after):
            near[at] = self.in_lower_case[before[at] if at < n_before else after[at - n_before]]
            for earlier in range(at):
                if near[earlier] == near[at]:
                    break
            else:
                self.one(b"near:", LOWER, near[at], 0)
        return 0

    # Each of these adds a name, or several.

    cdef int number(self, const char* key, int value) except -1 nogil:
        cdef char[12] digits
        self.put(key, key + strlen(key))
        self.put(digits, digits + snprintf(digits, sizeof(digits), b"%d", value))
        return self.close()

    cdef inline int one(self, const char* key, Form form, int word, int cut) except -1 nogil:
        self.put(key, key + strlen(key))
        self.put_word(form, word, cut)
        return self.close()

    cdef inline int two(self, const char* key, Form form, int one, int other) except -1 nogil:
        cdef int[2] words = [one, other]
        return self.joined(key, form, words, 2)

    cdef int joined(self, const char* key, Form form, const int* words, int size) except -1 nogil:
        cdef int at
        self.put(key, key + strlen(key))
        for at in range(size):
            if at:
                self.text.push_back(c" ")
            self.put_word(form, words[at], 0)
        return self.close()

    cdef int each(
        self, const char* key, Form form, const int* words, int size, int cut
    ) except -1 nogil:
        cdef int at
        for at in range(size):
            self.one(key, form, words[at], cut)
        return 0

    cdef int put_word(self, Form form, int word, int cut) except -1 nogil:
        """Write its first `cut` or last `-cut` characters, or all if that is 0."""
        cdef const uint32_t* bounds = self.offsets + self.first_forms[word] + <int>form
        cdef const char* start = self.spelled + bounds[0]
        cdef Py_ssize_t size = bounds[1] - bounds[0], at = cut_at(start, size, cut)
        return self.put(start, start + at) if cut > 0 else self.put(start + at, start + size)

    cdef inline int put(self, const char* start, const char* end) except -1 nogil:
        self.text.insert(self.text.end(), start, end)
        return 0

    cdef inline int close(self) except -1 nogil:
        self.ends.push_back(self.text.size())
        return 0


cdef str shape_of(str word):
    cdef list kinds = []
    cdef Py_UCS4 each, before = 0
    for each in word[:LONGEST_SHAPE]:
        if each.isupper():
            each = "X"
        elif each.isalpha():
            each = "x"
        elif each.isdigit():
            each = "9"
        if each != before or not kinds:
            kinds.append(each)
        before = each
    return "".join(kinds)
