"""Adding the trees that lexbor, lxml and json have parsed to a source."""

import json
import re

cimport cython

from crsklearn._documents.source cimport Source

from crsklearn._documents.input import MAX_DEPTH, too_deep
from crsklearn._documents.source import DATA, EMPTY, HIDDEN, TEXT

cdef enum:
    DEEPEST_JSON = 100
    MANY_ATTRIBUTES = 32

cdef set NOTHING = set()
cdef frozenset INERT = frozenset({"noscript", "template"})
cdef frozenset WITHOUT_TEXT = frozenset({"iframe", "noembed", "noframes", "script", "style"})
cdef frozenset STRUCK_OUT = frozenset({"del", "s", "strike"})
HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.IGNORECASE)
# Pages hide a script from old parsers in a comment or a CDATA section, or put a comment before it.
JSON_START = re.compile(
    r"(?:\s*+<!--[^<>{}]*-->)*+\s*(?:(?://|/\*)?\s*(?:<!--|<!\[CDATA\[)\s*(?:\*/)?\s*)?"
)
# A number keeps its spelling. Being bytes tells it from a string.
JSON_DECODER = json.JSONDecoder(
    parse_float=str.encode, parse_int=str.encode, parse_constant=str, strict=False
)
XML = "{http://www.w3.org/XML/1998/namespace}"


def add_html(Source source not None, root, str place, bint sets_hidden_apart):
    source.language = root.attributes.get("lang") or ""
    HtmlWalk(source, place, sets_hidden_apart).add(root, "html", -1, MAX_DEPTH, False)


@cython.final
cdef class HtmlWalk:
    cdef Source source
    cdef str place
    cdef frozenset implied, inline_tags
    cdef dict names  # one `str` for each, which a large page has many times
    cdef str next_tag  # of the element that `skip_texts` has found
    cdef dict extra_kinds  # by tag, unless all are wanted
    cdef bint reads_data, sets_hidden_apart

    def __init__(self, Source source, str place, bint sets_hidden_apart):
        wanted = source.extra_leaves
        self.inline_tags, self.sets_hidden_apart = source.semantics.inline, sets_hidden_apart
        self.source, self.place, self.implied = source, place, source.semantics.implied
        self.names, self.extra_kinds = {}, None if wanted is None else {}
        for tag, kind in wanted or ():
            self.extra_kinds.setdefault(tag, set()).add(kind.removeprefix("@"))
        self.reads_data = wanted is None or DATA in [kind for _, kind in wanted]

    cdef int add(self, element, str tag, int parent, int depth, bint is_hidden) except -1:
        """`depth` is how many levels may still follow."""
        if depth == 0:
            raise too_deep(self.place, MAX_DEPTH)
        cdef Source source = self.source
        cdef dict attributes = element.attributes
        cdef list pairs = [(self.shared(name), value or "") for name, value in attributes.items()]
        # The classes of <body> differ from page to page, and would be part of every path.
        cdef int node = source.add_node(tag, [] if tag in self.implied else pairs, parent)
        if tag == "base" and (base := (attributes.get("href") or "").strip()):
            source.bases.setdefault(0, base)
        if tag == "script" or tag == "style":
            is_data = self.reads_data and "json" in (attributes.get("type") or "").lower()
            return add_script(source, element.text(), node) if is_data else 0
        child = None if tag in WITHOUT_TEXT else element.first_child
        cdef list texts = []
        child = self.skip_texts(child, texts)
        cdef str text = "".join(texts)
        cdef set wanted = None if self.extra_kinds is None else self.extra_kinds.get(tag, NOTHING)
        if wanted is not NOTHING:
            if child is None and not text.strip() and tag not in self.implied:
                source.add_extra(EMPTY, "", node)
            for name, value in pairs:
                if wanted is None or name in wanted:
                    source.add_extra(self.shared("@" + name), value, node)
        is_hidden = is_hidden or (self.sets_hidden_apart and self.hides(tag, attributes))
        while child is not None:
            self.add_text(text, node, is_hidden)
            self.add(child, self.next_tag, node, depth - 1, is_hidden)
            texts.clear()
            child = self.skip_texts(child.next, texts)
            text = "".join(texts)
        return self.add_text(text, node, is_hidden)

    cdef object skip_texts(self, node, list texts):
        """Go on to the next element that is read, if any, and gather the texts on the way."""
        cdef str tag
        while node is not None:
            tag = node.tag or "-"
            if tag == "-text":
                texts.append(node.text_content)
            elif tag[0].isalpha() and tag not in INERT:
                self.next_tag = self.shared(tag)
                break
            node = node.next
        return node

    cdef inline str shared(self, str name):
        return self.names.setdefault(name, name)

    cdef bint hides(self, str tag, dict attributes) except -1:
        """A hidden block is mostly a tab or menu that people can open, so it stays."""
        if tag in STRUCK_OUT:
            return True
        if not attributes or tag not in self.inline_tags:
            return False
        style = attributes.get("style")
        return "hidden" in attributes or bool(style and HIDING_STYLE.search(style))

    cdef int add_text(self, str text, int node, bint is_hidden) except -1:
        if is_hidden:
            return self.source.add_extra(HIDDEN, text, node)
        return self.source.add_text(text, node)


cdef int add_script(Source source, str text, int node) except -1:
    try:
        value, _ = JSON_DECODER.raw_decode(text, JSON_START.match(text).end())
    except (RecursionError, ValueError):  # like a browser, go on without it
        return 0
    return add_json(source, value, "json", node, DEEPEST_JSON, DATA)


def add_json_document(Source source not None, value, str place, int depth):
    """Its scalars are texts. Within a list, even an array becomes a single root."""
    if add_json(source, [value], "", -1, depth + 2, TEXT):
        raise too_deep(place, depth)


cdef int add_json(Source source, value, str key, int parent, int depth, str kind) except -1:
    """A key is a node, and a list under it is that node repeated.

    A number is given as bytes. Return whether anything was left out for its depth.
    """
    cdef int node, is_cut = False
    if value is None or depth == 0:
        return value is not None
    if type(value) is list:
        for item in <list>value:
            if type(item) is list:
                node = source.add_node(key, [], parent)
                is_cut |= add_json(source, item, "item", node, depth - 1, kind)
            elif item is None and kind == TEXT:  # so that later items keep their positions
                source.add_node(key, [], parent)
            else:
                is_cut |= add_json(source, item, key, parent, depth - 1, kind)
    elif type(value) is dict:
        kinds = value.get("@type")
        kinds = kinds if type(kinds) is list else [kinds]
        node = source.add_node(key, [("@type", k) for k in kinds if type(k) is str], parent)
        for name, item in (<dict>value).items():
            is_cut |= add_json(source, item, name, node, depth - 1, kind)
    else:
        node = source.add_node(key, [], parent)
        if type(value) is bytes:
            source.json_numbers.add(node)
            value = value.decode()
        text = value if type(value) is str else "true" if value else "false"
        if kind == TEXT:
            source.add_text(text, node)
        else:
            source.add_extra(kind, text, node)
    return is_cut


def add_xml(Source source not None, root, shorten):
    """`shorten` gives the name that one in a namespace goes by."""
    source.language = root.get(XML + "lang", "")
    add_element(source, root, -1, shorten)


cdef int add_element(Source source, element, int parent, shorten) except -1:
    cdef str text = element.text or "", tail, tag = element.tag
    if tag.startswith("{"):
        source.has_namespaces, tag = True, shorten(tag)
    cdef list pairs = [(shorten(k) if k[0] == "{" else k, v) for k, v in attributes_of(element)]
    cdef int node = source.add_node(tag, pairs, parent)
    if pairs and (base := element.get(XML + "base")):
        source.bases[node] = base.strip()
    if len(element) == 0 and (not text or text.isspace()):
        source.add_extra(EMPTY, "", node)
    for name, value in pairs:
        source.add_extra("@" + name, value, node)
    for child in element:
        if isinstance(child.tag, str):  # not a comment, which text runs on past
            source.add_text(text, node)
            add_element(source, child, node, shorten)
            text = ""
        if tail := child.tail:
            text += tail
    return source.add_text(text, node)


cpdef list attributes_of(element):
    if len(element.attrib) <= MANY_ATTRIBUTES:
        return element.items()  # which searches for each anew
    return [(value.attrname, str(value)) for value in element.xpath("@*")]
