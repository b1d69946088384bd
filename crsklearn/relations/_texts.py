"""A text as a row of items: its words, with the label of each outermost span in place of that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crsklearn._input.tokens import TOKEN
from crsklearn.spans._model import ExtractedSpan
from crsklearn.spans._sequences import Splitter

_SPLITTER = Splitter(TOKEN, line_ends="hard tokens")
_LONGEST_TEXT = 4  # words. A longer span is known by its last ones.


class Words(NamedTuple):
    """The words of a text in lower case, and where its tokens start and end."""

    words: list[str]
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def read(cls, text: str, index: int) -> "Words":
        document = _SPLITTER.read(text, index)
        words = _SPLITTER.words(document, 0, len(document.starts))
        return cls([word.lower() for word in words], document.starts, document.ends)


class SpannedText(NamedTuple):
    spans: list[ExtractedSpan]  # in order, each before those within it
    items: list[str]
    #: By span: its start and end among the items, and its line.
    places: list[tuple[int, int, int]]
    #: By span: its label as an item, its text, and its first and last word.
    names: list[tuple[str, str, str, str]]

    @classmethod
    def read(cls, text: Words, spans: Sequence[ExtractedSpan]) -> "SpannedText":
        spans = sorted(set(spans), key=lambda span: (span.start, -span.end, str(span.label)))
        firsts = text.ends.searchsorted([span.start for span in spans], "right").tolist()
        ends = text.starts.searchsorted([span.end for span in spans]).tolist()
        found, done, line = cls(spans, [], [], []), 0, 0
        for span, first, end in zip(spans, firsts, ends, strict=True):
            own = text.words[first:end] or [""]
            found.names.append((f"<{span.label}>", " ".join(own[-_LONGEST_TEXT:]), own[0], own[-1]))
            if first >= done or not found.places:
                line += text.words[done:first].count("\n")
                found.items.extend([*text.words[done:first], f"<{span.label}>"])
            found.places.append((len(found.items) - 1, len(found.items), line))
            done = max(done, end)
        found.items.extend(text.words[done:])
        return found
