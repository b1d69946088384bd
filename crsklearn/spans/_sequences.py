"""From a text to its tokens, and to the sequences that a tagger reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import regex
from numpy.typing import NDArray

from crsklearn._input.ragged import is_sequence
from crsklearn._input.spans import Span
from crsklearn._input.tokens import INVISIBLE, TOKEN
from crsklearn.spans._lines import LINE_END, LineEnds, hard_line_ends
from crsklearn.spans._scanner import cut_words, find_tokens, paragraph_ends, sentence_ends

#: A regular expression, or a function from a text to (start, end) pairs.
Tokenizer = Any
Indices = NDArray[np.int64]

_LETTER, _SMALL = (rf"(?:\p{{{each}}}[\p{{M}}{INVISIBLE}]*)" for each in ("L", "Ll"))
#: A full stop after a short word may only abbreviate it. So may one before a small letter, unless
#: the text has no capitals.
_STOP = rf"[.!?．！？](?<=(?:{_LETTER}{{5}}|{_SMALL}{{4}}|[)）]).)"  # noqa: RUF001
_NEXT = r"(?=\s+\p{Lu})|(?=\s+\p{Ll})(?<!\p{Lu}\P{Lu}{0,500})"
#: Where a sequence may end: after a paragraph or a sentence.
BREAKS = r"(?:\r?\n[ \t]*){2,}", rf"(?V1){_STOP}(?:{_NEXT})|[。｡\u0964]"
_COMPILED = dict(zip(BREAKS, (paragraph_ends, sentence_ends), strict=True))
#: A kind of break is not used if it falls within more than this share of the training spans.
_MOST_BROKEN = 0.002
#: Longer sequences are cut anywhere, so that memory stays bounded.
_LONGEST = 2000


class Document(NamedTuple):
    text: str
    starts: Indices  # of its tokens
    ends: Indices

    @classmethod
    def read(cls, text: str, tokenizer: Tokenizer, index: int) -> "Document":
        text = str.__str__(text)  # compiled code takes no subclass
        if callable(tokenizer):
            return cls(text, *_checked(tokenizer, text, index).T)
        if tokenizer == TOKEN and (offsets := find_tokens(text)) is not None:
            return cls(text, *offsets.T)
        pattern = regex.compile(tokenizer) if isinstance(tokenizer, str) else tokenizer
        offsets = _offsets(match.span() for match in pattern.finditer(text))
        return cls(text, *offsets[offsets[:, 0] < offsets[:, 1]].T)

    def with_line_ends(self, line_starts: Iterable[int]) -> "Document":
        """Add a token for the first of these line ends between any two tokens."""
        places = np.fromiter(line_starts, np.int64) - 1
        later, first = np.unique(np.searchsorted(self.ends, places, "right"), return_index=True)
        is_between = (later > 0) & (np.append(self.starts, 0)[later] > places[first])
        later, places = later[is_between], places[first][is_between]
        starts = np.insert(self.starts, later, places)
        return Document(self.text, starts, np.insert(self.ends, later, places + 1))

    def cuts(self, places: Iterable[int]) -> Indices:
        """List the tokens that follow these places of the text."""
        return self.starts.searchsorted(np.fromiter(places, np.int64)).astype(np.int64)


@dataclass(frozen=True)
class Splitter:
    """How a model reads texts. Its patterns are stored, so that a later release may have others."""

    tokenizer: Tokenizer
    breaks: Sequence[str] = BREAKS
    line_ends: LineEnds = "hard cuts"
    normalises: bool = True

    def check_stored(self) -> None:
        for pattern in [*self.breaks, self.tokenizer]:
            if isinstance(pattern, str):
                check_pattern(pattern)

    def read(self, text: str, index: int) -> Document:
        document = Document.read(text, self.tokenizer, index)
        if self.line_ends == "tokens":
            return document.with_line_ends(match.end() for match in LINE_END.finditer(text))
        if self.line_ends == "hard tokens":
            return document.with_line_ends(hard_line_ends(text))
        return document

    def sequences(
        self, document: Document, spans: Sequence[Span] = ()
    ) -> Iterator[tuple[int, int]]:
        """Yield the first token and the end of each sequence. No cut goes through `spans`."""
        finders = [*map(_finder, self.breaks), *[hard_line_ends] * (self.line_ends == "hard cuts")]
        found = document.cuts(place for find in finders for place in find(document.text))
        cuts = sorted({0, len(document.starts), *found.tolist()})
        cuts = [*chain(*(range(*pair, _LONGEST) for pair in pairwise(cuts))), cuts[-1]]
        return pairwise(np.array(cuts)[~_are_within(cuts, spans)].tolist() if spans else cuts)

    def words(self, document: Document, first: int, end: int) -> list[str]:
        line_end = "\n" if self.line_ends.endswith("tokens") else " "
        bounds = document.starts[first:end], document.ends[first:end]
        return cut_words(document.text, *bounds, line_end if self.normalises else None)

    def without_breaks_in(
        self, documents: Sequence[Document], spans: Sequence[Sequence[Span]]
    ) -> Self:
        """Keep the breaks that hardly any span, counted in tokens, goes across."""
        pairs = [(document, own) for document, own in zip(documents, spans, strict=True) if own]

        def is_sound(find: Callable[[str], Iterable[int]]) -> bool:
            n_broken = sum(_are_within(doc.cuts(find(doc.text)), own).sum() for doc, own in pairs)
            return bool(n_broken <= _MOST_BROKEN * sum(map(len, spans)))

        splitter = replace(self, breaks=[each for each in self.breaks if is_sound(_finder(each))])
        is_crossed = self.line_ends == "hard cuts" and not is_sound(hard_line_ends)
        return replace(splitter, line_ends="spaces") if is_crossed else splitter


def check_pattern(pattern: str) -> None:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"{pattern!r:.80} is no sound regular expression: {error}.") from None


def _finder(pattern: str) -> Callable[[str], Iterable[int]]:
    return _COMPILED.get(pattern) or (lambda text: (m.end() for m in regex.finditer(pattern, text)))


def _are_within(cuts: Any, spans: Sequence[Span]) -> NDArray[np.bool_]:
    starts, ends = (sorted(span[side] for span in spans) for side in (0, 1))
    n_open: Indices = np.searchsorted(starts, cuts, "left") - np.searchsorted(ends, cuts, "right")
    return n_open > 0


def _offsets(pairs: Iterable[tuple[int, int]]) -> Indices:
    return np.fromiter(chain.from_iterable(pairs), np.int64).reshape(-1, 2)


def _checked(tokenizer: Callable[[str], Any], text: str, index: int) -> Indices:
    found = tokenizer(text)
    found = list(found) if isinstance(found, Iterable) else [found]
    pairs = np.array([tuple(each) for each in found if is_sequence(each) and len(each) == 2])
    if len(pairs) < len(found) or (len(found) and pairs.dtype.kind not in "iu"):
        raise TypeError(
            f"The tokenizer must give (start, end) pairs of integers, but for text {index} it gave "
            f"{found!r:.80}."
        )
    pairs = pairs.astype(np.int64).reshape(-1, 2)
    offsets: Indices = pairs[pairs[:, 0] != pairs[:, 1]]
    if (is_back := np.diff([0, *offsets.ravel(), len(text)]) < 0).any():
        token = offsets[min(int(is_back.argmax()) // 2, len(offsets) - 1)].tolist()
        raise ValueError(
            f"The tokenizer gave {tuple(token)} for text {index}, of length {len(text)}. Tokens "
            "must lie within their text, in order, and without overlap."
        )
    return offsets
