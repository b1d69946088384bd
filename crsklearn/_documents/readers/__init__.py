"""One reader for each format of source."""

from collections.abc import Sequence
from typing import Any

from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.boxes import BoxesReader
from crsklearn._documents.readers.detection import detect_format
from crsklearn._documents.readers.html import HtmlReader
from crsklearn._documents.readers.json import JsonReader
from crsklearn._documents.readers.pdf import PdfReader
from crsklearn._documents.readers.segments import SegmentsReader
from crsklearn._documents.readers.text import TextReader
from crsklearn._documents.readers.xml import XmlReader

#: By `source_format`. "auto" takes the first that recognises the examples, or else goes by content.
READERS = {
    each.kind: each
    for each in (
        HtmlReader,
        XmlReader,
        PdfReader,
        TextReader,
        JsonReader,
        BoxesReader,
        SegmentsReader,
    )
}


def choose_reader(documents: Sequence[Any], source_format: str = "auto") -> Reader:
    if source_format == "auto":
        # An empty list could be of several formats.
        first = next((each for each in documents if not isinstance(each, list | tuple) or each), [])
        recognised = (kind for kind, each in READERS.items() if each.recognises(first))
        source_format = next(recognised, None) or detect_format(documents)
    return READERS[source_format]()
