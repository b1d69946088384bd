"""A source document as flat lists of nodes and leaves."""

cimport cython

#: The kinds of leaf. An attribute's is "@" and its name.
TEXT = ""
EMPTY = "/"
START = "^"


@cython.final
cdef class Source:
    """The leaves of a parsed document or a list of segments, in order.

    Leaf 0 stands for the document as a whole. Attributes and empty elements are leaves if their
    tag and kind, as in ("a", "@href"), are in `extra_leaves`, or if that is None.
    """

    def __init__(self, document, bint is_html, extra_leaves=None):
        self.tags, self.attributes, self.parents = [], [], []
        self.texts, self.raws, self.kinds, self.nodes = [], [], [], []
        self.spaced, self.blanks, self.blank = [], [], ""
        self.is_html = is_html
        self.extra_leaves = extra_leaves
        self.add_leaf(START, "", "", 0)
        if isinstance(document, list):
            self.add_node("", [], -1)
            for segment in document:
                self.add_text(str(segment), 0)
        else:
            self.walk(document, -1)

    def keep(self, leaves):
        """Drop all leaves but these."""
        for column in (self.texts, self.raws, self.kinds, self.nodes, self.spaced, self.blanks):
            column[:] = [column[leaf] for leaf in leaves]

    cdef str space_before(self, Py_ssize_t leaf):
        """Return the white space between a text and the one before, as it is written."""
        if self.kinds[leaf] != TEXT:
            return ""
        cdef Py_ssize_t before = leaf - 1
        while before > 0 and self.kinds[before] != TEXT:
            before -= 1
        cdef str left = self.raws[before], right = self.raws[leaf]
        return left[len(left.rstrip()):] + self.blanks[leaf] + right[:-len(right.lstrip())]

    cdef int walk(self, element, int parent) except -1:
        cdef str text, tail, tag = local_name(element.tag)
        cdef list attributes = element.items()
        cdef int node = self.add_node(tag, attributes, parent)
        if self.is_html and (tag == "script" or tag == "style"):
            return 0
        text = element.text or ""
        if len(element) == 0 and (not text or text.isspace()):
            self.add_extra(EMPTY, "", node)
        for name, value in attributes:
            self.add_extra("@" + local_name(name), value, node)
        for child in element:
            if isinstance(child.tag, str):  # not a comment, which text runs on past
                self.add_text(text, node)
                self.walk(child, node)
                text = ""
            tail = child.tail
            if tail:
                text += tail
        return self.add_text(text, node)

    cdef int add_node(self, str tag, list attributes, int parent) except -1:
        self.tags.append(tag)
        self.attributes.append(attributes)
        self.parents.append(parent)
        return len(self.tags) - 1

    cdef int add_text(self, str raw, int node) except -1:
        if not raw:
            return 0
        cdef Py_UCS4 first = raw[0], last = raw[-1]
        self.after_space |= first.isspace()
        if raw.isspace():
            self.blank = raw
        else:
            self.add_leaf(TEXT, " ".join(raw.split()), raw, node)
            self.after_space, self.blank = last.isspace(), ""
        return 0

    cdef int add_extra(self, str kind, str raw, int node) except -1:
        if self.extra_leaves is None or (self.tags[node], kind) in self.extra_leaves:
            text = " ".join(raw.split())
            if text or kind == EMPTY:
                self.add_leaf(kind, text, raw, node)
        return 0

    cdef int add_leaf(self, str kind, str text, str raw, int node) except -1:
        self.kinds.append(kind)
        self.texts.append(text)
        self.raws.append(raw)
        self.nodes.append(node)
        self.spaced.append(self.after_space)
        self.blanks.append(self.blank)
        return 0


cpdef str local_name(str name):
    return name[name.find("}") + 1:] if name.startswith("{") else name
