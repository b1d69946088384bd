"""A source document as flat lists of nodes and leaves."""

import json
import re

cimport cython

#: The kinds of leaf. An attribute's is "@" and its name.
TEXT = ""
EMPTY = "/"
START = "^"
DATA = "$"  # a scalar of the JSON in a script
CARRIED = "<"  # a repeat of an earlier leaf, such as a heading in each row under it

cdef enum:
    MOST_MARKS = 32  # attributes of an element that describe it, and classes
    DEEPEST_JSON = 100

cdef frozenset HIDDEN = frozenset({"noscript", "template"})
cdef frozenset WITHOUT_TEXT = frozenset({"iframe", "noembed", "noframes", "script", "style"})
cdef frozenset IMPLIED = frozenset({"body", "head", "html"})
# Pages hide a script from old parsers in a comment or a CDATA section.
JSON_START = re.compile(r"\s*(?:(?://|/\*)?\s*(?:<!--|<!\[CDATA\[)\s*(?:\*/)?\s*)?")
JSON_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


class TooDeep(ValueError):
    pass


@cython.final
cdef class Source:
    """The leaves of a document, in order. One of the `read_` methods fills it.

    Leaf 0 stands for the document as a whole. Texts are always leaves. Anything else is one if its
    tag and kind, as in ("a", "@href"), are in `extra_leaves`, or if that is None.
    """

    def __init__(self, bint is_html, extra_leaves=None):
        self.tags, self.attributes, self.parents = [], [], []
        self.texts, self.raws, self.kinds, self.nodes = [], [], [], []
        self.spaced, self.blanks, self.homes = [], [], {}
        self.is_html, self.extra_leaves = is_html, extra_leaves
        self.extra_tags = None if extra_leaves is None else {tag for tag, _ in extra_leaves}
        self.reads_data = extra_leaves is None or DATA in [kind for _, kind in extra_leaves]
        self.language = self.base = self.blank = ""
        self.add_leaf(START, "", "", 0)

    def read_segments(self, list segments):
        self.add_node("", [], -1)
        for segment in segments:
            self.add_text(str(segment), 0)

    def read_lxml(self, root, names):
        """`names` maps a name in a namespace to a short one. None drops namespaces."""
        self.language = root.get("{http://www.w3.org/XML/1998/namespace}lang", "")
        self.walk_lxml(root, -1, names)

    def read_html(self, root, int max_depth):
        self.language = root.attributes.get("lang") or ""
        self.walk_html(root, "html", -1, max_depth)

    def keep(self, leaves):
        """Drop all leaves but these."""
        for column in (self.texts, self.raws, self.kinds, self.nodes, self.spaced, self.blanks):
            column[:] = [column[leaf] for leaf in leaves]

    def without_leaves(self):
        """Return a source that shares these nodes."""
        cdef Source other = Source(self.is_html)
        other.tags, other.attributes, other.parents = self.tags, self.attributes, self.parents
        other.language, other.base = self.language, self.base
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

    def common_ancestor(self, int one, int other):
        while one != other:
            one, other = min(one, other), self.parents[max(one, other)]
        return one

    def subtree_ends(self):
        """List, for each node, the first one after all that it holds."""
        cdef list ends = list(range(1, len(self.parents) + 1))
        cdef Py_ssize_t node
        for node in range(len(ends) - 1, 0, -1):
            ends[self.parents[node]] = max(ends[self.parents[node]], ends[node])
        return ends

    cdef str space_before(self, Py_ssize_t leaf):
        """Return the white space between a text and the one before, as it is written."""
        if self.kinds[leaf] != TEXT:
            return ""
        cdef Py_ssize_t before = leaf - 1
        while before > 0 and self.kinds[before] != TEXT:
            before -= 1
        cdef str left = self.raws[before], right = self.raws[leaf]
        return left[len(left.rstrip()):] + self.blanks[leaf] + right[:-len(right.lstrip())]

    cdef int walk_lxml(self, element, int parent, names) except -1:
        cdef str text, tail, tag = element.tag
        cdef list attributes = attributes_of(element)
        if tag.startswith("{"):
            self.has_namespaces = True
            tag = local_name(tag) if names is None else names[tag]
        if names is not None:
            attributes = [(names[key] if key[0] == "{" else key, each) for key, each in attributes]
        cdef int node = self.add_node(tag, attributes if names is None else few(attributes), parent)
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
                self.walk_lxml(child, node, names)
                text = ""
            tail = child.tail
            if tail:
                text += tail
        return self.add_text(text, node)

    cdef int walk_html(self, element, str tag, int parent, int depth) except -1:
        """`depth` is how many levels may still follow."""
        if depth == 0:
            raise TooDeep
        cdef dict attributes = element.attributes
        cdef list pairs = [(name, value or "") for name, value in attributes.items()]
        # The classes of <body> differ from page to page, and would be part of every path.
        cdef int node = self.add_node(tag, [] if tag in IMPLIED else few(pairs), parent)
        cdef list children = [], texts = []
        cdef str child_tag, text
        if tag == "base" and not self.base:
            self.base = (attributes.get("href") or "").strip()
        if tag == "script" or tag == "style":
            return self.add_script(element, attributes, node)
        child = None if tag in WITHOUT_TEXT else element.first_child
        while child is not None:
            child_tag = child.tag or "-"
            if child_tag == "-text":
                texts.append(child.text_content)
            elif child_tag[0].isalpha() and child_tag not in HIDDEN:
                children.append(("".join(texts), child, child_tag))
                texts.clear()
            child = child.next
        last = "".join(texts)
        if self.extra_tags is None or tag in self.extra_tags:
            if not children and not last.strip() and tag not in IMPLIED:
                self.add_extra(EMPTY, "", node)
            for name, value in pairs:
                self.add_extra("@" + name, value, node)
        for text, child, child_tag in children:
            self.add_text(text, node)
            self.walk_html(child, child_tag, node, depth - 1)
        return self.add_text(last, node)

    cdef int add_script(self, element, dict attributes, int node) except -1:
        if not (self.reads_data and "json" in (attributes.get("type") or "").lower()):
            return 0
        cdef str text = element.text()
        try:
            value, _ = JSON_DECODER.raw_decode(text, JSON_START.match(text).end())
        except (RecursionError, ValueError):  # like a browser, go on without it
            return 0
        return self.walk_json(value, "json", node, DEEPEST_JSON)

    cdef int walk_json(self, value, str key, int parent, int depth) except -1:
        """A key is a node, and a list under it is that node repeated."""
        cdef int node
        if value is None or depth == 0:
            return 0
        if type(value) is list:
            for item in <list>value:
                if type(item) is list:
                    self.walk_json(item, "item", self.add_node(key, [], parent), depth - 1)
                else:
                    self.walk_json(item, key, parent, depth - 1)
        elif type(value) is dict:
            kinds = value.get("@type")
            kinds = kinds if type(kinds) is list else [kinds]
            marks = [("@type", kind) for kind in kinds if type(kind) is str]
            node = self.add_node(key, few(marks), parent)
            for name, item in (<dict>value).items():
                self.walk_json(item, name, node, depth - 1)
        else:
            text = value if type(value) is str else "true" if value else "false"
            self.add_extra(DATA, text, self.add_node(key, [], parent))
        return 0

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
            self.add_leaf(TEXT, collapsed(raw), raw, node)
            self.after_space, self.blank = last.isspace(), ""
        return 0

    cdef int add_extra(self, str kind, str raw, int node) except -1:
        if self.extra_leaves is None or (self.tags[node], kind) in self.extra_leaves:
            text = collapsed(raw)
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


cdef str collapsed(str raw):
    cdef str text = raw.strip()
    cdef Py_UCS4 character, before = 0
    for character in text:
        if character.isspace() and (character != " " or before == " "):
            return " ".join(text.split())
        before = character
    return text


cdef list attributes_of(element):
    if len(element.attrib) <= MOST_MARKS:
        return element.items()  # which searches for each anew
    return [(value.attrname, str(value)) for value in element.xpath("@*")]


cdef list few(list attributes):
    """Keep what describes an element short, since each part is combined with the whole."""
    cdef list kept = attributes[:MOST_MARKS]
    cdef Py_ssize_t index
    for index, (name, value) in enumerate(kept):
        if len(value) > 4 * MOST_MARKS and name == "class":
            kept[index] = name, " ".join(value.split(None, MOST_MARKS)[:MOST_MARKS])
    return kept


cpdef str local_name(str name):
    return name[name.find("}") + 1:] if name.startswith("{") else name
