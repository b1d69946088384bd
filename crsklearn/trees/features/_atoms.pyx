"""Atoms, the short strings that describe a leaf, and the features that combine them."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._native.vector cimport vector
from crsklearn.trees.reading._source cimport Source, local_name

from crsklearn.trees.reading._tables import COLUMN, HEADING

TEXT_COLUMNS = (
    "text", "word1", "word2", "word-1", "word-2", "shape1", "shape-1", "types1", "pattern",
    "length", "n_words", "char1", "char-1", "prefix", "suffix", "brackets",
)
PLACE_COLUMNS = (
    "kind", "path", "node", "parent", "grandparent", "great", "tag", "parent_tag", "index",
    "parent_index", "ups", "downs", "fork", "left", "entered", "same_text", "same_path",
    "caption", "progress",
)
COLUMNS = TEXT_COLUMNS + PLACE_COLUMNS

# The families of atoms that a leaf has any number of.
cdef enum Bag:
    WORD, MARK, PARENT_MARK, ANCESTOR, CHARACTER, CONTAINS, SIBLING

BAGS = {
    WORD: "word", MARK: "mark", PARENT_MARK: "parent_mark", ANCESTOR: "ancestor",
    CHARACTER: "character", CONTAINS: "document_has", SIBLING: "sibling",
}

cdef enum:
    LONGEST_ATOM = 48
    LONGEST_PATH = 300
    MOST_WORDS = 12
    MOST_ANCESTORS = 12
    MOST_SIBLINGS = 6
    LONGEST_SIBLING = 16
    MOST_CONTAINED = 300

cdef tuple SMALL = tuple(map(str, range(65)))


cpdef list marks_of(list attributes):
    """List attributes as "name=value", with a mark for each name in a class."""
    cdef list marks = []
    cdef str name, value
    for name, value in attributes:
        if name == "class":
            marks += ["class=" + word for word in value.split()]
        elif len(value) <= LONGEST_ATOM:
            marks.append(f"{local_name(name)}={value}")
    return marks


cpdef list signatures(Source source, frozenset naming_marks):
    """Name each node by its tag and its naming marks."""
    cdef list names = []
    for tag, attributes in zip(source.tags, source.attributes):
        if attributes:
            marks = [mark for mark in marks_of(attributes) if mark in naming_marks]
            if len(marks) > 1 and marks[-1].startswith(HEADING) and marks[-2].startswith(COLUMN):
                del marks[-2]  # a column may move, but keeps its heading
            tag = " ".join([tag] + sorted(marks))
        names.append(tag)
    return names


cdef class SourceAtoms:
    """The atoms of a source.

    `atoms` has the `COLUMNS` of each leaf that `is_described`, then the nodes' signatures, then the
    bagged atoms, each of which has a (leaf, bag) row in `owners`. A leaf whose path has its
    text in `boilerplate` is described only if it is among the `neighbours` of another kind of leaf.
    """

    cdef readonly list atoms
    cdef readonly object owners
    cdef readonly object first_leaves  # by node
    cdef readonly object is_boilerplate, is_described  # by leaf
    cdef Source source
    cdef list names, paths, indices, bagged, bag_owners
    cdef int32_t[::1] parents, depths, starts

    def __init__(
        self, Source source, markup, dict fixed_widths, dict boilerplate not None, neighbours
    ):
        cdef Py_ssize_t leaf, n_same_text, n_same_path, n_leaves = len(source.texts)
        cdef dict n_by_text = {}, n_by_path = {}
        cdef str text, path, caption = ""
        self.source = source
        self.names = signatures(source, markup.naming_marks)
        self.atoms, self.bagged, self.bag_owners = [], [], []
        self.index_nodes()
        paths = [self.paths[node] + kind for node, kind in zip(source.nodes, source.kinds)]
        flags = [text in boilerplate.get(path, ()) for path, text in zip(paths, source.texts)]
        self.is_boilerplate = np.array(flags, bool)
        self.is_described = np.isin(np.arange(n_leaves), neighbours[~self.is_boilerplate])
        cdef const uint8_t[::1] is_described = self.is_described.view(np.uint8)
        short_paths = markup.leaf_paths(source) if fixed_widths else None
        self.describe_whole()
        for leaf in range(n_leaves):
            text, path = source.texts[leaf], paths[leaf]
            n_same_text, n_same_path = tally(n_by_text, text), tally(n_by_path, path)
            if is_described[leaf]:
                self.describe_text(leaf, text)
                self.describe_place(leaf, path, markup.marks)
                self.describe_siblings(leaf)
                self.atoms += (
                    SMALL[min(n_same_text, 2)],
                    SMALL[min(n_same_path, 3)],
                    caption,
                    SMALL[10 * leaf // n_leaves],
                )
                if fixed_widths and fixed_widths.get(short_paths[leaf]) == len(source.raws[leaf]):
                    for position, character in enumerate(source.raws[leaf]):
                        self.bag(leaf, CHARACTER, f"{short_paths[leaf]}[{position}]={character}")
            if text.endswith((":", "\N{FULLWIDTH COLON}")):
                caption = text[-LONGEST_ATOM:]
        self.atoms += self.names
        self.atoms += self.bagged
        self.owners = np.array(self.bag_owners, np.int32).reshape(-1, 2)
        self.first_leaves = np.asarray(self.starts)

    cdef int index_nodes(self) except -1:
        cdef Py_ssize_t node, leaf, n_nodes = len(self.names)
        cdef dict n_siblings = {}
        cdef int parent
        self.parents = np.array(self.source.parents, np.int32)
        self.depths = np.zeros(n_nodes, np.int32)
        self.starts = np.full(n_nodes, -1, np.int32)
        self.paths, self.indices = [self.names[0]], [SMALL[0]]
        for node in range(1, n_nodes):
            parent = self.parents[node]
            self.depths[node] = self.depths[parent] + 1
            self.paths.append(f"{self.paths[parent]}/{self.names[node]}"[-LONGEST_PATH:])
            self.indices.append(SMALL[min(tally(n_siblings, (parent, self.source.tags[node])), 8)])
        for leaf in range(len(self.source.nodes)):
            node = self.source.nodes[leaf]
            while node >= 0 and self.starts[node] < 0:
                self.starts[node] = leaf
                node = self.parents[node]
        return 0

    cdef int describe_whole(self) except -1:
        """Give leaf 0 a sketch of the document, from which to choose the root and constants."""
        for name in list(dict.fromkeys(self.names))[:MOST_CONTAINED]:
            self.bag(0, CONTAINS, name)
        for text in self.source.texts[:MOST_WORDS]:
            for word in text.lower().split(" ", MOST_WORDS)[:MOST_WORDS]:
                self.bag(0, CONTAINS, word)
        return 0

    cdef int describe_text(self, Py_ssize_t leaf, str text) except -1:
        cdef Py_ssize_t n_words = text.count(" ") + 1
        cdef str head = text[:4 * LONGEST_ATOM], tail = text[-LONGEST_ATOM:]
        cdef str lower = head.lower()
        cdef list first = lower.split(" ", MOST_WORDS), last = tail.lower().rsplit(" ", 2)
        cdef str first_word = head.partition(" ")[0]
        self.atoms += (
            lower if len(text) <= LONGEST_ATOM else "\0",
            first[0],
            first[1] if len(first) > 1 else "",
            last[-1],
            last[-2] if len(last) > 1 else "",
            shape(first_word, True),
            shape(tail.rpartition(" ")[2], True),
            shape(first_word, False),
            shape(head, True),
            magnitude(len(text)),
            magnitude(n_words),
            shape(text[:1], True),
            shape(text[-1:], True),
            lower[:3],
            tail[-3:],
            SMALL[1 + min(max(text.count("(") - text.count(")"), -1), 1)],
        )
        if n_words > 1:
            for word in first[:MOST_WORDS]:
                self.bag(leaf, WORD, word)
        return 0

    cdef int describe_place(self, Py_ssize_t leaf, str path, frozenset marks) except -1:
        cdef int node = self.source.nodes[leaf], parent = self.parents[node]
        cdef int before = self.source.nodes[max(leaf - 1, 0)]
        cdef int height, above = node, fork = node, entered = -1, left = -1
        self.atoms += (self.source.kinds[leaf], path)
        for height in range(MOST_ANCESTORS):
            if height < 4:
                self.atoms.append(self.names[above] if above >= 0 else "")
            if above >= 0:
                if height >= 1:
                    self.bag(leaf, ANCESTOR, self.names[above])
                if height < 2 and self.source.attributes[above]:
                    self.describe_marks(leaf, PARENT_MARK if height else MARK, above, marks)
                above = self.parents[above]

        # Where the path parts from that of the leaf before.
        while self.starts[fork] == leaf and fork > 0:
            entered, fork = fork, self.parents[fork]
        above = before
        while above != fork:
            left, above = above, self.parents[above]
        self.atoms += (
            self.source.tags[node],
            self.source.tags[parent] if parent >= 0 else "",
            self.indices[node],
            self.indices[parent] if parent >= 0 else "",
            SMALL[min(self.depths[before] - self.depths[fork], 6)],
            SMALL[min(self.depths[node] - self.depths[fork], 6)],
            self.names[fork],
            self.names[left] if left >= 0 else "",
            self.names[entered] if entered >= 0 else "",
        )
        return 0

    cdef int describe_marks(self, Py_ssize_t leaf, Bag bag, int node, frozenset marks) except -1:
        for mark in marks_of(self.source.attributes[node]):
            if mark in marks:
                self.bag(leaf, bag, mark)
                self.bag(leaf, bag, f"{self.names[node]} {mark}")
        return 0

    cdef int describe_siblings(self, Py_ssize_t leaf) except -1:
        """Add the short texts that follow in the same group: they often qualify this one."""
        cdef int node = self.source.nodes[leaf], parent = self.parents[node]
        cdef Py_ssize_t other
        if parent <= 0:
            return 0
        for other in range(leaf + 1, min(leaf + 1 + MOST_SIBLINGS, len(self.source.texts))):
            node = self.source.nodes[other]
            if self.parents[node] != parent:
                break
            self.bag(leaf, SIBLING, self.names[node])
            if len(self.source.texts[other]) <= LONGEST_SIBLING:
                self.bag(leaf, SIBLING, f"{self.names[node]}>{self.source.texts[other]}")
        return 0

    cdef int bag(self, Py_ssize_t leaf, Bag bag, str atom) except -1:
        self.bagged.append(atom)
        self.bag_owners.append(leaf)
        self.bag_owners.append(<int>bag)
        return 0


cdef Py_ssize_t tally(dict counts, key) except -1:
    """Count one more of `key`, and return how many there were before."""
    cdef Py_ssize_t before = counts.get(key, 0)
    counts[key] = before + 1
    return before


cdef str magnitude(Py_ssize_t size):
    """Name a size: small ones exactly, and others by their logarithm."""
    cdef int name = 0
    while size > 4:
        size = size * 2 // 3
        name += 1
    return SMALL[min(name + size, 64)]


cdef extern from "Python.h":
    int PyUnicode_4BYTE_KIND
    str PyUnicode_FromKindAndData(int kind, const void* buffer, Py_ssize_t size)


cdef str shape(str text, bint merge_runs):
    """Write the start of a text as character types: "McDonald's" is "XxXx'x" once merged."""
    cdef Py_UCS4[12] types
    cdef Py_UCS4 character
    cdef int size = 0
    for character in text:
        if character.isdigit():
            character = "9"
        elif character.isalpha():
            character = "X" if character.isupper() else "x"
        if not (merge_runs and size and types[size - 1] == character):
            types[size] = character
            size += 1
            if size == 12:
                break
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, types, size)


cpdef enum:
    UNSEEN = -1
    NOTHING = -2  # the atom of a neighbour that does not exist, and of a template's unused part
    FIRST_BAG = 1 << 16


@cython.boundscheck(False)
@cython.wraparound(False)
def combine(
    KeyTable table not None,
    const int32_t[:, :, ::1] templates,
    const int32_t[:, ::1] atoms,
    const int32_t[:, ::1] neighbours,
    const int32_t[:, ::1] owners,
    const int32_t[::1] bagged,
    bint grow,
    const uint8_t[::1] is_skipped=None,
):
    """Return how many features each leaf has, and their ids. One that `is_skipped` has none.

    A template has three parts, each a column of `neighbours` and one of `atoms`, or -1 twice.
    """
    cdef Py_ssize_t leaf, template, part, index, first, item = 0, size = 0
    cdef int32_t[::1] ids = np.empty(atoms.shape[0] * templates.shape[0] + len(bagged), np.int32)
    cdef int64_t[::1] counts = np.empty(atoms.shape[0], np.int64)
    cdef vector[Key] keys
    cdef Py_ssize_t n_keys
    cdef int32_t* parts
    cdef int other, column
    cdef bint skips
    keys.resize(templates.shape[0] + bagged.shape[0])
    with nogil:
        for leaf in range(atoms.shape[0]):
            n_keys, skips = 0, is_skipped is not None and is_skipped[leaf]
            for template in range(0 if skips else templates.shape[0]):
                keys[n_keys].kind = template
                parts = <int32_t*>&keys[n_keys].a
                for part in range(3):
                    other, column = templates[template, part, 0], templates[template, part, 1]
                    if other >= 0:
                        other = neighbours[leaf, other]
                    parts[part] = NOTHING if other < 0 else atoms[other, column]
                n_keys += parts[0] != UNSEEN and parts[1] != UNSEEN and parts[2] != UNSEEN
            while item < bagged.shape[0] and owners[item, 0] == leaf:
                keys[n_keys] = Key(FIRST_BAG + owners[item, 1], bagged[item], 0, 0)
                n_keys += bagged[item] != UNSEEN and not skips
                item += 1

            first = size
            table.find_all(keys.data(), n_keys, &ids[first])
            for index in range(n_keys):
                ids[size] = ids[first + index]
                if ids[size] < 0 and grow:
                    ids[size] = table.insert(&keys[index])
                size += ids[size] >= 0
            counts[leaf] = size - first
    return np.asarray(counts), np.array(ids[:size])
