"""Telling HTML from XML by the names in it, so that malformed XML is still taken for XML."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any

from lxml import etree
from lxml.html import defs

from crsklearn._documents.input import PARSED, decode, describe, read_markup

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
# What HTML's parser would drop or move: the content of a void element, an element that closes
# itself, CDATA, and a second head or body.
_VOID = "|".join(sorted(defs.empty_tags | {"embed", "source", "track", "wbr"}))
_LOST_IN_HTML = re.compile(
    rf"""</(?:{_VOID})> | <(?!{_VOID})\w++[^<>]*+(?<=/)> | <!\[CDATA\[
       | \A\s*<(?!head|body|title|meta)\w.*<(?:head|body)>""",
    re.DOTALL | re.VERBOSE,
)
_START_OF_PAGE = re.compile(r"<(?:!doctype\s+)?html[\s>]", re.IGNORECASE)


class Syntax(Enum):
    """What a document looks like."""

    BLANK = auto()
    TEXT = auto()
    FRAGMENT = auto()
    """Only HTML's tags, which an XML vocabulary may use too."""
    PAGE = auto()
    XML = auto()


def detect_markup(documents: Sequence[Any]) -> str:
    """Tell whether to read them all as "html" or as "xml"."""
    first: dict[Syntax, str] = {}
    for index, document in enumerate(documents):
        place = describe(document, index)
        first.setdefault(_syntax_of(document, place), place)
    if Syntax.XML in first and Syntax.PAGE in first:
        raise ValueError(
            f"{first[Syntax.PAGE]} looks like HTML. {first[Syntax.XML]} looks like XML. "
            "Pass source_format='html' or 'xml' to read them all in one way."
        )
    if first.keys() - {Syntax.BLANK} == {Syntax.TEXT}:
        raise ValueError(
            f"{first[Syntax.TEXT]} has no markup, nor has any other. A str is never taken for a "
            "path or URL: pass a file as a pathlib.Path, and plain text as a list of segments."
        )
    return "xml" if Syntax.XML in first else "html"


def _syntax_of(document: object, place: str) -> Syntax:
    if not isinstance(document, PARSED):
        return _classify(decode(read_markup(document, place)))
    tree: Any = document.getroottree() if isinstance(document, etree._Element) else document
    if isinstance(tree.parser, etree.HTMLParser):
        return Syntax.PAGE
    return _classify(etree.tostring(document, encoding="unicode"))


def _classify(text: str) -> Syntax:
    """Tell what a document looks like, without parsing it."""
    first = next((match for match in _FIRST_NAME.finditer(text) if match.lastindex), None)
    if first is None:
        return Syntax.TEXT if text.strip() else Syntax.BLANK
    doctype, tag = first.groups()
    # A doctype may be odd, as in <!DOCTYPE PUBLIC ...>, where the root is not.
    root = next((match[2] for match in _FIRST_NAME.finditer(text) if match[2]), "")
    if "html" in ((doctype or "").lower(), root.lower()):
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
    if names.isdisjoint(_TELLING_TAGS) and "<svg" not in text and _LOST_IN_HTML.search(text):
        is_html = False
    return Syntax.FRAGMENT if is_html else Syntax.XML
