"""One reader for each format of source."""

from collections.abc import Sequence
from typing import Any

from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.boxes import BoxesReader
from crsklearn._documents.readers.detection import detect_markup
from crsklearn._documents.readers.html import HtmlReader
from crsklearn._documents.readers.segments import SegmentsReader
from crsklearn._documents.readers.xml import XmlReader

#: By `source_format`. "auto" takes the first that recognises the examples, or else HTML or XML.
READERS = {reader.kind: reader for reader in (HtmlReader, XmlReader, BoxesReader, SegmentsReader)}


def choose_reader(documents: Sequence[Any], source_format: str = "auto") -> Reader:
    if source_format == "auto":
        recognised = (kind for kind, each in READERS.items() if each.recognises(documents[0]))
        source_format = next(recognised, None) or detect_markup(documents)
    return READERS[source_format]()
