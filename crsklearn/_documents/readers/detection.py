"""Telling HTML from XML by the names in it, so that malformed XML is still taken for XML."""

import re
from enum import Enum, auto

from lxml.html import defs

_HTML_TAGS = defs.tags | {
    *("bdi", "blink", "data", "dialog", "embed", "main", "marquee", "nobr", "noembed"),
    *("noframes", "picture", "search", "slot", "template"),
}
_TELLING_TAGS = {"a", "br", "div", "h1", "h2", "h3", "h4", "img", "li", "p", "span", "td"}
_COMMENT = r"<!--.*?(?:-->|\Z)"
_FIRST_NAME = re.compile(
    rf"{_COMMENT}|<!doctype\s+([^\s>\[]+)|<([^\W\d][^\s/<>]*)", re.DOTALL | re.IGNORECASE
)
# Scripts, drawings and formulas have vocabularies of their own.
_TAG_NAME = re.compile(
    rf"{_COMMENT}|<(script|style|svg|math)\b.*?(?:</\1|\Z)|<([^\W\d][\w:.-]*)",
    re.DOTALL | re.IGNORECASE,
)
_XML_DECLARATION = re.compile(r"\s*<\?xml\s")
_START_OF_PAGE = re.compile(r"<(?:!doctype\s+)?html[\s>]", re.IGNORECASE)


class Syntax(Enum):
    """What a document looks like."""

    BLANK = auto()
    TEXT = auto()
    FRAGMENT = auto()
    """Only HTML's tags, which an XML vocabulary may use too."""
    PAGE = auto()
    XML = auto()


def classify(text: str) -> Syntax:
    """Tell what a document looks like, without parsing it."""
    first = next((match for match in _FIRST_NAME.finditer(text) if match.lastindex), None)
    if first is None:
        return Syntax.TEXT if text.strip() else Syntax.BLANK
    doctype, tag = first.groups()
    if (doctype or tag).lower() == "html":
        return Syntax.PAGE
    if doctype or _XML_DECLARATION.match(text) or not ("-" in tag or tag.lower() in _HTML_TAGS):
        return Syntax.XML
    if _START_OF_PAGE.search(text):
        return Syntax.PAGE
    names = {name.lower() for _, name in _TAG_NAME.findall(text) if name}
    # HTML admits custom elements, and widgets and word processors add prefixed ones.
    is_html = all("-" in name or ":" in name for name in names - _HTML_TAGS)
    if "-" in tag:  # XML vocabularies have hyphens too
        is_html = is_html and not names.isdisjoint(_TELLING_TAGS)
    return Syntax.FRAGMENT if is_html else Syntax.XML
