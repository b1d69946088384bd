"""The ways to get values out of a leaf."""

import numpy as np

from libc.stdint cimport int32_t, uint8_t

from crsklearn._documents.source cimport Source


cdef class Operation:
    """Takes a leaf's collapsed and raw text to its pieces, of which there may be none.

    `str` says what it does, for a trace. No two operations say the same.
    """

    #: Whether it gives nothing for a text without a digit or a fraction.
    needs_numeral = False

    def __cinit__(self, *arguments):
        self.arguments, self.hash = arguments, hash(arguments)
        self.is_for_numerals = self.needs_numeral

    def __eq__(self, other):
        return type(self) is type(other) and self.arguments == other.arguments

    def __hash__(self):
        return self.hash

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments))})"

    def to_state(self):
        """Return its class's name and its arguments. An operation among those is a list too."""
        parts = (one.to_state() if isinstance(one, Operation) else one for one in self.arguments)
        return [type(self).__name__, *parts]

    @staticmethod
    def from_state(state):
        kinds = [Operation]
        for kind in kinds:
            kinds += kind.__subclasses__()
        parts = [Operation.from_state(one) if type(one) is list else one for one in state[1:]]
        return {kind.__name__: kind for kind in kinds}[state[0]](*parts)

    def __reduce__(self):
        return type(self), self.arguments

    cdef tuple try_on(self, Source source, Py_ssize_t leaf):
        """Do as `apply` does, but turn most texts down without a call of Python."""
        if self.is_for_numerals and not has_numeral(source.texts[leaf]):
            return ()
        return self.apply(source, leaf)

    cpdef tuple apply(self, Source source, Py_ssize_t leaf):
        return self.pieces(source.texts[leaf], source.raws[leaf])

    cpdef tuple pieces(self, str text, str raw):
        raise NotImplementedError


cdef class Copy(Operation):
    cpdef tuple pieces(self, str text, str raw):
        return (text,) if text else ()

    def __str__(self):
        return "copy"


cdef class Constant(Operation):
    """A fixed text, whatever the leaf. The empty one makes an empty element."""

    cpdef tuple pieces(self, str text, str raw):
        return self.arguments

    def __str__(self):
        return f"write {self.arguments[0]!r}"


cdef class Trim(Operation):
    """The text without trailing characters from a set."""

    cdef str characters

    def __init__(self, str characters not None):
        self.characters = characters + " "

    cpdef tuple pieces(self, str text, str raw):
        return stripped(text.rstrip(self.characters))

    def __str__(self):
        return f"copy without trailing {self.arguments[0]!r}"


cdef class Cut(Operation):
    """What lies between two literals, each at its first or last place. "" is an end of the text."""

    cdef str left, right
    cdef bint last_left, last_right

    def __init__(self, str left not None, str right not None, bint last_left, bint last_right):
        self.left, self.right, self.last_left, self.last_right = left, right, last_left, last_right

    cpdef tuple pieces(self, str text, str raw):
        cdef Py_ssize_t end = len(text)
        cdef Py_ssize_t start = text.rfind(self.left) if self.last_left else text.find(self.left)
        if start < 0:
            return ()
        start += len(self.left)
        if self.right:
            end = text.rfind(self.right, start) if self.last_right else text.find(self.right, start)
        return stripped(text[start:end]) if end > start else ()

    def __str__(self):
        start = f"{'the last ' * self.last_left}{self.left!r}" if self.left else "the start"
        end = f"{'the last ' * self.last_right}{self.right!r}" if self.right else "the end"
        return f"copy between {start} and {end}"


cdef class Part(Operation):
    """One part of a split. A negative index counts from the end."""

    cdef str separator
    cdef Py_ssize_t index

    def __init__(self, str separator not None, Py_ssize_t index):
        self.separator, self.index = separator, index

    cpdef tuple pieces(self, str text, str raw):
        if self.separator not in text:
            return ()
        cdef list parts = text.split(self.separator)
        return stripped(parts[self.index]) if -len(parts) <= self.index < len(parts) else ()

    def __str__(self):
        return f"split at {self.separator!r} and take {name_index('part', self.index)}"


cdef class Words(Operation):
    """One word, or all from it on, without the punctuation that must stand around that."""

    cdef Py_ssize_t index
    cdef bint to_end
    cdef str left, right

    def __init__(self, Py_ssize_t index, bint to_end, str left not None, str right not None):
        self.index, self.to_end, self.left, self.right = index, to_end, left, right

    cpdef tuple pieces(self, str text, str raw):
        cdef list words = text.split(" ", self.index + (not self.to_end))
        if not 0 <= self.index < len(words):
            return ()
        text = words[self.index]
        if not (text.startswith(self.left) and text.endswith(self.right)):
            return ()
        return stripped(text[len(self.left):len(text) - len(self.right)])

    def __str__(self):
        around = f" between {self.left!r} and {self.right!r}" if self.left or self.right else ""
        return f"copy {'from ' * self.to_end}{name_index('word', self.index)}{around}"


cdef class EveryPart(Operation):
    """All parts of a split, however many: of the text, or of the `Cut` with the given arguments."""

    cdef str separator
    cdef readonly Cut cut

    def __init__(self, str separator not None, *cut):
        self.separator, self.cut = separator, Cut(*cut) if cut else None

    cpdef tuple pieces(self, str text, str raw):
        if self.cut is not None:
            text = "".join(self.cut.pieces(text, raw))
        cdef tuple parts = tuple(map(str.strip, text.split(self.separator)))
        return parts if all(parts) else ()

    def __str__(self):
        return f"split at {self.separator!r}" + str(self.cut or "").removeprefix("copy")


cdef class Slice(Operation):
    """Some columns of a leaf of a fixed width."""

    cdef Py_ssize_t width, start, end

    def __init__(self, Py_ssize_t width, Py_ssize_t start, Py_ssize_t end):
        self.width, self.start, self.end = width, start, end

    cpdef tuple pieces(self, str text, str raw):
        if len(raw) != self.width:
            return ()
        return stripped(" ".join(raw[self.start:self.end].split()))

    def __str__(self):
        return f"copy columns {self.start + 1} to {self.end} of {self.width}"


cpdef bint has_numeral(str text) noexcept:
    cdef Py_UCS4 each
    for each in text:
        if "0" <= each <= "9" if each < 128 else each.isnumeric():
            return True
    return False


def name_index(noun, index):
    return f"{noun} {index + 1}" if index >= 0 else f"{noun} {-index} from the end"


cdef inline tuple stripped(str text):
    text = text.strip()
    return (text,) if text else ()


def apply_all(list operations, const uint8_t[:, ::1] usable, Source source not None):
    """Apply each operation to each leaf, if `usable[leaf, operation]`.

    Return the number of pieces by leaf and operation, and all of the pieces in that order.
    """
    cdef int32_t[:, ::1] counts = np.zeros((len(source.texts), len(operations)), np.int32)
    cdef Py_ssize_t leaf, index
    cdef list pieces = []
    cdef Operation operation
    cdef tuple found
    for leaf in range(counts.shape[0]):
        for index in range(counts.shape[1]):
            if usable[leaf, index]:
                operation = operations[index]
                found = operation.try_on(source, leaf)
                counts[leaf, index] = len(found)
                pieces += found
    return np.asarray(counts), pieces
