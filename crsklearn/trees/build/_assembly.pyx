"""From the items that the task has built to elements, sorted and spaced."""

import re

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int32_t

from crsklearn._native.vector cimport vector
from crsklearn.trees.build.task._tree cimport TEXT, Item
from crsklearn._documents.source cimport Source

from crsklearn._documents.targets.element import Element
from crsklearn._documents.values.operations import Copy

cdef extern from "Python.h":
    void PyObject_GC_UnTrack(PyObject*)

# Other white space, such as a no-break or ideographic space, is a "hard" one.
SOFT_SPACE = re.compile(r"[ \t\n\r\f]+")
ANY_SPACE = re.compile(r"\s+")


cpdef str with_hard_spaces(str piece, str text, str raw):
    """Give a piece of a leaf's collapsed `text` the hard spaces that `raw` has within it."""
    if raw.isascii() or raw == text or " " not in piece or piece not in text:
        return piece
    cdef list words = piece.split(" ")
    cdef list spaces = ANY_SPACE.findall(raw.strip())[text.count(" ", 0, text.find(piece)):]
    spaced = "".join([word + space for word, space in zip(words[:-1], spaces)])
    return SOFT_SPACE.sub(" ", spaced) + words[-1]


cpdef tuple junction_keys(str parent, str left, str right, bint spaced, str last, str first):
    """Describe where two children meet, most precisely first. A text's tag is "".

    `spaced` says whether the source has white space there, and `last` and `first` are the
    characters on either side. If one of those is white space already, there is no key.
    """
    if last.isspace() or first.isspace():
        return ()
    last, first = character_type(last), character_type(first)
    if not left and not right:
        return (parent, "", "", spaced, last, first), (parent, spaced), (parent,)
    return (
        (parent, left, right, spaced, last, first),
        (left, right, spaced, last, first),
        (not left, not right, spaced, last, first),
        (spaced,),
    )


cdef str character_type(str character):
    return "a" if character.isalpha() else "0" if character.isdigit() else character


# A finished child, with what its parent needs in order to sort and space it.
@cython.final
cdef class Child:
    cdef object content
    cdef str tag, first, last
    cdef Py_ssize_t leaf  # of its first value


@cython.final
cdef class Assembler:
    cdef list labels, ranks, is_copy
    cdef frozenset verbatim, mixed
    cdef bint keeps_hard_spaces
    cdef dict glue
    cdef list pieces
    cdef vector[vector[int]] children  # by item
    cdef const int32_t[:, ::1] items
    cdef Source source

    def __init__(self, schema, spacing, operations, list pieces not None):
        self.labels = schema.labels
        by_tag = {
            tag: {schema.label_ids[label]: rank for label, rank in ranks.items()}
            for tag, ranks in schema.ranks.items()
        }
        self.ranks = [by_tag.get(label.tag) for label in self.labels]
        self.is_copy = [isinstance(operation, Copy) for operation in operations]
        self.verbatim, self.mixed, self.glue = spacing.verbatim, spacing.mixed, spacing.glue
        self.keeps_hard_spaces = spacing.keeps_hard_spaces
        self.pieces = pieces

    def assemble(self, items, Source source not None):
        cdef Py_ssize_t index
        self.items, self.source = items, source
        self.children.clear()
        self.children.resize(len(items))
        # An empty page gives an empty record, without even the constants.
        for index in range(1, len(items) if len(source.texts) > 1 else 0):
            if self.item(index).parent >= 0:  # or else it has been dropped
                self.children[self.item(index).parent].push_back(index)
        return self.element(0).content

    cdef inline const Item* item(self, Py_ssize_t index) except NULL:
        return <const Item*>&self.items[index, 0]

    cdef Child text(self, const Item* item, str parent):
        cdef Child child = Child.__new__(Child)
        child.leaf = item.leaf
        cdef str text = self.pieces[item.piece], raw = self.source.raws[child.leaf]
        if parent in self.verbatim and self.is_copy[item.operation]:
            text = raw
        elif self.keeps_hard_spaces:
            text = with_hard_spaces(text, self.source.texts[child.leaf], raw)
        child.content, child.tag, child.first, child.last = text, "", text[:1], text[-1:]
        return child

    cdef Child element(self, Py_ssize_t index):
        cdef const Item* item = self.item(index)
        cdef Child whole = Child.__new__(Child), child, left = None
        cdef list contents = [], members = [member for member in self.children[index]]
        whole.tag, fixed = self.labels[item.label]
        whole.first = whole.last = ""
        whole.leaf = item.leaf
        cdef dict attributes = dict(fixed), ranks = self.ranks[item.label]
        if ranks:
            ranked = [(ranks.get(self.item(member).label, 0), member) for member in members]
            members = [member for _, member in sorted(ranked)]
        for member in members:
            item = self.item(member)
            child = self.text(item, whole.tag) if item.label == TEXT else self.element(member)
            if child.tag.startswith("@"):
                attributes[child.tag[1:]] = "".join(child.content.children)
                continue
            if left is None:
                whole.first, whole.leaf = child.first, child.leaf
            elif whole.tag in self.mixed:
                append(contents, self.glue_between(whole.tag, left, child))
            append(contents, child.content)
            whole.last, left = child.last, child
        whole.content = Element(whole.tag, attributes, contents, index)
        # A tree has no cycle, and a large one would make the collector search the whole heap.
        PyObject_GC_UnTrack(<PyObject*>contents)
        PyObject_GC_UnTrack(<PyObject*>whole.content)
        return whole

    cdef str glue_between(self, str parent, Child left, Child right):
        cdef bint spaced = self.source.spaced[right.leaf]
        cdef tuple keys = junction_keys(parent, left.tag, right.tag, spaced, left.last, right.first)
        cdef str glue = " " if keys and (spaced or not (left.tag or right.tag)) else ""
        for key in keys:
            if key in self.glue:
                glue = self.glue[key]
                break
        return self.space_before(right.leaf, parent) if glue == " " else glue

    cdef str space_before(self, Py_ssize_t leaf, str parent):
        cdef str space = self.source.space_before(leaf) or " "
        if parent in self.verbatim:
            return space
        return SOFT_SPACE.sub(" ", space) if self.keeps_hard_spaces and not space.isascii() else " "


cdef int append(list contents, content) except -1:
    if isinstance(content, str) and contents and isinstance(contents[-1], str):
        contents[-1] += content
    elif content != "":
        contents.append(content)
    return 0
