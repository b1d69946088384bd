"""From the items that the task has built to elements, sorted and spaced."""

cimport cython
from libc.stdint cimport int32_t

from crsklearn.trees._source cimport Source
from crsklearn.trees._tree cimport TEXT, Item

from crsklearn.trees._element import Element
from crsklearn.trees._operations import Copy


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


# A finished child, with what its parent needs in order to seat and space it.
@cython.final
cdef class Child:
    cdef object content
    cdef str tag, first, last
    cdef bint spaced


@cython.final
cdef class Assembler:
    cdef list labels, ranks, is_copy
    cdef frozenset verbatim, mixed
    cdef dict glue
    cdef list pieces, children
    cdef const int32_t[:, ::1] items
    cdef Source source
    cdef Py_ssize_t first_leaf

    def __init__(self, schema, spacing, operations, list pieces not None):
        self.labels = schema.labels
        by_tag = {
            tag: {schema.label_ids[label]: rank for label, rank in ranks.items()}
            for tag, ranks in schema.ranks.items()
        }
        self.ranks = [by_tag.get(label.tag) for label in self.labels]
        self.is_copy = [isinstance(operation, Copy) for operation in operations]
        self.verbatim, self.mixed, self.glue = spacing.verbatim, spacing.mixed, spacing.glue
        self.pieces = pieces

    def assemble(self, items, Source source not None, Py_ssize_t first_leaf):
        cdef Py_ssize_t index
        self.items, self.source, self.first_leaf = items, source, first_leaf
        self.children = [[] for _ in range(len(items))]
        # An empty page gives an empty record, without even the constants.
        for index in range(1, len(items) if len(source.texts) > 1 else 0):
            self.children[self.item(index).parent].append(index)
        return self.element(0).content

    cdef inline const Item* item(self, Py_ssize_t index) except NULL:
        return <const Item*>&self.items[index, 0]

    cdef Child text(self, const Item* item, str holder):
        cdef Child child = Child.__new__(Child)
        cdef str text = self.pieces[item.piece]
        if holder in self.verbatim and self.is_copy[item.operation]:
            text = self.source.raws[item.leaf - self.first_leaf]
        child.content, child.tag, child.first, child.last = text, "", text[:1], text[-1:]
        child.spaced = self.source.spaced[item.leaf - self.first_leaf]
        return child

    cdef Child element(self, Py_ssize_t index):
        cdef const Item* item = self.item(index)
        cdef Child whole = Child.__new__(Child), child, left = None
        cdef list contents = [], members = self.children[index]
        whole.tag, fixed = self.labels[item.label]
        whole.first = whole.last = ""
        whole.spaced = self.source.spaced[item.leaf - self.first_leaf]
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
                whole.first, whole.spaced = child.first, child.spaced
            elif whole.tag in self.mixed:
                append(contents, self.glue_between(whole.tag, left, child))
            append(contents, child.content)
            whole.last, left = child.last, child
        whole.content = Element(whole.tag, attributes, contents)
        return whole

    cdef str glue_between(self, str parent, Child left, Child right):
        keys = junction_keys(parent, left.tag, right.tag, right.spaced, left.last, right.first)
        for key in keys:
            glue = self.glue.get(key)
            if glue is not None:
                return glue
        return " " if keys and (right.spaced or not (left.tag or right.tag)) else ""


cdef int append(list contents, content) except -1:
    if isinstance(content, str) and contents and isinstance(contents[-1], str):
        contents[-1] += content
    elif content != "":
        contents.append(content)
    return 0
