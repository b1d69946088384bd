"""The forms of a word that features are made of: its text, lower case, shape and pattern."""

from unicodedata import category

cimport cython
from cpython.exc cimport PyErr_CheckSignals

from crsklearn.features._buffers cimport decode

FORMS = ("text", "lower", "shape", "pattern")
MARKERS = ("<s>", "</s>", *"0123456789")

cdef char[128] ASCII_CLASSES = [ord(character_class(code, 0)) for code in range(128)]
cdef char[128] ASCII_PUNCTUATION = [category(chr(code)).startswith("P") for code in range(128)]


@cython.final
cdef class Spellings:
    def __cinit__(self, Names words not None):
        self.words, self.by_form = words, [None] * len(FORMS)

    cdef Names spell(self, int form):
        if self.by_form[form] is not None:
            return self.by_form[form]
        cdef Names names = Names()
        cdef Py_ssize_t code
        for marker in <tuple>MARKERS:
            names.text.put_text(marker)
            names.close()
        for code in range(FIRST_WORD, self.words.count):
            put_form(names.text, self.words.start(code), self.words.length(code), form)
            names.close()
            if code % 4096 == 0:
                PyErr_CheckSignals()
        self.by_form[form] = names
        return names

    cdef Spellings select(self, const int32_t* codes, Py_ssize_t count):
        cdef Names some = Names()
        cdef int32_t code
        for code in codes[:count]:
            some.append(self.words.start(code), self.words.length(code))
        return Spellings(some)


cdef bint ends_in_punctuation(const char* word, Py_ssize_t size) except -1:
    if size == 0 or <unsigned char>word[size - 1] < 0x80:
        return size and ASCII_PUNCTUATION[<unsigned char>word[size - 1]]
    cdef Py_UCS4 last = decode(word, size)[-1]
    return not last.isalnum() and category(last).startswith("P")


cdef int put_form(Buffer out, const char* word, Py_ssize_t size, int form) except -1:
    cdef unsigned char bits = 0
    cdef Py_ssize_t i, longest_run = 1 if form == SHAPE else 4
    if form == TEXT:
        return out.put_buffered(word, size)
    for i in range(size):
        bits |= word[i]
    if form == LOWER and bits < 0x80:
        return put_ascii_lower(out, word, size)
    if form == LOWER:
        return out.put_text(decode(word, size).lower())
    if bits < 0x80:
        return put_ascii_shape(out, word, size, longest_run)
    return put_shape(out, decode(word, size), longest_run)


cdef inline int put_ascii_lower(Buffer out, const char* word, Py_ssize_t size) except -1:
    cdef char* lowered = out.extend(size)
    cdef Py_ssize_t i
    for i in range(size):
        lowered[i] = word[i] + 32 * (<unsigned char>(word[i] - c"A") < 26)
    return 0


cdef int put_shape(Buffer out, str word, Py_ssize_t longest_run) except -1:
    """Write the class of each character, with runs of one class cut to `longest_run`."""
    cdef Py_UCS4 character, kind, previous = 0
    cdef Py_ssize_t run = 0
    for character in word:
        kind = character_class(character, previous)
        run = run + 1 if kind == previous else 1
        previous = kind
        if run > longest_run:
            continue
        if kind < 0x80:
            out.extend(1)[0] = <char>kind
        else:
            out.put_text(chr(kind))
    return 0


cdef inline int put_ascii_shape(
    Buffer out, const char* word, Py_ssize_t size, Py_ssize_t longest_run
) except -1:
    """The same by a table, and with no branch to mispredict."""
    cdef char* end = out.extend(size)
    cdef char kind, previous = 0
    cdef Py_ssize_t i, run = 0
    for i in range(size):
        kind = ASCII_CLASSES[<unsigned char>word[i]]
        run = run * (kind == previous) + 1
        end[0] = previous = kind
        end += run <= longest_run
    out.size = end - out.data
    return 0


cdef inline Py_UCS4 character_class(Py_UCS4 character, Py_UCS4 previous) except? 0:
    if "a" <= character <= "z" or character.islower():
        return "x"
    if character.isupper() or character.istitle():
        return "X"
    if character.isdigit():
        return "9"
    if character.isalpha():
        # In Japanese a change of script says what capitals say elsewhere.
        if 0x3040 <= character < 0x30A0:
            return "h"
        if 0x30A0 <= character < 0x3100:
            return "k"
        if 0x3400 <= character < 0xA000 or 0x20000 <= character:
            return "c"
        return "a"
    # Accents and vowel signs belong to the letter before them.
    if character >= 0x300 and previous and category(character).startswith("M"):
        return previous
    return character
