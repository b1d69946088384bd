"""How models of stored format 1 read HTML: they have learned libxml2's tree, not a browser's."""

import codecs
import re
from typing import Any

from lxml import etree

from crsklearn._documents.input import MAX_DEPTH, too_deep
from crsklearn._documents.readers.xml import faults

_END_OF_PAGE = re.compile(rb"</(?:body|html)(?:\s[^<>]*)?>|<html(?:\s[^<>]*)?/>", re.IGNORECASE)
# UTF-32 comes first, since its little-endian signatures start with those of UTF-16.
_SIGNATURES = [
    (first.encode(encoding), encoding)
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
    for first in "\N{BYTE ORDER MARK}<"
] + [(codecs.BOM_UTF8, "utf-8")]

_DECLARATION_WINDOW = 65_536
_DECLARATION = re.compile(
    rb"""<!--.*?(?:-->|\Z)
      | (?:\A\s*<\?xml\s[^<>]*?encoding | <meta\s[^<>]*?charset) \s*=\s*["']?\s*([\w:.-]+)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
# Pages that declare one of these are written in its superset, and browsers read them so.
_SUPERSETS = {
    "ascii": "cp1252",
    "big5": "big5hkscs",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "tis-620": "cp874",
}
_LABELS_UNKNOWN_TO_PYTHON = {
    "iso-8859-8-i": "iso8859-8",
    "windows-31j": "cp932",
    "windows-874": "cp874",
    "x-gbk": "gbk",
    "x-sjis": "cp932",
}


def parse_html(markup: str | bytes, place: str) -> etree._Element:
    """Parse HTML, however faulty, leaving out comments and instructions."""
    # Browsers ignore NUL in text, while libxml2 may stop at it.
    data = _decode(markup).replace("\0", "").encode(errors="replace")
    root = _parse_utf8_html(data, place)
    if root.getnext() is not None or not len(root):
        # Browsers add what follows the root to the body, while libxml2 sets it aside.
        root = _parse_utf8_html(_END_OF_PAGE.sub(b"", data), place)
    return root


def _parse_utf8_html(data: bytes, place: str) -> etree._Element:
    options: dict[str, Any] = {"huge_tree": True, "collect_ids": False}
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, **options)
    root = etree.fromstring(data, parser) if data else None
    # libxml2 recovers from bad HTML, but at a fatal fault it returns the page so far.
    for fault in faults(parser, "FATAL"):
        if "depth" in fault.message:
            raise too_deep(place, MAX_DEPTH)
        raise ValueError(f"{place} cannot be read past line {fault.line}: {fault.message}")
    return etree.Element("html") if root is None else root


def _decode(markup: str | bytes) -> str:
    """Return markup as text without a byte-order mark. Invalid bytes become U+FFFD."""
    if isinstance(markup, bytes):
        encoding = _signed_encoding(markup) or _declared_encoding(markup)
        try:
            markup = markup.decode(encoding or "utf-8", "replace" if encoding else "strict")
        except UnicodeDecodeError as error:
            markup = error.object.decode("cp1252", "replace")
    return markup.removeprefix("\N{BYTE ORDER MARK}")


def _signed_encoding(data: bytes) -> str | None:
    return next((encoding for start, encoding in _SIGNATURES if data.startswith(start)), None)


def _declared_encoding(data: bytes) -> str | None:
    for match in _DECLARATION.finditer(data, 0, _DECLARATION_WINDOW):
        label = (match[1] or b"").decode().lower()
        try:
            encoding = codecs.lookup(_LABELS_UNKNOWN_TO_PYTHON.get(label, label)).name
            # A declaration that could be read as ASCII is wrong to name UTF-16 or the like.
            if b"<meta>".decode(encoding, "replace") == "<meta>":
                return _SUPERSETS.get(encoding, encoding)
        except (LookupError, UnicodeError):
            continue
    return None
