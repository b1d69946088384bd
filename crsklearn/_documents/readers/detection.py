"""Telling formats apart without parsing, so that malformed XML or JSON is still taken for such."""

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
_PDF_START = re.compile(rb"\s*%PDF-")
JSON_START = re.compile(r'[\s\[]*+\{\s*+["}]')
_NAME_OF_FILE = re.compile(r"\S+|.*\.[a-zA-Z]{2,4}")


class Syntax(Enum):
    """What a document looks like."""

    BLANK = auto()
    TEXT = auto()
    FRAGMENT = auto()
    """Only HTML's tags, which an XML vocabulary may use too."""
    PAGE = auto()
    XML = auto()
    JSON = auto()
    PDF = auto()


FORMATS = {Syntax.PAGE: "HTML", Syntax.XML: "XML", Syntax.JSON: "JSON", Syntax.PDF: "PDF"}


def detect_format(documents: Sequence[Any]) -> str:
    """Tell by their content in which format to read them all."""
    first: dict[Syntax, str] = {}
    for index, document in enumerate(documents):
        place = describe(document, index)
        first.setdefault(_syntax_of(document, place), place)
    found = {name: first[syntax] for syntax, name in FORMATS.items() if syntax in first}
    if len(found) > 1:
        looks = "".join(f"{place} looks like {name}. " for name, place in found.items())
        raise ValueError(f"{looks}Pass a source_format to read them all in one way.")
    if first.keys() - {Syntax.BLANK} != {Syntax.TEXT}:
        return next(iter(found), "HTML").lower()
    if all(isinstance(each, str) and _NAME_OF_FILE.fullmatch(each) for each in documents):
        raise ValueError(
            f"{first[Syntax.TEXT]} looks like a file name, as do all others. A str is never taken "
            "for a path or URL: pass a file as a pathlib.Path, or else source_format='text'."
        )
    return "text"


def read_text(document: object, place: str, *expected: str) -> str:
    """Decode a document, unless it is a PDF."""
    if _is_pdf(content := read_markup(document, place, *expected)):
        raise ValueError(f"{place} is a PDF, but the examples are not.")
    return decode(content)


def _is_pdf(content: str | bytes) -> bool:
    return isinstance(content, bytes) and bool(_PDF_START.match(content))


def _syntax_of(document: object, place: str) -> Syntax:
    if not isinstance(document, PARSED):
        content = read_markup(document, place)
        return Syntax.PDF if _is_pdf(content) else classify(decode(content))
    tree: Any = document.getroottree() if isinstance(document, etree._Element) else document
    if isinstance(tree.parser, etree.HTMLParser):
        return Syntax.PAGE
    return classify(etree.tostring(document, encoding="unicode"))


def classify(text: str) -> Syntax:
    """Tell what a document looks like, without parsing it."""
    if JSON_START.match(text):
        return Syntax.JSON
    syntax = _classify_markup(text)
    # Plain text has angle brackets too, as in Ann <ann@example.org>.
    is_text = syntax is Syntax.XML and "</" not in text and not text.lstrip().startswith("<")
    return Syntax.TEXT if is_text else syntax


def _classify_markup(text: str) -> Syntax:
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
