# cython: boundscheck=False, wraparound=False
"""Finding what the default patterns for tokens and breaks would, many times as fast."""

import numpy as np
import regex

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.stdint cimport int64_t, uint16_t, uint32_t

from crsklearn._native.vector cimport vector

from crsklearn._input import tokens
from crsklearn.spans._lines import LINE_END

cdef extern from "Python.h" nogil:
    uint32_t PyUnicode_READ(int kind, const void* data, Py_ssize_t index)
    bint PyUnicode_IS_ASCII(object text)

# The classes of a character, a bit each. `CLASSES` has their patterns in the same order.
cdef enum:
    OF_WORD = 1
    MARK = 2
    SKIPPED = 4
    COMPLEX = 8  # it may join the characters around it
    UNSPACED = 16
    HANGUL = 32
    SPACE = 64
    PLAIN_SPACE = 128
    LETTER = 256
    SMALL = 512
    CAPITAL = 1024
    INVISIBLE = 2048
    KNOWN = 4096

cdef enum:
    BLOCK = 128  # so many characters are classified together, once a text has one of them
    LONG_TEXT = 10000  # a shorter one takes less time than getting the GIL back would
    CAPITAL_REACH = 500

CLASSES = [
    regex.compile(rf"(?V1){each}")
    for each in (
        rf"[{tokens.LETTER}\p{{N}}]",
        r"\p{M}",
        r"[\s\p{Cc}]",
        rf"[{tokens.INVISIBLE}\p{{Cf}}\p{{M}}]"
        rf"|[^\p{{Cc}}\s\p{{GCB=XX}}\p{{GCB=LV}}\p{{GCB=LVT}}]",
        tokens.UNSPACED,
        r"\p{Hangul}", r"\s", r"\p{Zs}", r"\p{L}", r"\p{Ll}", r"\p{Lu}",
        tokens.INVISIBLE,
    )
]
cdef uint16_t[0x110000] KNOWN_CLASSES


cdef struct Text:
    int kind
    const void* data
    Py_ssize_t size

ctypedef int (*Scan)(Text text, vector[int64_t]& found) except -1 nogil


def find_tokens(str text not None):
    """Give a row of the start and end of each `TOKEN`, or None if the text needs that pattern."""
    cdef vector[int64_t] found
    if not run(scan_tokens, text, found):
        return None
    return np.frombuffer((<char*>found.data())[:8 * found.size()], np.int64).reshape(-1, 2)


def paragraph_ends(str text not None):
    cdef vector[int64_t] found
    run(scan_paragraphs, text, found)
    return [place for place in found]


def sentence_ends(str text not None):
    cdef vector[int64_t] found
    run(scan_sentences, text, found)
    return [place for place in found]


def cut_words(str text not None, const int64_t[:] starts, const int64_t[:] ends, str line_end):
    """With a `line_end`, words are normalised, and white space becomes that or a space."""
    cdef list words = [text[starts[at]:ends[at]] for at in range(starts.shape[0])]
    cdef str word
    for at, word in enumerate(words if line_end is not None else ()):
        if (<Py_UCS4>word[0]).isspace() and word.isspace():
            words[at] = line_end if LINE_END.search(word) else " "
        elif not PyUnicode_IS_ASCII(word):
            words[at] = tokens.normalise(word)
    return words


cdef int run(Scan scan, str text, vector[int64_t]& found) except -1:
    cdef Text view = Text(PyUnicode_KIND(text), PyUnicode_DATA(text), len(text))
    cdef int is_done
    if view.size < LONG_TEXT:
        return scan(view, found)
    with nogil:
        is_done = scan(view, found)
    return is_done


cdef int scan_tokens(Text text, vector[int64_t]& found) except -1 nogil:
    """Give up at a complex character, unless it is a mark within a word."""
    cdef Py_ssize_t start, at = 0
    cdef int own
    while at < text.size:
        start, own, at = at, classes(text, at), at + 1
        if own & COMPLEX:
            return False
        if own & OF_WORD:
            at = skip(text, at, OF_WORD | MARK)
        elif own & SKIPPED and (at := end_of_space(text, start)) == start:
            at += 1
            continue
        found.push_back(start)
        found.push_back(at)
    return True


cdef Py_ssize_t end_of_space(Text text, Py_ssize_t start) except -1 nogil:
    """Between characters that are tokens, white space is one too. Otherwise it is empty."""
    cdef Py_ssize_t end, before = start - 1
    while classes(text, before) & (MARK | UNSPACED) == MARK:
        before -= 1
    if classes(text, before) & UNSPACED:
        if classes(text, end := skip(text, start, PLAIN_SPACE)) & UNSPACED and end > start:
            return end
    if classes(text, start - 1) & HANGUL:
        if classes(text, end := skip(text, start, SPACE)) & HANGUL:
            return end
    return start


cdef int scan_paragraphs(Text text, vector[int64_t]& found) except -1 nogil:
    cdef Py_ssize_t at = 0, n_lines
    while at < text.size:
        n_lines = 0
        while read(text, at) == c"\n" or read(text, at) == c"\r" and read(text, at + 1) == c"\n":
            at, n_lines = at + 1 + (read(text, at) == c"\r"), n_lines + 1
            while read(text, at) == c" " or read(text, at) == c"\t":
                at += 1
        if n_lines > 1:
            found.push_back(at)
        at += 1
    return True


cdef int scan_sentences(Text text, vector[int64_t]& found) except -1 nogil:
    cdef Py_ssize_t at, next_word, capital = -CAPITAL_REACH - 1
    cdef Py_UCS4 character
    for at in range(text.size):
        character = read(text, at)
        if classes(text, at) & CAPITAL:
            capital = at
        elif character in "\u3002\uff61\u0964":
            found.push_back(at + 1)
        elif character in ".!?\uff0e\uff01\uff1f" and classes(text, at + 1) & SPACE:
            next_word = skip(text, at + 1, SPACE)
            if classes(text, next_word) & (CAPITAL | SMALL * (at - capital > CAPITAL_REACH)):
                if ends_long_word(text, at):
                    found.push_back(at + 1)
    return True


cdef bint ends_long_word(Text text, Py_ssize_t end) except -1 nogil:
    if <Py_UCS4>read(text, end - 1) in ")\uff09":
        return True
    return has_before(text, end, LETTER, 5) or has_before(text, end, SMALL, 4)


cdef bint has_before(Text text, Py_ssize_t at, int wanted, int count) except -1 nogil:
    while count and classes(text, at - 1) & (wanted | MARK | INVISIBLE):
        at, count = at - 1, count - (classes(text, at - 1) & wanted != 0)
    return count == 0


cdef inline Py_ssize_t skip(Text text, Py_ssize_t at, int wanted) except -1 nogil:
    while classes(text, at) & wanted:
        at += 1
    return at


cdef inline uint32_t read(Text text, Py_ssize_t at) noexcept nogil:
    return PyUnicode_READ(text.kind, text.data, at) if 0 <= at < text.size else 0


cdef inline int classes(Text text, Py_ssize_t at) except -1 nogil:
    cdef uint32_t character = read(text, at)
    if not KNOWN_CLASSES[character]:
        classify(character - character % BLOCK)
    return KNOWN_CLASSES[character]


cdef int classify(uint32_t first) except -1 with gil:
    block, found = "".join(map(chr, range(first, first + BLOCK))), [KNOWN] * BLOCK
    for bit, pattern in enumerate(CLASSES):
        for match in pattern.finditer(block):
            found[match.start()] |= 1 << bit
    for at in range(BLOCK):  # each at once, since other threads may be reading
        KNOWN_CLASSES[first + at] = found[at]
    return 0
