"""A source document as flat lists of nodes and leaves."""

cimport cython
from cpython.object cimport PyObject

from crsklearn._native.vector cimport vector

from crsklearn._documents.input import check_parts

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(PyObject* container)

#: The kinds of leaf. An attribute's is "@" and its name.
TEXT = ""
EMPTY = "/"
START = "^"
DATA = "$"  # a scalar of the JSON in a script
HIDDEN = "~"  # a text that is hidden or struck out
CARRIED = "<"  # a repeat of an earlier leaf, such as a heading in each row under it
#: Picks leaves by the tag of their element and their kind, as in ("a", "@href").
Selector = tuple[str, str]

cdef enum:
    CHECK_INTERVAL = 1000  # of which the limit on the parts is a multiple
    MOST_ATTRIBUTES = 32  # that describe an element, and as many classes


@cython.final
cdef class Source:
    """The leaves of a document, in order. A reader adds its nodes and texts.

    Leaf 0 stands for the document as a whole. Texts are always leaves. Anything else is one if its
    selector is in `extra_leaves`, or if that is None. An error names the document by its `place`.
    """

    def __init__(self, semantics, extra_leaves=None, str place="The document"):
        self.tags, self.attributes, self.parents = [], [], []
        self.texts, self.raws, self.kinds, self.nodes = [], [], [], []
        self.spaced, self.blanks, self.homes = [], [], {}
        self.semantics, self.extra_leaves = semantics, extra_leaves
        self.bases, self.json_numbers, self.memo = {}, set(), {}
        self.place, self.language, self.blank = place, "", ""
        self.add_leaf(START, "", "", 0)

    def keep(self, leaves):
        """Drop all leaves but these."""
        for column in (self.texts, self.raws, self.kinds, self.nodes, self.spaced, self.blanks):
            column[:] = [column[leaf] for leaf in leaves]

    def copy(self):
        """Return a source whose attributes and leaves can be changed apart from these."""
        cdef Source other = self.without_leaves()
        other.attributes, other.homes = self.attributes[:], dict(self.homes)
        other.texts, other.raws, other.kinds = self.texts[:], self.raws[:], self.kinds[:]
        other.nodes, other.spaced, other.blanks = self.nodes[:], self.spaced[:], self.blanks[:]
        return other

    def without_leaves(self):
        """Return a source that shares these nodes."""
        cdef Source other = Source(self.semantics)
        other.tags, other.attributes, other.parents = self.tags, self.attributes, self.parents
        other.language, other.bases = self.language, self.bases
        other.json_numbers = self.json_numbers
        other.keep(())
        return other

    def carry(self, dict repeats):
        """Repeat the leaves `repeats[leaf]` after `leaf`. Return the old number of each leaf."""
        leaves = []
        for leaf in range(len(self.texts)):
            leaves.append(leaf)
            for earlier in repeats.get(leaf, ()):
                self.homes[len(leaves)] = self.nodes[earlier], self.kinds[earlier]
                leaves.append(earlier)
        self.keep(leaves)
        for leaf in self.homes:
            self.kinds[leaf], self.nodes[leaf] = CARRIED, self.nodes[leaf - 1]
        return leaves

    def home(self, leaf):
        """Return the node and the kind of a leaf, or of the one that it repeats."""
        return self.homes.get(leaf) or (self.nodes[leaf], self.kinds[leaf])

    def bases_of(self, leaf):
        """List the bases that hold for a leaf, from the outermost in."""
        found, node = [], self.home(leaf)[0] if self.bases else -1
        while node >= 0:
            found += [self.bases[node]] if node in self.bases else []
            node = self.parents[node]
        return found[::-1]

    cpdef int common_ancestor(self, int one, int other) except -1:
        while one != other:
            one, other = min(one, other), self.parents[max(one, other)]
        return one

    cpdef int block_of(self, Py_ssize_t leaf) except -1:
        """Find the nearest element around a leaf that is not inline."""
        cdef int node = self.nodes[leaf]
        cdef frozenset inline_tags = self.semantics.inline
        while node > 0 and self.tags[node] in inline_tags:
            node = self.parents[node]
        return node

    def subtree_ends(self):
        """List, for each node, the first one after all that it holds."""
        cdef list ends = list(range(1, len(self.parents) + 1))
        cdef Py_ssize_t node
        for node in range(len(ends) - 1, 0, -1):
            ends[self.parents[node]] = max(ends[self.parents[node]], ends[node])
        return ends

    def kinds_of_element(self, bint is_bare):
        """Pair each tag with its classes, or else with its parent's tag. Data has no markup."""
        cdef set kinds = set()
        cdef vector[char] is_data
        cdef Py_ssize_t node, parent
        cdef tuple pair
        is_data.resize(len(self.tags))
        implied, script = self.semantics.implied, self.semantics.script
        for node, tag in enumerate(self.tags):
            parent, classes = self.parents[node], None
            above = self.tags[parent] if parent >= 0 else ""
            is_data[node] = parent >= 0 and (is_data[parent] or above == script)
            for pair in () if is_bare else <tuple>self.attributes[node]:
                classes = pair[1] if pair[0] == "class" else classes
            if not is_data[node] and tag not in implied:
                kinds.add((tag, classes or "<" + above))
        return kinds

    cdef str space_before(self, Py_ssize_t leaf):
        """Return the white space between a text and the one before, as it is written."""
        if self.kinds[leaf] != TEXT:
            return ""
        cdef Py_ssize_t before = leaf - 1
        while before > 0 and self.kinds[before] != TEXT:
            before -= 1
        cdef str left = self.raws[before], right = self.raws[leaf]
        return left[len(left.rstrip()):] + self.blanks[leaf] + right[:-len(right.lstrip())]

    cpdef int add_node(self, str tag, list attributes, int parent) except -1:
        """Add an element after all earlier ones, and return its number. The root's parent is -1."""
        self.check_size()
        self.tags.append(tag)
        self.attributes.append(few(attributes))
        self.parents.append(parent)
        return len(self.tags) - 1

    cpdef int add_text(self, str raw, int node) except -1:
        if not raw:
            return 0
        cdef Py_UCS4 first = raw[0], last = raw[-1]
        self.after_space |= first.isspace()
        if raw.isspace():
            self.blank = raw
        else:
            self.check_size()
            self.add_leaf(TEXT, collapsed(raw), raw, node)
            self.after_space, self.blank = last.isspace(), ""
        return 0

    cpdef int add_extra(self, str kind, str raw, int node) except -1:
        """Add a leaf that is not a text, such as an attribute."""
        if self.extra_leaves is None or (self.tags[node], kind) in self.extra_leaves:
            text = collapsed(raw)
            if text or kind == EMPTY:
                self.check_size()
                self.add_leaf(kind, text, raw, node)
        return 0

    cdef int check_size(self) except -1:
        if (n_parts := len(self.tags) + len(self.texts)) % CHECK_INTERVAL == 0:
            check_parts(n_parts + 1, self.place)
        return 0

    cdef int add_leaf(self, str kind, str text, str raw, int node) except -1:
        self.kinds.append(kind)
        self.texts.append(text)
        self.raws.append(raw)
        self.nodes.append(node)
        self.spaced.append(self.after_space)
        self.blanks.append(self.blank)
        return 0


cdef str collapsed(str raw):
    cdef str text = raw.strip()
    cdef Py_UCS4 character, before = 0
    for character in text:
        if before == " " if character == " " else not " " < character < 128 and character.isspace():
            return " ".join(text.split())
        before = character
    return text


cdef tuple few(list attributes):
    """Keep what describes an element short, since each part is combined with the whole."""
    cdef tuple pair, kept
    cdef Py_ssize_t index
    if not attributes:
        return ()
    attributes = attributes[:MOST_ATTRIBUTES]
    for index, pair in enumerate(attributes):
        if len(<str>pair[1]) > 4 * MOST_ATTRIBUTES and pair[0] == "class":
            classes = pair[1].split(None, MOST_ATTRIBUTES)[:MOST_ATTRIBUTES]
            pair = attributes[index] = pair[0], " ".join(classes)
        PyObject_GC_UnTrack(<PyObject*>pair)
    # Tuples of strings are in no cycle, which the collector would take long to find out.
    kept = tuple(attributes)
    PyObject_GC_UnTrack(<PyObject*>kept)
    return kept


cpdef str local_name(str name):
    return name[name.find("}") + 1:] if name.startswith("{") else name
