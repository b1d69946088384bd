"""Reading plain text as its lines."""

import re
from dataclasses import dataclass, field
from typing import Any

from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.detection import FORMATS, classify, read_text
from crsklearn._documents.source import Source


@dataclass(frozen=True)
class TextReader(Reader):
    kind = "text"
    #: The other formats that the examples look like, since any of them can be meant as text.
    lookalikes: list[str] = field(default_factory=list)

    def add(self, document: Any, place: str, source: Source) -> None:
        text = read_text(document, place, "text is expected: a str, bytes or a pathlib.Path")
        if "\0" in text:
            raise ValueError(f"{place} is binary data, but text is expected.")
        if (name := FORMATS.get(classify(text))) and name not in self.lookalikes:
            if source.extra_leaves is not None:
                raise ValueError(f"{place} looks like {name}, but the examples are plain text.")
            self.lookalikes.append(name)
        root = source.add_node("", [], -1)
        for line in re.split(r"\r\n?|\n", text):  # blank ones count, as in an editor
            source.add_text(line, source.add_node("line", [], root))
