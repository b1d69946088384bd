"""Reading HTML as the tree that a browser builds, in time that is linear in its size."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from html import escape
from typing import Any, Self

from lxml import etree
from lxml.html.defs import empty_tags
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from crsklearn._documents.input import MAX_DEPTH, PARSED, check_tags, plain_copy, too_deep
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.cents import join_raised_cents
from crsklearn._documents.readers.detection import JSON_START, read_text
from crsklearn._documents.readers.tables import describe_cells
from crsklearn._documents.readers.walks import add_html
from crsklearn._documents.semantics import HTML
from crsklearn._documents.source import Source, local_name

#: The parser compares each attribute of an element with all the earlier ones.
MOST_ATTRIBUTES = 256
#: It also searches the open elements at each tag, which is quick up to about so many.
_FEW_TAGS = 20_000
#: It opens each unclosed <font> or <b> again in every later block. So many copies are too many.
_MOST_REOPENED = 500_000

_ATTRIBUTE = r"""(?:\s++[^\s<>=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+)"""
_CROWDED_TAG = re.compile(
    rf"(<(?=[^<>]{{{4 * MOST_ATTRIBUTES}}})[a-zA-Z][^\s<>]*+{_ATTRIBUTE}{{{MOST_ATTRIBUTES}}})"
    rf"{_ATTRIBUTE}++"
)
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
_REOPENED = "b|big|code|em|font|i|s|small|strike|strong|tt|u"
_FORMATTING = re.compile(rf"<(/?)({_REOPENED})({_ATTRIBUTE}*+)\s*/?>", re.IGNORECASE)
_WITH_ATTRIBUTES = re.compile(rf"<(?:{_REOPENED})\s", re.IGNORECASE)
_TABLE_PART = re.compile(r"\s*<(?:t[dhr]|tbody|thead|tfoot)[\s>]", re.IGNORECASE)
_XHTML = re.compile(r"\A\s*<\?xml\s|<html\s[^<>]*http://www\.w3\.org/1999/xhtml")
# Only an XML serialiser writes this. By HTML's rules, the rest of the page would be its raw text.
_SWALLOWING_TAG = re.compile(r"<(iframe|script|textarea)\b[^<>]*+(?<=/)>(?![^<]*+</\1)")
_XML_SYNTAX = re.compile(
    r"""<(?P<closed>[a-zA-Z][^\s/<>]*+)(?:\s[^<>]*)?/>
      | <(?P<code>script|style)\b.*?(?:</(?P=code)|\Z) | <!--.*?(?:-->|\Z)
      | <!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class HtmlReader(Reader):
    kind = "html"
    semantics = HTML
    varies_by_site = True
    #: Whether to read texts as people see them: without what is hidden or struck out, and with
    #: raised cents as a part of their price. It also reads on past an element that closes itself.
    as_seen: bool = False

    def for_records(self) -> Self:
        return replace(self, as_seen=True)

    def add(self, document: Any, place: str, source: Source) -> None:
        if isinstance(document, PARSED):
            root = plain_copy(document, place)
            for element in root.iter("{http://www.w3.org/1999/xhtml}*"):
                element.tag = local_name(str(element.tag))  # or it would be written as XML
            text = etree.tostring(root, encoding="unicode", method="html")
        else:
            text = read_text(document, place)
            if JSON_START.match(text) and text.rstrip().endswith(("}", "]")):
                raise ValueError(f"{place} looks like JSON, but HTML is expected.")
        add_html(source, parse_html(text, place, self.as_seen), place, self.as_seen)
        if self.as_seen:
            join_raised_cents(source)
        describe_cells(source)


def parse_html(text: str, place: str, closes_tags: bool = False) -> LexborNode:
    """Parse by the WHATWG rules, which give a tree for any text.

    With `closes_tags`, an `<iframe/>` ends where it stands instead of holding the rest of the page.
    """
    check_tags(text, place)
    has_xml_syntax = "<![CDATA[" in text or text.lstrip().startswith("<?xml")
    if (has_xml_syntax and _XHTML.search(text, 0, 1024)) or (
        closes_tags and _SWALLOWING_TAG.search(text)
    ):
        text = _XML_SYNTAX.sub(_as_html, text)
    if _TABLE_PART.match(text):
        text = f"<table>{text}"  # outside a table, these tags would be dropped
    if _has_crowded_tag(text):
        text = _CROWDED_TAG.sub(r"\1", text)
    n_tags = text.count("<")
    if len(_WITH_ATTRIBUTES.findall(text)) * n_tags > _MOST_REOPENED:
        text = _without_many_unclosed(text, n_tags)
    if n_tags > _FEW_TAGS:
        _refuse_deep_beginnings(text, place)
    return _parse(text, place)


def _parse(text: str, place: str) -> LexborNode:
    try:
        root = LexborHTMLParser(text, scripting=True).root
    except SelectolaxError:  # since no text is malformed, there is one way to fail
        raise MemoryError(f"There is not enough memory to parse {place}.") from None
    assert root is not None
    return root


def _without_many_unclosed(text: str, n_tags: int) -> str:
    """Strip the attributes of unclosed formatting tags. Of equal ones, only three are reopened."""
    opened = defaultdict(list)
    for tag in _FORMATTING.finditer(text):
        if not tag[1]:
            opened[tag[2].lower()].append(tag)
        elif own := opened[tag[2].lower()]:
            own.pop()
    unclosed = [tag for own in opened.values() for tag in own]
    if len({tag[0] for tag in unclosed}) * n_tags <= _MOST_REOPENED:
        return text
    starts = {tag.start() for tag in unclosed}
    return _FORMATTING.sub(lambda tag: f"<{tag[2]}>" if tag.start() in starts else tag[0], text)


def _has_crowded_tag(text: str) -> bool:
    """Look only where a long stretch has no "<". A search of all tags is as slow as parsing."""
    step, checked = 2 * MOST_ATTRIBUTES, 0
    for at in range(0, len(text), step):
        if text.find("<", at, at + step) < 0:
            start, checked = text.rfind("<", checked, at), at
            if start >= 0 and _CROWDED_TAG.match(text, start):
                return True
    return False


def _as_html(match: re.Match[str]) -> str:
    """Spell a CDATA section, or an element that closes itself, in HTML."""
    if match["text"] is not None:
        return escape(match["text"])
    if match["closed"] and match["closed"].lower() not in empty_tags:
        return f"{match[0][:-2]}></{match['closed']}>"
    return match[0]


def _refuse_deep_beginnings(text: str, place: str) -> None:
    """Each time twice as many tags look unclosed, parse the text so far to see if they are."""
    unclosed: Counter[str] = Counter()
    total, limit = 0, 2 * MAX_DEPTH
    for tag in _TAG.finditer(text):
        change = -bool(unclosed[tag[2]]) if tag[1] else tag[2] not in empty_tags
        unclosed[tag[2]] += change
        total += change
        if total > limit:
            limit *= 2
            node: LexborNode | None = _parse(text[: tag.start()], place)
            for _ in range(MAX_DEPTH + 1):
                node = node and node.last_child
            if node is not None:
                raise too_deep(place, MAX_DEPTH)
