# cython: boundscheck=False, cdivision=True, initializedcheck=False
"""The feature values of each leaf: the short strings that describe it."""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, uint8_t

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn._native.vector cimport vector
from crsklearn.trees._text_features cimport LONGEST_VALUE, MOST_WORDS, ValueWriter
from crsklearn._documents.source cimport Source, local_name

from crsklearn.trees._text_features import TEXT_COLUMNS
from crsklearn._documents.source import TEXT
from crsklearn._documents.semantics import COLUMN, HEADING

PLACE_COLUMNS = (
    "kind", "path", "node", "parent", "grandparent", "great", "tag", "parent_tag", "index",
    "parent_index", "ups", "downs", "fork", "left", "entered", "same_text", "same_path",
    "caption", "progress",
)
COLUMNS = TEXT_COLUMNS + PLACE_COLUMNS

# The `PLACE_COLUMNS` of a leaf.
cdef struct Place:
    int32_t kind, path
    int32_t names[4]
    int32_t tag, parent_tag, index, parent_index, ups, downs, fork, left, entered
    int32_t same_text, same_path, caption, progress


cdef struct Node:
    int parent, depth, first_leaf
    int32_t name, tag, index  # values


# The leaves that the `STEPS` of a template lead to, or -1.
cdef struct Neighbours:
    int32_t itself, before, after, second_before, second_after


# The families of values that a leaf has any number of.
cdef enum Bag:
    WORD, TOKEN, PARENT_TOKEN, ANCESTOR, CHARACTER, CONTAINS, SIBLING

BAGS = {
    WORD: "word", TOKEN: "attribute", PARENT_TOKEN: "parent_attribute", ANCESTOR: "ancestor",
    CHARACTER: "character", CONTAINS: "document_has", SIBLING: "sibling",
}

cdef enum:
    LONGEST_PATH = 300
    MOST_ANCESTORS = 12
    MOST_SIBLINGS = 6
    LONGEST_SIBLING = 16
    MOST_CONTAINED = 300


cpdef list tokens_of(tuple attributes):
    """List attributes as "name=value", with a token for each name in a class."""
    cdef list tokens = []
    cdef str name, value
    for name, value in attributes:
        if name == "class":
            tokens += ["class=" + word for word in value.split()]
        elif len(value) <= LONGEST_VALUE:
            tokens.append(f"{local_name(name)}={value}")
    return tokens


cpdef list signatures(Source source, frozenset naming_tokens):
    """Name each node by its tag and its naming tokens."""
    cdef list names = []
    cdef dict shared = {}
    for tag, attributes in zip(source.tags, source.attributes):
        if attributes:
            tokens = [token for token in tokens_of(attributes) if token in naming_tokens]
            if len(tokens) > 1 and tokens[-1].startswith(HEADING) and tokens[-2].startswith(COLUMN):
                del tokens[-2]  # a column may move, but keeps its heading
            tag = " ".join([tag] + sorted(tokens))
            tag = shared.setdefault(tag, tag)
        names.append(tag)
    return names


def short_paths(Source source not None, frozenset naming_tokens, int length):
    """Give each leaf the signatures of its `length` nearest ancestors, and its kind."""
    cdef list names = signatures(source, naming_tokens), paths = [], parents = source.parents
    cdef dict shared = {}
    cdef Py_ssize_t node
    cdef str path, kind
    for node, kind in zip(source.nodes, source.kinds):
        path = <str>names[node] + kind
        for _ in range(length - 1):
            node = parents[node]
            if node < 0:
                break
            path = f"{<str>names[node]}/{path}"
        paths.append(shared.setdefault(path, path))
    return paths


@cython.final
cdef class LeafDescriptions:
    """The values of a source, as indices into `spelled`.

    A leaf whose path has its text in `boilerplate` is described only if it is among the
    `neighbours` of another kind of leaf. Otherwise its `cells` are -1.
    """

    cdef readonly object cells  # the `COLUMNS` of each leaf
    cdef readonly object neighbours, is_boilerplate, leaf_nodes  # by leaf too
    cdef readonly list leaf_paths  # and so is this
    cdef readonly object nodes  # a row for each: its parent, first leaf and signature
    cdef readonly object bagged, owners  # each value of a bag has a (leaf, bag) row in the second
    cdef Source source
    cdef ValueWriter writer
    cdef int32_t nothing  # the empty value
    cdef frozenset known_tokens
    cdef list names, paths, tokens  # by node, like the next
    cdef vector[Node] tree
    cdef const int32_t[::1] node_of  # by leaf, like the next
    cdef vector[int32_t] as_sibling

    def __init__(self, Source source, markup, dict fixed_widths, dict boilerplate not None):
        self.source, self.writer, self.known_tokens = source, ValueWriter(), markup.tokens
        self.nothing, self.names = self.writer.share(""), signatures(source, markup.naming_tokens)
        self.node_of = self.leaf_nodes = np.fromiter(source.nodes, np.int32, len(source.nodes))
        self.tokens = [None] * len(self.names)
        self.as_sibling.resize(len(source.texts), -1)
        self.neighbours = find_neighbours(source.kinds)
        self.index_nodes()
        self.describe_whole()
        short_paths = markup.leaf_paths(source) if fixed_widths else None
        self.describe_leaves(boilerplate, fixed_widths, short_paths)
        self.owners, self.bagged = self.writer.take_bags()

    @property
    def spelled(self):
        return self.writer.spelled

    cdef int index_nodes(self) except -1:
        cdef Py_ssize_t index, leaf, n_nodes = len(self.names)
        cdef dict shared = {}
        cdef KeyTable families = KeyTable()
        cdef vector[int] n_siblings  # by family
        cdef Key family
        cdef int number
        cdef Node* node
        cdef int32_t[:, ::1] table = np.empty((n_nodes, 3), np.int32)
        self.tree.resize(n_nodes, Node(-1, 0, -1, 0, 0, self.writer.numeral(0)))
        self.paths = [self.names[0]]
        for index in range(n_nodes):
            node, name, tag = &self.tree[index], self.names[index], self.source.tags[index]
            node.tag = self.writer.share(tag)
            node.name = node.tag if name is tag else self.writer.share(name)
            if index:
                node.parent = self.source.parents[index]
                node.depth = self.tree[node.parent].depth + 1
                family = Key(0, node.parent, node.tag, 0)
                number = families.insert(&family)
                n_siblings.resize(families.size)
                node.index = self.writer.numeral(min(n_siblings[number], 8))
                n_siblings[number] += 1
                path = f"{self.paths[node.parent]}/{name}"[-LONGEST_PATH:]
                self.paths.append(shared.setdefault(path, path))
        for leaf in range(self.node_of.shape[0]):
            index = self.node_of[leaf]
            while index >= 0 and self.tree[index].first_leaf < 0:
                self.tree[index].first_leaf = leaf
                index = self.tree[index].parent
        for index in range(n_nodes):
            node = &self.tree[index]
            table[index, 0], table[index, 1] = node.parent, node.first_leaf
            table[index, 2] = node.name
        self.nodes = np.asarray(table)
        return 0

    cdef int describe_whole(self) except -1:
        """Give leaf 0 a sketch of the document, from which to choose the root and constants."""
        for name in list(dict.fromkeys(self.names))[:MOST_CONTAINED]:
            self.writer.bag(0, CONTAINS, self.writer.share(name))
        for text in self.source.texts[:MOST_WORDS]:
            for word in text.lower().split(" ", MOST_WORDS)[:MOST_WORDS]:
                self.writer.bag(0, CONTAINS, self.writer.share(word))
        return 0

    cdef int describe_leaves(self, dict boilerplate, dict fixed_widths, short_paths) except -1:
        cdef Source source = self.source
        cdef Py_ssize_t leaf, n_same_text, n_same_path, n_leaves = len(source.texts)
        cdef Py_ssize_t first_place = len(TEXT_COLUMNS)
        cdef dict n_by_text = {}, n_by_path = {}
        cdef int32_t word, caption = self.nothing
        cdef vector[int32_t] words
        cdef Place* place
        cdef str text
        cdef list paths = [
            <str>self.paths[self.node_of[leaf]] + <str>source.kinds[leaf]
            for leaf in range(n_leaves)
        ]
        self.leaf_paths = paths
        cdef const uint8_t[::1] is_described = self.find_described(paths, boilerplate)
        self.cells = np.full((n_leaves, len(COLUMNS)), -1, np.int32)
        cdef int32_t[:, ::1] cells = self.cells
        for leaf in range(n_leaves):
            text, path = source.texts[leaf], paths[leaf]
            n_same_text, n_same_path = tally(n_by_text, text), tally(n_by_path, path)
            if is_described[leaf]:
                self.writer.describe(text, &cells[leaf, 0], words)
                for word in words:
                    self.writer.bag(leaf, WORD, word)
                place = <Place*>&cells[leaf, first_place]
                place.kind = self.writer.share(source.kinds[leaf])
                place.path = self.writer.share(path)
                place.same_text = self.writer.numeral(min(n_same_text, 2))
                place.same_path = self.writer.numeral(min(n_same_path, 3))
                place.caption, place.progress = caption, self.writer.numeral(10 * leaf // n_leaves)
                self.describe_ancestors(leaf, place)
                self.describe_fork(leaf, place)
                self.describe_siblings(leaf)
                if fixed_widths and fixed_widths.get(short_paths[leaf]) == len(source.raws[leaf]):
                    for position, character in enumerate(source.raws[leaf]):
                        value = f"{short_paths[leaf]}[{position}]={character}"
                        self.writer.bag(leaf, CHARACTER, self.writer.share(value))
            if text and <Py_UCS4>text[-1] in ":\N{FULLWIDTH COLON}":
                caption = self.writer.share(text[-LONGEST_VALUE:])
        return 0

    cdef object find_described(self, list paths, dict boilerplate):
        self.is_boilerplate = np.zeros(len(paths), bool)
        cdef uint8_t[::1] flags = self.is_boilerplate.view(np.uint8)
        cdef Py_ssize_t leaf
        for leaf in range(len(paths) if boilerplate else 0):
            flags[leaf] = self.source.texts[leaf] in boilerplate.get(paths[leaf], ())
        is_described = np.zeros(len(paths) + 1, np.uint8)  # the last is for the neighbour -1
        is_described[self.neighbours[~self.is_boilerplate]] = True
        return is_described

    cdef int describe_ancestors(self, Py_ssize_t leaf, Place* place) except -1:
        cdef int height, above = self.node_of[leaf]
        cdef const Node* node = &self.tree[above]
        place.tag, place.index = node.tag, node.index
        place.parent_tag = self.tree[node.parent].tag if above else self.nothing
        place.parent_index = self.tree[node.parent].index if above else self.nothing
        for height in range(4):
            place.names[height] = self.nothing
        for height in range(min(node.depth + 1, MOST_ANCESTORS)):
            if height < 4:
                place.names[height] = self.tree[above].name
            if height >= 1:
                self.writer.bag(leaf, ANCESTOR, self.tree[above].name)
            if height < 2 and self.source.attributes[above]:
                for value in self.tokens_at(above):
                    self.writer.bag(leaf, PARENT_TOKEN if height else TOKEN, value)
            above = self.tree[above].parent
        return 0

    cdef tuple tokens_at(self, int node):
        if self.tokens[node] is None:
            self.tokens[node] = tuple([
                self.writer.share(value)
                for token in tokens_of(self.source.attributes[node])
                if token in self.known_tokens
                for value in (token, f"{self.names[node]} {token}")
            ])
        return self.tokens[node]

    cdef int describe_fork(self, Py_ssize_t leaf, Place* place) except -1:
        """Tell where the path parts from that of the leaf before."""
        cdef const Node* tree = self.tree.data()
        cdef int node = self.node_of[leaf], before = self.node_of[max(leaf - 1, 0)]
        cdef int above = before, fork = node
        place.entered = place.left = self.nothing
        while tree[fork].first_leaf == leaf and fork > 0:
            place.entered, fork = tree[fork].name, tree[fork].parent
        while above != fork:
            place.left, above = tree[above].name, tree[above].parent
        place.fork = tree[fork].name
        place.ups = self.writer.numeral(min(tree[before].depth - tree[fork].depth, 6))
        place.downs = self.writer.numeral(min(tree[node].depth - tree[fork].depth, 6))
        return 0

    cdef int describe_siblings(self, Py_ssize_t leaf) except -1:
        """Add the short texts that follow in the same group: they often qualify this one."""
        cdef int node, parent = self.tree[self.node_of[leaf]].parent
        cdef Py_ssize_t other
        if parent <= 0:
            return 0
        for other in range(leaf + 1, min(leaf + 1 + MOST_SIBLINGS, self.node_of.shape[0])):
            node, text = self.node_of[other], self.source.texts[other]
            if self.tree[node].parent != parent:
                break
            self.writer.bag(leaf, SIBLING, self.tree[node].name)
            if len(text) <= LONGEST_SIBLING:
                if self.as_sibling[other] < 0:
                    self.as_sibling[other] = self.writer.share(f"{self.names[node]}>{text}")
                self.writer.bag(leaf, SIBLING, self.as_sibling[other])
        return 0


cdef object find_neighbours(list kinds):
    cdef Py_ssize_t leaf, n_leaves = len(kinds)
    table = np.empty((n_leaves, sizeof(Neighbours) // sizeof(int32_t)), np.int32)
    cdef int32_t[:, ::1] view = table
    cdef Neighbours* rows = <Neighbours*>&view[0, 0]
    cdef str text = TEXT
    cdef int32_t first = -1, second = -1
    for leaf in range(n_leaves):
        rows[leaf].itself, rows[leaf].before, rows[leaf].second_before = leaf, first, second
        if kinds[leaf] == text:
            first, second = leaf, first
    first = second = -1
    for leaf in range(n_leaves - 1, -1, -1):
        rows[leaf].after, rows[leaf].second_after = first, second
        if kinds[leaf] == text:
            first, second = leaf, first
    return table


cdef Py_ssize_t tally(dict counts, key) except -1:
    """Count one more of `key`, and return how many there were before."""
    cdef Py_ssize_t before = counts.get(key, 0)
    counts[key] = before + 1
    return before
