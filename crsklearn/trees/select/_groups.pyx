# cython: boundscheck=False
"""Grouping a page's candidates by the names of the elements above them."""

import numpy as np

cimport cython

from crsklearn._documents.source cimport Source
from crsklearn._engine.model.keys cimport KeyTable
from crsklearn._native.vector cimport vector
from crsklearn.trees._text_features cimport words_of
from crsklearn.trees.select._candidates cimport PIECE, RUN, CandidateTexts, Span, level_of
from crsklearn.trees.select._nodes cimport LONGEST_NAME, MOST_TOKENS, Node, mark_ancestors, number

cdef CandidateRow BLANK_ROW
ROW = np.dtype([(name, np.int32) for name in <object>BLANK_ROW])


@cython.final
cdef class Grouping:
    """A group's candidates have one kind of leaf and one form, and the same names above them."""

    def __init__(self, CandidateTexts candidates not None):
        cdef Source source = candidates.source
        cdef KeyTable groups = KeyTable(), columns = KeyTable()
        cdef int index, level, first
        cdef Span span
        cdef Node node
        self.tokens = list_tokens(source)
        self.rows = self.table = np.empty(candidates.spans.size(), ROW)
        self.firsts = {}
        self.copies.resize(candidates.spans.size())
        for index in range(candidates.spans.size()):
            span = candidates.spans[index]
            node, level = candidates.named.nodes[span.outer], level_of(span)
            first = self.firsts.setdefault(source.texts[index], index)
            if first < index:
                self.copies[self.copies[first].last].next = index
            self.copies[first].last = index
            self.copies[first].count += 1
            self.rows[index] = CandidateRow(
                span.start, span.end, span.outer, span.inner,
                number(groups, node.path, span.leaf_kind, level), node.tag_path, span.leaf_kind,
                first, node.name,
                number(columns, node.tag_path, node.name, 2 * RUN * span.leaf_kind + level),
                level >= PIECE, span.crowd & candidates.kinds != 0,
            )


cdef list list_tokens(Source source):
    cdef frozenset content = source.semantics.content_attributes
    cdef frozenset properties = source.semantics.property_attributes
    cdef dict known = {}, shared = {}
    cdef list by_node = [None] * len(source.tags)
    cdef tuple tokens, pair, found
    cdef vector[char] is_used
    cdef int node
    is_used.resize(len(by_node))
    for node in source.nodes:
        is_used[node] = True
    mark_ancestors(is_used, source.parents)
    for node in range(len(by_node)):
        if not is_used[node]:
            continue
        if (tokens := known.get(tag := source.tags[node])) is None:
            tokens = known[tag] = tokens_of_tag(tag)
        for pair in <tuple>source.attributes[node]:
            if pair[0] not in content:
                if (found := known.get(pair)) is None:
                    found = known[pair] = tokens_of_attribute(pair[0], pair[1], properties)
                tokens += found
        tokens = tokens[:2 * MOST_TOKENS]
        by_node[node] = shared.setdefault(tokens, tokens)
    return by_node


cdef tuple tokens_of_tag(str tag):
    """A key of a script's data may have several words."""
    cdef list words = words_of(tag, MOST_TOKENS, False)
    return (f"<{tag}>", *words) if len(words) > 1 else (f"<{tag}>",)


cdef tuple tokens_of_attribute(str key, str value, frozenset properties):
    if key == "class":
        return tuple(dict.fromkeys(words_of(value, MOST_TOKENS, False)))
    if key == "id" or key in properties:
        return f"{key}={value[:LONGEST_NAME]}", *words_of(value, MOST_TOKENS, False)
    if len(value) > LONGEST_NAME:
        return ()
    return tuple(words_of(value, MOST_TOKENS, False)) if value else (key,)
