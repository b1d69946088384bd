"""Reading XML with libxml2, such that it fetches nothing and drops nothing in silence."""

import re
from dataclasses import dataclass, field
from functools import cache, partial
from html.entities import html5
from typing import Any

from lxml import etree

from crsklearn._documents.input import (
    MAX_DEPTH,
    PARSED,
    check_tags,
    decode,
    plain_copy,
    read_markup,
    too_deep,
)
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.walks import add_xml
from crsklearn._documents.source import Source

# `huge_tree` admits deep pages and long texts, but before 2.11 it also unbounded entities.
_HUGE_XML_IS_SAFE = etree.LIBXML_VERSION >= (2, 11)
_LATE_DECLARATION = re.compile(rb"\A(\xef\xbb\xbf)?(\s+)(<\?xml\s[^<>]*>)")
_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)|<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class XmlReader(Reader):
    kind = "xml"
    #: What stands before the names of each namespace that the examples have, whatever prefix a
    #: document gives it.
    prefixes: dict[str, str] = field(default_factory=dict)

    def add(self, document: Any, place: str, source: Source) -> None:
        root, is_example = parse_source(document, place), source.extra_leaves is None
        add_xml(source, root, cache(partial(self._shorten, root, is_example)))

    def _shorten(self, root: etree._Element, is_example: bool, name: str) -> str:
        """Turn ``{uri}name`` into ``prefix:name``. The namespace of the root has no prefix."""
        uri, _, local = name[1:].rpartition("}")
        if str(root.tag).startswith(f"{{{uri}}}"):
            return local
        if is_example and uri not in self.prefixes:
            declared = {known: prefix for prefix, known in root.nsmap.items()}.get(uri)
            is_free = declared and declared not in self.prefixes.values()
            self.prefixes[uri] = str(declared) if is_free else f"#{len(self.prefixes)}"
        return f"{self.prefixes.get(uri, '#')}:{local}"


def parse_source(document: Any, place: str) -> etree._Element:
    if isinstance(document, PARSED):
        return plain_copy(document, place)
    markup = read_markup(document, place)
    try:
        return parse_xml(markup, place)
    except ValueError:
        if decode(markup).strip():
            raise
        return etree.Element("empty")


def parse_xml(markup: str | bytes, place: str, max_depth: int = MAX_DEPTH) -> etree._Element:
    """Parse XML, expanding its internal entities and leaving out comments and instructions.

    A caller that goes on to enforce a lower `max_depth` passes it, for the error to name.
    """
    check_tags(markup, place)
    options: dict[str, Any] = {"resolve_entities": "internal", "huge_tree": _HUGE_XML_IS_SAFE}
    if isinstance(markup, str):
        # The text is decoded already, so whatever encoding it declares no longer holds.
        markup, options["encoding"] = markup.encode(errors="surrogatepass"), "utf-8"
    # White space may not come before the declaration. After it, the lines keep their numbers.
    markup = _LATE_DECLARATION.sub(rb"\1\3\2", markup)
    if b"<!ENTITY" not in markup:  # or the document may give the names its own meanings
        markup = _ENTITY.sub(_spell_entity, markup)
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


def _spell_entity(match: re.Match[bytes]) -> bytes:
    """Feeds often use HTML's entities, such as &nbsp;, without declaring them."""
    characters = html5.get((match[1] or b"").decode(), "")
    return b"".join(b"&#%d;" % ord(each) for each in characters) or match[0]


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
