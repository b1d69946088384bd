"""Parsing with libxml2, such that it fetches nothing and drops nothing in silence."""

import re
from pathlib import Path
from typing import Any

from lxml import etree
from w3lib.encoding import html_to_unicode

MAX_SIZE = 256 * 2**20
# libxml2's own limit once `huge_tree` is set.
MAX_DEPTH = 2048
# `huge_tree` admits deep pages and long texts, but before 2.11 it also unbounded entities.
_HUGE_XML_IS_SAFE = etree.LIBXML_VERSION >= (2, 11)
_LATE_DECLARATION = re.compile(rb"\A(\xef\xbb\xbf)?(\s+)(<\?xml\s[^<>]*>)")


def describe(document: object, index: int, name: str = "X") -> str:
    """Name a document for an error message."""
    return f"Document {index} of {name}" + (f" ({document})" if isinstance(document, Path) else "")


def read_markup(document: str | bytes | Path, place: str) -> str | bytes:
    """Return the content of a document, unless it is too large."""
    size = document.stat().st_size if isinstance(document, Path) else len(document)
    if size > MAX_SIZE:
        raise ValueError(f"{place} is larger than the limit of {MAX_SIZE >> 20} MiB. Split it.")
    return document.read_bytes() if isinstance(document, Path) else document


def decode(markup: str | bytes) -> str:
    """Return markup as text, in the encoding that a browser would choose."""
    text = html_to_unicode(None, markup)[1] if isinstance(markup, bytes) else markup
    return text.removeprefix("\N{BYTE ORDER MARK}")


def too_deep(place: str, limit: int) -> ValueError:
    """Return the error for a document that is nested beyond `limit`."""
    return ValueError(f"{place} is nested deeper than the limit of {limit:,} levels.")


def parse_xml(markup: str | bytes, place: str, max_depth: int = MAX_DEPTH) -> etree._Element:
    """Parse XML, expanding its internal entities and leaving out comments and instructions.

    A caller that goes on to enforce a lower `max_depth` passes it, for the error to name.
    """
    options: dict[str, Any] = {"resolve_entities": "internal", "huge_tree": _HUGE_XML_IS_SAFE}
    if isinstance(markup, str):
        # The text is decoded already, so whatever encoding it declares no longer holds.
        markup, options["encoding"] = markup.encode(errors="surrogatepass"), "utf-8"
    # White space may not come before the declaration. After it, the lines keep their numbers.
    markup = _LATE_DECLARATION.sub(rb"\1\3\2", markup)
    # A parser for each document: its error log is then this thread's alone.
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, no_network=True, **options)
    try:
        root = etree.fromstring(markup, parser)
    except etree.XMLSyntaxError as error:
        for fault in faults(parser, "ERROR", "FATAL"):
            raise _xml_error(fault, place, max_depth) from None
        raise ValueError(f"{place} is not well-formed XML: line {error.lineno}: {error}") from None
    # An entity that an unread DTD might define is no error to libxml2, which drops it.
    for fault in faults(parser, "WARNING", "ERROR"):
        if "UNDECLARED_ENTITY" in fault.type_name:
            raise _xml_error(fault, place, max_depth)
    return root


def faults(parser: Any, *levels: str) -> list[Any]:
    """List the parser's faults of these levels. Running out of memory is no fault of the text."""
    if any(fault.type_name == "ERR_NO_MEMORY" for fault in parser.error_log):
        raise MemoryError("There is not enough memory to parse the document.")
    return [fault for fault in parser.error_log if fault.level_name in levels]


def _xml_error(fault: Any, place: str, max_depth: int) -> ValueError:
    message = fault.message.strip().rstrip(".")
    if "amplification" in message or "entity nesting" in message:
        return ValueError(
            f"{place} has entities that expand beyond the limit: to over 1 MB and five times "
            "the document's size, or through 40 levels."
        )
    if "Excessive depth" in message:
        return too_deep(place, max_depth)
    if "UNDECLARED_ENTITY" in fault.type_name:
        message += ". External DTDs, external entities and parameter entities are never read"
    return ValueError(f"{place} is not well-formed XML: line {fault.line}: {message}.")
