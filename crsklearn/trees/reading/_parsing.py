"""Reading source documents, in whichever form they come."""

import re
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal

from lxml import etree

from crsklearn._input.ragged import describe_value, is_sequence, to_list
from crsklearn.trees.reading._detection import Syntax, classify
from crsklearn.trees.reading._encodings import decode
from crsklearn.trees.reading._libxml import (
    MAX_DEPTH,
    describe,
    parse_html,
    parse_xml,
    read_markup,
    too_deep,
)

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


def parse_source(document: Any, source_format: str, index: int) -> etree._Element | list[str]:
    """Return the segments of a document, or a root that has only elements and texts below it."""
    place = describe(document, index)
    if source_format == "segments":
        return _read_segments(document, place)
    if isinstance(document, _PARSED):
        return _plain_copy(document, place)
    markup = _read(document, place)
    if source_format == "html":
        return parse_html(markup, place)
    try:
        return parse_xml(markup, place)
    except ValueError:
        if decode(markup).strip():
            raise
        return etree.Element("empty")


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
