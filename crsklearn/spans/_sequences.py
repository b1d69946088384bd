"""From a text to its tokens, and to the sequences that a tagger reads."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from crsklearn._input.ragged import is_sequence
from crsklearn._input.spans import Span

#: A regular expression, or a function from a text to (start, end) pairs.
Tokenizer = Any
Indices = NDArray[np.int64]

#: Where a sequence may end: after a paragraph, a line or a sentence. A line before a small letter
#: may only be wrapped, and a full stop after a short word may only abbreviate it.
BREAKS = (
    r"(?:\r?\n[ \t]*){2,}",
    r"[\n\r\f\u2029]++(?![ \t]*+\p{Ll})",
    r"(?V1)[.!?](?<=(?:\p{L}{5}|\p{Ll}{4}|\)).)(?=\s+\p{Lu})|[\u3002\u0964]",
)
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
        if callable(tokenizer):
            return cls(text, *_checked(tokenizer, text, index).T)
        pattern = regex.compile(tokenizer) if isinstance(tokenizer, str) else tokenizer
        offsets = _offsets(match.span() for match in pattern.finditer(text))
        return cls(text, *offsets[offsets[:, 0] < offsets[:, 1]].T)

    def words(self, first: int, end: int) -> list[str]:
        bounds = map(slice, self.starts[first:end].tolist(), self.ends[first:end].tolist())
        return list(map(self.text.__getitem__, bounds))

    def cuts(self, pattern: str) -> Indices:
        """List the tokens that follow a break."""
        places = [match.end() for match in regex.finditer(pattern, self.text)]
        return np.searchsorted(self.starts, places).astype(np.int64)

    def sequences(
        self, breaks: Iterable[str], spans: Sequence[Span] = ()
    ) -> Iterator[tuple[int, int]]:
        """Yield the first token and the end of each sequence. No cut goes through `spans`."""
        cuts = sorted({0, len(self.starts), *chain(*(self.cuts(each).tolist() for each in breaks))})
        cuts = [*chain(*(range(*pair, _LONGEST) for pair in pairwise(cuts))), cuts[-1]]
        return pairwise(np.array(cuts)[~_are_within(cuts, spans)].tolist() if spans else cuts)


def check_pattern(pattern: str) -> None:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"{pattern!r:.80} is no sound regular expression: {error}.") from None


def choose_breaks(documents: Sequence[Document], spans: Sequence[Sequence[Span]]) -> list[str]:
    """List the breaks that hardly any span, counted in tokens, goes across."""
    most = _MOST_BROKEN * sum(map(len, spans))
    pairs = [(document, own) for document, own in zip(documents, spans, strict=True) if own]
    return [
        pattern
        for pattern in BREAKS
        if sum(_are_within(each.cuts(pattern), own).sum() for each, own in pairs) <= most
    ]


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
