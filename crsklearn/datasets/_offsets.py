"""The ways in which tools count characters, and finding out which one a file uses."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
import regex
from numpy.typing import NDArray

from crsklearn._input.spans import Span, as_span
from crsklearn._input.tokens import GRAPHEME, LETTER

#: Counts what a reader has left out or changed, by a phrase that says so.
Notes = Counter[str]
SEVERAL = "Annotations left out, as their texts have another"
LOOSE = "Relations left out, as they do not join two spans of one text"
#: A relation as a file has it. An end is a span for each of its labels, of which it may have none.
Arrow = tuple[list[Span], list[Span], Any]


class AnnotatedText(NamedTuple):
    """A text and its spans as a file has them."""

    place: str  # for errors
    text: str
    spans: list[Span]
    #: For each span the text that the file says it covers, if it does.
    quotes: list[str | None]
    is_partial: bool = False  # whether it may have other spans
    #: Whether the tool would have written the same if nobody had opened the text.
    may_be_unopened: bool = False
    arrows: list[Arrow] | None = None  # if they are asked for, and the file has a place for them

    @classmethod
    def of(cls, place: str, text: str, listed: Iterable[Any]) -> Self:
        """Read spans from JSON, as lists or as dicts."""
        annotated = cls(place, text, [], [])
        for given in listed:
            parts, quote = [given], None
            if isinstance(given, dict):
                if given.get("answer", "accept") != "accept":
                    continue
                bounds = [given.get(key, given.get(f"{key}_offset")) for key in ("start", "end")]
                has_several = isinstance(given.get("labels"), list)
                labels = given["labels"] if has_several else [given.get("label")]
                parts, quote = [[*bounds, label] for label in labels], given.get("text")
            for span in map(as_span, parts):
                if span is None:
                    cause = f"{given!r:.100} is no span, with character offsets and a label"
                    raise ValueError(f"{place}: {cause}.")
                annotated.spans.append(span)
                annotated.quotes.append(quote if isinstance(quote, str) else None)
        return annotated


def spans_by_id(place: str, listed: Iterable[Any]) -> dict[str, list[Span]]:
    found: dict[str, list[Span]] = {}
    for each in listed:
        if isinstance(each, dict) and "id" in each:
            found.setdefault(str(each["id"]), []).extend(AnnotatedText.of(place, "", [each]).spans)
    return found


class OffsetScheme(NamedTuple):
    """How a tool counts characters in offsets. Python counts each as 1."""

    astral: int = 1  # one beyond U+FFFF, such as an emoji. JavaScript counts 2.
    carriage_return: int = 1  # before a line feed
    byte_order_mark: int = 1
    is_by_grapheme: bool = False  # an option of doccano's

    def offsets(self, text: str) -> NDArray[np.int64]:
        """Give the offset of each character, and then that of the end."""
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        widths = np.where(codes > 0xFFFF, self.astral, 1)
        widths[:-1][(codes[:-1] == 13) & (codes[1:] == 10)] = self.carriage_return
        widths[:1][codes[:1] == 0xFEFF] = self.byte_order_mark
        if self.is_by_grapheme:
            widths[:] = 0
            widths[[match.end() - 1 for match in regex.finditer(GRAPHEME, text)]] = 1
        return np.append(0, np.cumsum(widths))

    def convert(self, document: AnnotatedText) -> list[Span | None]:
        """Give each span in Python's offsets, or None if it does not fit its text or its quote."""
        text, offsets = document.text, self.offsets(document.text)
        found: list[Span | None] = []
        for (start, end, label), quote in zip(document.spans, document.quotes, strict=True):
            first, last = np.searchsorted(offsets, [start, end]).tolist()
            fits = 0 <= start < end <= offsets[-1] and [*offsets[[first, last]]] == [start, end]
            first += text.startswith("\ufeff") and first == 0 and last > 1
            is_quoted = quote is None or _is_quote(quote, text[first:last])
            found.append((first, last, label) if fits and is_quoted else None)
        return found


UTF16 = OffsetScheme(astral=2)
_SCHEMES = [
    *(OffsetScheme(*widths) for widths in product((1, 2), (1, 0), (1, 0))),
    OffsetScheme(is_by_grapheme=True),
]
#: What some `OffsetScheme` does not count as Python does.
_SPECIAL = regex.compile(r"[\r\ufeff\U00010000-\U0010ffff\p{M}\u200d]")
_WITHIN_WORD = regex.compile(rf"(?V1)(?<=[{LETTER}\d])[{LETTER}\d\p{{M}}]")


def in_python_offsets(
    documents: Sequence[AnnotatedText], usual: OffsetScheme, notes: Notes, *, is_sure: bool
) -> list[list[Span]]:
    """Take the scheme under which the spans fit best, or else the `usual` one of the format."""
    special = [each for each in documents if each.spans and _SPECIAL.search(each.text)]
    n_odd, misaligned = Counter[OffsetScheme](), dict.fromkeys([usual, *_SCHEMES], 0)
    for scheme, each in product(misaligned, special):
        spans = scheme.convert(each)
        n_odd[scheme] += (odd := _count_odd_ends(each.text, spans))
        misaligned[scheme] += odd + 3 * spans.count(None)  # worse than two odd ends
    best, *_ = ranked = sorted(misaligned, key=misaligned.__getitem__)
    is_guess = n_odd[best] >= n_odd[OffsetScheme()] and not (is_sure and best == usual)
    if is_guess and best != OffsetScheme():
        notes["Texts whose offsets were guessed not to be Python's, so check their spans"] += sum(
            not any(each.quotes) and best.convert(each) != each.spans for each in special
        )
    return [_convert(document, ranked) for document in documents]


def _count_odd_ends(text: str, spans: list[Span | None]) -> int:
    """Count those that lie within a word, or that take in a space."""
    return sum(
        bool(_WITHIN_WORD.match(text, at)) or text[inside].isspace()
        for start, end, _ in filter(None, spans)
        for at, inside in ((start, start), (end, end - 1))
    )


def _convert(document: AnnotatedText, ranked: list[OffsetScheme]) -> list[Span]:
    # Quotes settle it for each text, as where a tool changed its scheme within a project.
    for scheme in ranked if any(document.quotes) else ranked[:1]:
        if None not in (spans := scheme.convert(document)):
            return list(filter(None, spans))
    place, text, given, quotes, *_ = document
    at = ranked[0].convert(document).index(None)
    (start, end, _), quote = given[at], quotes[at]
    if not 0 <= start < end:
        cause = "must have 0 <= start < end"
    elif quote is None or end > len(text):
        cause = f"does not lie within its text, whose length is {len(text)}"
    else:
        cause = f"should cover {quote!r:.60}, but the text has {text[start:end]!r:.60} there"
    raise ValueError(f"{place}: the span {given[at]} {cause}.")


def _is_quote(quote: str, covered: str) -> bool:
    """brat quotes a line break as a space, and Label Studio as a backslash and an n."""
    return any(each.split() == covered.split() for each in (quote, quote.replace("\\n", " ")))
