"""Spans as (start, end, label), and the labels that mark them token by token."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import regex

from crsklearn._input.ragged import describe_value, in_batches, is_missing, is_sequence, plain_items
from crsklearn._input.schemes import OUTSIDE, Scheme, SpanTag

Span = tuple[int, int, Any]
S = TypeVar("S", bound=tuple[Any, ...])

#: The prefixes of a span of one token, and of the first, inner and last tokens of a longer one.
PREFIXES = {"IOB2": "BBII", "IOE2": "EIIE", "IOBES": "SBIE", "BILOU": "UBIL"}
_BATCH_CHARACTERS = 4_000_000
_VISIBLE = r"[^\s[\p{Cf}--\p{Grapheme_Extend}]]"
_SEEN = regex.compile(rf"(?sV1){_VISIBLE}(?:.*{_VISIBLE})?")


def read_texts(X: Any, name: str = "X") -> list[str]:
    return list(_checked_texts(X, name))


def texts_in_batches(X: Any) -> Iterator[list[str]]:
    """Take only so much from `X` at a time that it may be larger than memory."""
    return in_batches(_checked_texts(X, "X"), _BATCH_CHARACTERS)


def _checked_texts(X: Any, name: str) -> Iterator[str]:
    if not is_sequence(X):
        hint = f"For one text, pass [{name}]" if isinstance(X, str) else "Of a table, pass a column"
        raise TypeError(f"{name} must be a list of texts, not {type(X).__name__}. {hint}.")
    for index, text in enumerate(plain_items(X)):
        if not isinstance(text, str):
            raise TypeError(f"Text {index} of {name} is {describe_value(text)}, not a str.")
        yield text


class SomeSpans(list[Span]):
    """The spans of a text that may have others."""


def read_targets(y: Any, name: str, texts: Sequence[str] | None = None) -> list[list[Span] | None]:
    """Read the true spans of texts. None is a text without labels, and `...` stands for more."""
    targets: list[list[Span] | None] = []
    for index, given in enumerate(_listed(y, name, texts)):
        if is_missing(given):
            targets.append(None)
            continue
        given = list(given) if is_sequence(given) or isinstance(given, set | frozenset) else given
        is_partial = given is ... or (type(given) is list and any(each is ... for each in given))
        if is_partial:
            given = [] if given is ... else [each for each in given if each is not ...]
        text = None if texts is None else texts[index]
        spans = read_spans_of(given, f"text {index} in {name}", None if text is None else len(text))
        spans = spans if text is None else trimmed(spans, text)
        targets.append(SomeSpans(spans) if is_partial else spans)
    return targets


def trimmed(spans: Iterable[Span], text: str) -> list[Span]:
    """Leave out the blanks at the ends of spans, which a double click takes in."""
    found = {
        (*match.span(), label) if (match := _SEEN.search(text, start, end)) else (start, end, label)
        for start, end, label in spans
    }
    return sorted(found, key=_in_order)


def judged(found: Sequence[S], true: list[Span] | None) -> list[S]:
    """Leave out the spans that `true` says nothing about: those that it may lack."""
    if not isinstance(true, SomeSpans):
        return [] if true is None else list(found)
    starts, reach = [span[0] for span in true], [0, *accumulate((span[1] for span in true), max)]
    return [span for span in found if reach[bisect_left(starts, span[1])] > span[0]]


def read_span_lists(y: Any, name: str, texts: Sequence[str] | None = None) -> list[list[Span]]:
    """Read each text's spans as plain tuples, sorted and distinct."""
    return [
        read_spans_of(
            spans, f"text {index} in {name}", None if texts is None else len(texts[index])
        )
        for index, spans in enumerate(_listed(y, name, texts))
    ]


def _listed(y: Any, name: str, texts: Sequence[str] | None) -> list[Any]:
    if not is_sequence(y):
        raise TypeError(f"{name} must have a list of spans for each text, not {type(y).__name__}.")
    lists = list(y)
    if texts is not None and len(texts) != len(lists):
        raise ValueError(f"There are {len(texts)} texts, but {name} has spans for {len(lists)}.")
    return lists


def _in_order(span: Span) -> tuple[int, int, str]:
    return *span[:2], str(span[2])


def read_spans_of(spans: Any, owner: str, size: int | None) -> list[Span]:
    """`owner` names what they index, which has `size` places if that is known."""
    if not (is_sequence(spans) or isinstance(spans, set | frozenset)):
        raise TypeError(
            f"The spans of {owner} must be a list of (start, end, label), or [] for none. "
            f"Got {describe_value(spans)}."
        )
    found = set()
    for given in spans:
        if (span := as_span(given)) is None:
            raise TypeError(
                f"The span {given!r:.80} of {owner} is not (start, end, label), with integers for "
                "offsets and a string or an integer for its label."
            )
        if not 0 <= span[0] < span[1]:
            raise ValueError(f"The span {span} of {owner} must have 0 <= start < end.")
        if size is not None and span[1] > size:
            raise ValueError(f"The span {span} lies outside {owner}, whose length is {size}.")
        found.add(span)
    return sorted(found, key=_in_order)


def as_span(given: Any) -> Span | None:
    """Take a tuple, which may go on as those of `extract` do, or a dict as Parquet gives it."""
    if isinstance(given, Mapping):
        given = [given.get(key) for key in ("start", "end", "label")]
    if not isinstance(given, tuple | list | np.ndarray) or len(given) < 3:
        return None
    start, end, label = given[:3]
    if not all(isinstance(each, Integral) and not isinstance(each, bool) for each in (start, end)):
        return None
    if isinstance(label, Integral):
        return int(start), int(end), int(label)
    return (int(start), int(end), str(label)) if isinstance(label, str) else None


def mark_spans(spans: Iterable[Span], n_tokens: int, scheme: str) -> list[str]:
    """Give each token its label. The spans count tokens, and do not overlap."""
    labels, (only, first, inner, last) = ["O"] * n_tokens, list(PREFIXES[scheme])
    for start, end, kind in spans:
        prefixes = first + inner * (end - start - 2) + last if end - start > 1 else only
        suffix = f"-{kind}" if kind != "" else ""
        labels[start:end] = [prefix + suffix for prefix in prefixes]
    return labels


def find_spans(tags: Iterable[SpanTag], scheme: Scheme | None = None) -> Iterator[Span]:
    """Yield the spans that conlleval finds, and with a scheme only the well-formed ones."""
    start, last, well_begun = 0, OUTSIDE, True
    for token, tag in enumerate([*tags, OUTSIDE]):
        if tag is last is OUTSIDE:
            continue
        if not tag.continues(last):
            if last != OUTSIDE and well_begun and (not scheme or scheme.may_leave(last, tag)):
                yield start, token, last.kind
            start, well_begun = token, not scheme or scheme.may_enter(last, tag)
        last = tag
