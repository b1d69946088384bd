"""Documents as users pass them: in lists, as text, bytes, paths or lxml's trees."""

import re
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

from lxml import etree
from w3lib.encoding import html_to_unicode

from crsklearn._input.ragged import describe_value, is_one_pass, is_sequence, plain_items

MAX_SIZE = 128 * 2**20
#: Elements, texts and other values together. Each takes up to about a kilobyte in a prediction.
MAX_PARTS = 5_000_000
#: Each takes about 300 bytes, most of them in the parser.
MAX_ATTRIBUTES = 10_000_000
# libxml2's own limit once `huge_tree` is set.
MAX_DEPTH = 2048
RAW, PARSED = (str, bytes, Path), (etree._Element, etree._ElementTree)
_LOCATION = re.compile(
    r"(?:https?|file)://[^\s<]+|[^<\n]+\.(?:[sx]?html?|xml)|[^<\s]+\.(?:json|pdf|txt)",
    re.IGNORECASE,
)
_A_DOCUMENT = "a document is expected: a str, bytes, a pathlib.Path or an lxml element"


def read_documents(X: Any, name: str = "X") -> list[Any]:
    return list(iterate_documents(X, name))


def iterate_documents(X: Any, name: str = "X") -> Iterator[Any]:
    """Errors call the argument `name`."""
    if isinstance(X, (*RAW, *PARSED, dict)) or hasattr(X, "read"):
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
    return (list(document) if is_one_pass(document) else document for document in plain_items(X))


def describe(document: object, index: int, name: str = "X") -> str:
    """Name a document for an error message."""
    return f"Document {index} of {name}" + (f" ({document})" if isinstance(document, Path) else "")


def read_content(document: str | bytes | Path, place: str) -> str | bytes:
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


def check_parts(n_parts: int, place: str) -> None:
    if n_parts > MAX_PARTS:
        raise ValueError(
            f"{place} has more than the limit of {MAX_PARTS:,} elements and texts. Split it."
        )


def check_tags(markup: str | bytes, place: str) -> None:
    """Refuse markup that has too many elements or attributes, before it is parsed."""
    if len(markup) > MAX_PARTS:
        text = markup if isinstance(markup, str) else markup.decode("latin-1")
        n_closing = text.count("</")
        check_parts(max(text.count("<") - n_closing, n_closing), place)
        if text.count("=") - 2 * text.count("==") > MAX_ATTRIBUTES:
            raise ValueError(
                f"{place} has more than the limit of {MAX_ATTRIBUTES:,} attributes. Split it."
            )


def read_markup(document: object, place: str, expected: str = _A_DOCUMENT) -> str | bytes:
    if not isinstance(document, RAW):
        raise TypeError(f"{place} is {describe_value(document)}, but {expected}.")
    if isinstance(document, str) and _LOCATION.fullmatch(document):
        raise ValueError(
            f"{place} is {describe_value(document)}. A str is content, and is never taken for a "
            "path or URL: pass a file as a pathlib.Path, and download a page first."
        )
    return read_content(document, place)


def plain_copy(document: etree._Element | etree._ElementTree, place: str) -> etree._Element:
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
