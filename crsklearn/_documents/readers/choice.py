"""Reading source documents, in whichever form they come."""

import re
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from lxml import etree

from crsklearn._compat import format1_html
from crsklearn._documents.readers.detection import Syntax, classify
from crsklearn._documents.readers.html import parse_html
from crsklearn._documents.readers.tables import mark_cells
from crsklearn._documents.readers.xml import (
    MAX_DEPTH,
    decode,
    describe,
    parse_xml,
    read_markup,
    too_deep,
)
from crsklearn._documents.source import Source, TooDeep, local_name
from crsklearn._input.ragged import describe_value, is_sequence, to_list

SourceFormat = Literal["html", "xml", "segments"]

_RAW = (str, bytes, Path)
_PARSED = (etree._Element, etree._ElementTree)
_LOCATION = re.compile(r"(?:https?|file)://[^\s<]+|[^<\n]+\.(?:[sx]?html?|xml)", re.IGNORECASE)


def read_documents(X: Any, name: str = "X") -> list[Any]:
    """Return the documents of `X` as a list. Errors call the argument `name`."""
    if isinstance(X, (*_RAW, *_PARSED, dict)) or hasattr(X, "read"):
        raise TypeError(
            f"{name} must be a list of documents, not {type(X).__name__}. "
            f"If {name} is a single document, pass [{name}]."
        )
    if hasattr(X, "columns"):
        raise TypeError(
            f"{name} must be a list of documents, not a table. Pass one of its columns, or "
            f"{name}.to_dict('records') if its rows are the targets."
        )
    if not is_sequence(X):
        raise TypeError(f"{name} must be a list of documents, not {type(X).__name__}.")
    # A document that is itself an iterator of segments can be read only once.
    return [list(document) if _is_lazy(document) else document for document in to_list(X)]


def detect_format(documents: Sequence[Any]) -> SourceFormat:
    """Return the one format in which to read all the documents."""
    if documents and _holds_segments(documents[0]):
        return "segments"
    first: dict[Syntax, str] = {}
    for index, document in enumerate(documents):
        place = describe(document, index)
        first.setdefault(_kind(document, place), place)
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


@dataclass(frozen=True)
class Reader:
    """How a model reads its sources."""

    source_format: str
    #: What stands before the names of each namespace that the examples have, whatever prefix a
    #: document gives it. None for a model of format 1, which also keeps its own HTML parser.
    prefixes: dict[str, str] | None

    def read(
        self, document: Any, index: int, extra_leaves: Collection[tuple[str, str]] | None = None
    ) -> Source:
        """Without `extra_leaves`, read an example: keep all its leaves, and learn its prefixes."""
        place, source = describe(document, index), Source(self.is_html, extra_leaves)
        if self.source_format == "segments":
            source.read_segments(_read_segments(document, place))
        elif self.is_html and self.prefixes is not None:
            _read_html(document, place, source)
        else:
            root, names = self._parse(document, place), None
            if self.prefixes is not None:
                names = _ShortNames(root, self.prefixes, grow=extra_leaves is None)
            source.read_lxml(root, names)
        return source

    @property
    def is_html(self) -> bool:
        return self.source_format == "html"

    def _parse(self, document: Any, place: str) -> etree._Element:
        if isinstance(document, _PARSED):
            return _plain_copy(document, place)
        markup = _read(document, place)
        if self.is_html:
            return format1_html.parse_html(markup, place)
        try:
            return parse_xml(markup, place)
        except ValueError:
            if decode(markup).strip():
                raise
            return etree.Element("empty")


class _ShortNames(dict[str, str]):
    """Maps ``{uri}name`` to ``prefix:name``. The namespace of the root has no prefix."""

    def __init__(self, root: etree._Element, prefixes: dict[str, str], grow: bool) -> None:
        self._root, self._prefixes, self._grow = root, prefixes, grow

    def __missing__(self, name: str) -> str:
        uri, _, local = name[1:].rpartition("}")
        if str(self._root.tag).startswith(f"{{{uri}}}"):
            return self.setdefault(name, local)
        if self._grow and uri not in self._prefixes:
            declared = {known: prefix for prefix, known in self._root.nsmap.items()}.get(uri)
            is_free = declared and declared not in self._prefixes.values()
            self._prefixes[uri] = str(declared) if is_free else f"#{len(self._prefixes)}"
        return self.setdefault(name, f"{self._prefixes.get(uri, '#')}:{local}")


def _read_html(document: Any, place: str, source: Source) -> None:
    if isinstance(document, _PARSED):
        root = _plain_copy(document, place)
        for element in root.iter("{http://www.w3.org/1999/xhtml}*"):
            element.tag = local_name(str(element.tag))  # or it would be written as XML
        text = etree.tostring(root, encoding="unicode", method="html")
    else:
        text = decode(_read(document, place))
    try:
        source.read_html(parse_html(text, place), MAX_DEPTH)
    except TooDeep:
        raise too_deep(place, MAX_DEPTH) from None
    mark_cells(source)


def _holds_segments(document: object) -> bool:
    return not isinstance(document, _PARSED) and is_sequence(document)


def _is_lazy(document: object) -> bool:
    return hasattr(document, "__next__") and not hasattr(document, "read")


def _read(document: object, place: str) -> str | bytes:
    if not isinstance(document, _RAW):
        raise TypeError(
            f"{place} is {describe_value(document)}, but HTML or XML is expected: "
            "a str, bytes, a pathlib.Path or an lxml element."
        )
    if isinstance(document, str) and _LOCATION.fullmatch(document):
        raise ValueError(
            f"{place} is {describe_value(document)}. A str is markup, and is never taken for a "
            "path or URL: pass a file as a pathlib.Path, and download a page first."
        )
    return read_markup(document, place)


def _kind(document: object, place: str) -> Syntax:
    if not isinstance(document, _PARSED):
        return classify(decode(_read(document, place)))
    tree: Any = document.getroottree() if isinstance(document, etree._Element) else document
    if isinstance(tree.parser, etree.HTMLParser):
        return Syntax.PAGE
    return classify(etree.tostring(document, encoding="unicode"))


def _read_segments(document: object, place: str) -> list[str]:
    if not _holds_segments(document):
        raise TypeError(
            f"{place} is {describe_value(document)}, but a list of segments is expected."
        )
    segments = to_list(document)
    if set(map(type, segments)) <= {str}:
        return segments
    for position, segment in enumerate(segments):
        if not isinstance(segment, str):
            raise TypeError(
                f"{place} has {describe_value(segment)} as segment {position}, not a str."
            )
    return list(map(str, segments))


def _plain_copy(document: etree._Element | etree._ElementTree, place: str) -> etree._Element:
    """Copy the caller's tree into what parsing its markup would give."""
    root = document.getroot() if isinstance(document, etree._ElementTree) else document
    if root is None or not isinstance(root.tag, str):
        return etree.Element("empty")
    level = [root]
    for _ in range(MAX_DEPTH):
        if not (level := [child for parent in level for child in parent]):
            break
    else:
        raise too_deep(place, MAX_DEPTH)
    for entity in root.iter(etree.Entity):
        raise ValueError(f"{place} has the unresolved entity {entity.text}. Resolve it first.")
    root = deepcopy(root)
    root.tail = None
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    return root
