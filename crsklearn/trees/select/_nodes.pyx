# cython: boundscheck=False
"""Naming a page's elements by their tag, their first class and what they say that they hold."""

cimport cython

from crsklearn._documents.source cimport Source
from crsklearn.trees._text_features cimport words_of


@cython.final
cdef class NodeNames:
    """Only the nodes that are flagged in `is_used` get a name, and count as siblings."""

    def __init__(self, Source source not None, bytes is_used not None):
        cdef frozenset properties = source.semantics.property_attributes
        cdef dict of_classes = {}, numbers = {}, shared = {}
        cdef KeyTable paths = KeyTable(), tag_paths = KeyTable(), siblings = KeyTable()
        cdef vector[int] n_siblings
        cdef int index, tag, family
        cdef Node* node
        cdef str name, key, value
        self.nodes.resize(len(is_used))
        self.names = [""] * len(is_used)
        for index in range(len(is_used)):
            node = &self.nodes[index]
            node.parent = max(<int>source.parents[index], 0)
            if not is_used[index]:
                continue
            name = source.tags[index]
            tag = numbers.setdefault(name, len(numbers))
            for key, value in <tuple>source.attributes[index]:
                if key == "class":
                    if value not in of_classes:
                        first = value.lstrip().partition(" ")[0]
                        of_classes[value] = "." + "-".join(words_of(first, MOST_TOKENS, False))
                    name += <str>of_classes[value]
                elif key in properties:
                    name += f"[{value[:LONGEST_NAME]}]"
            self.names[index] = shared.setdefault(name, name)
            node.name = numbers.setdefault(name, len(numbers))
            node.tag_path = number(tag_paths, self.nodes[node.parent].tag_path, tag)
            node.path = number(paths, self.nodes[node.parent].path, node.name)
            family = number(siblings, node.parent, tag)
            n_siblings.resize(siblings.size)
            node.index = n_siblings[family]
            n_siblings[family] += 1


cdef int mark_ancestors(vector[char]& is_marked, list parents) except -1:
    cdef Py_ssize_t node
    for node in range(len(parents) - 1, 0, -1):
        if is_marked[node]:
            is_marked[<int>parents[node]] = True
    return 0
