"""Spans as (start, end, label), and the labels that mark them token by token."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from crsklearn._input.ragged import describe_value, is_sequence, to_list
from crsklearn._input.schemes import OUTSIDE, Scheme, SpanTag

Span = tuple[int, int, Any]

#: The prefixes of a span of one token, and of the first, inner and last tokens of a longer one.
PREFIXES = {"IOB2": "BBII", "IOE2": "EIIE", "IOBES": "SBIE", "BILOU": "UBIL"}


def read_texts(X: Any, name: str = "X") -> list[str]:
    if not is_sequence(X):
        hint = f"For one text, pass [{name}]" if isinstance(X, str) else "Of a table, pass a column"
        raise TypeError(f"{name} must be a list of texts, not {type(X).__name__}. {hint}.")
    texts = to_list(X)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"Text {index} of {name} is {describe_value(text)}, not a str.")
    return texts


def read_span_lists(y: Any, name: str, texts: Sequence[str] | None = None) -> list[list[Span]]:
    """Read each text's spans as plain tuples, sorted and distinct."""
    if not is_sequence(y):
        raise TypeError(f"{name} must have a list of spans for each text, not {type(y).__name__}.")
    lists = list(y)
    if texts is not None and len(texts) != len(lists):
        raise ValueError(f"There are {len(texts)} texts, but {name} has spans for {len(lists)}.")
    return [
        read_spans_of(
            spans, f"text {index} in {name}", None if texts is None else len(texts[index])
        )
        for index, spans in enumerate(lists)
    ]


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
    return sorted(found, key=lambda span: (*span[:2], str(span[2])))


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
