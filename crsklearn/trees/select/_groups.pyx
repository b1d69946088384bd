# cython: boundscheck=False
"""Naming a page's elements, and grouping its candidates by those names."""

import numpy as np

cimport cython

from crsklearn._engine.model.keys cimport Key, KeyTable
from crsklearn.trees._text_features cimport words_of
from crsklearn.trees.select._candidates cimport (
    BLOCK, ELEMENT, LINE, PIECE, RUN, CandidateTexts, Span
)

cdef CandidateRow BLANK_ROW
ROW = np.dtype([(name, np.int32) for name in <object>BLANK_ROW])


@cython.final
cdef class Grouping:
    """A group's candidates have one kind of leaf and one form, and the same names above them."""

    def __init__(self, CandidateTexts candidates not None):
        cdef Source source = candidates.source
        cdef KeyTable groups = KeyTable(), columns = KeyTable()
        cdef dict kinds = {}
        cdef int index, kind, level
        cdef Span span
        cdef Node node
        cdef list copies
        self.nodes.resize(len(source.tags))
        for index in source.nodes:
            self.nodes[index].is_used = True
        for index in range(self.nodes.size() - 1, 0, -1):
            self.nodes[index].parent = source.parents[index]
            self.nodes[self.nodes[index].parent].is_used |= self.nodes[index].is_used
        self.name_nodes(source)
        self.rows = self.table = np.empty(candidates.spans.size(), ROW)
        self.copies = {}
        for index in range(candidates.spans.size()):
            span = candidates.spans[index]
            node, kind = self.nodes[span.outer], kinds.setdefault(source.kinds[index], len(kinds))
            # A line that is only a part of its element is another thing than a part of a line.
            level = ELEMENT if span.form & ELEMENT else span.form & LINE or span.form & BLOCK
            level |= span.form & (PIECE | RUN)
            copies = self.copies.setdefault(source.texts[index], [])
            copies.append(index)
            self.rows[index] = CandidateRow(
                span.start, span.end, span.outer, source.nodes[index],
                number(groups, node.path, kind, level), node.tag_path, kind, copies[0], node.name,
                number(columns, node.tag_path, node.name, 2 * RUN * kind + level),
                level >= PIECE,
            )

    cdef int name_nodes(self, Source source) except -1:
        cdef frozenset content = source.semantics.content_attributes
        cdef frozenset properties = source.semantics.property_attributes
        cdef dict known = {}, numbers = {}
        cdef KeyTable paths = KeyTable(), tag_paths = KeyTable(), siblings = KeyTable()
        cdef vector[int] n_siblings
        cdef int index, tag_number, family
        cdef Node* node
        cdef str name
        cdef tuple tokens, pair, found
        self.names = [""] * self.nodes.size()
        self.tokens = [()] * self.nodes.size()
        for index in range(self.nodes.size()):
            node = &self.nodes[index]
            if not node.is_used:
                continue
            name = source.tags[index]
            if (tokens := known.get(name)) is None:
                tokens = known[name] = tokens_of_tag(name)
            tag_number = numbers.setdefault(name, len(numbers))
            for pair in <tuple>source.attributes[index]:
                if pair[0] in content:
                    continue
                if (found := known.get(pair)) is None:
                    found = known[pair] = read_attribute(pair[0], pair[1], properties)
                name, tokens = name + <str>found[0], tokens + <tuple>found[1]
            self.names[index], self.tokens[index] = name, tokens[:2 * MOST_TOKENS]
            node.tag_path = number(tag_paths, self.nodes[node.parent].tag_path, tag_number)
            node.name = numbers.setdefault(name, len(numbers))
            node.path = number(paths, self.nodes[node.parent].path, node.name)
            family = number(siblings, node.parent, tag_number)
            n_siblings.resize(siblings.size)
            node.index = n_siblings[family]
            n_siblings[family] += 1
        return 0


cdef tuple tokens_of_tag(str tag):
    """A key of a script's data may have several words."""
    cdef list words = words_of(tag, MOST_TOKENS, False)
    return (f"<{tag}>", *words) if len(words) > 1 else (f"<{tag}>",)


cdef tuple read_attribute(str key, str value, frozenset properties):
    """Return what it adds to its element's name, and the words that say what the element is."""
    cdef list words = words_of(value, MOST_TOKENS, False)
    if key == "class":
        first = "-".join(words_of(value.lstrip().partition(" ")[0], MOST_TOKENS, False))
        return "." + first, tuple(dict.fromkeys(words))
    if key in properties:
        return f"[{value[:LONGEST_NAME]}]", (f"{key}={value[:LONGEST_NAME]}", *words)
    if key == "id":
        return "", (f"id={value[:LONGEST_NAME]}", *words)
    return "", (key,) if not value else tuple(words) if len(value) <= LONGEST_NAME else ()


cdef inline int number(KeyTable table, int a, int b, int c=0) except -1:
    cdef Key key = Key(0, a, b, c)
    return table.insert(&key)
