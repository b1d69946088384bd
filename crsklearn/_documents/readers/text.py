"""Reading plain text as its lines."""

import re
from typing import Any

from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.detection import read_text
from crsklearn._documents.source import Source


class TextReader(Reader):
    kind = "text"

    def add(self, document: Any, place: str, source: Source) -> None:
        text = read_text(document, place, "text is expected: a str, bytes or a pathlib.Path")
        if "\0" in text:
            raise ValueError(f"{place} is binary data, but text is expected.")
        root = source.add_node("", [], -1)
        for line in re.split(r"\r\n?|\n", text):  # blank ones count, as in an editor
            source.add_text(line, source.add_node("line", [], root))
