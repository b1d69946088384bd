"""Precision, recall and F1 over labelled spans, strict or as conlleval counts them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from crsklearn._input.ragged import Label
from crsklearn._input.schemes import OUTSIDE, SCHEMES, Scheme, SpanTag, detect_scheme, parse_label
from crsklearn.metrics._labels import read_pair
from crsklearn.metrics._reports import Tally, total, write_report
from crsklearn.metrics._scorers import TAGGING, documented_scorer


def span_precision(
    y_true: Iterable[Any], y_pred: Iterable[Any], *, strict: bool | str = False
) -> float:
    """Return the share of predicted spans that are right, or 0 if none is predicted.

    Parameters
    ----------
    y_true, y_pred : iterable of label sequences
        The true and the predicted labels, as in `span_f1`.
    strict : bool or str, default=False
        Whether only well-formed spans count, or in which scheme, as in `span_f1`.

    Returns
    -------
    float
        A fraction from 0 to 1.

    Examples
    --------
    >>> from crsklearn.metrics import span_precision
    >>> span_precision([["B-PER", "I-PER", "O"]], [["B-PER", "I-PER", "B-LOC"]])
    0.5
    """
    return total(_tally_by_kind(y_true, y_pred, strict)).precision


def span_recall(
    y_true: Iterable[Any], y_pred: Iterable[Any], *, strict: bool | str = False
) -> float:
    """Return the share of true spans that are predicted, or 0 if there is none.

    Parameters
    ----------
    y_true, y_pred : iterable of label sequences
        The true and the predicted labels, as in `span_f1`.
    strict : bool or str, default=False
        Whether only well-formed spans count, or in which scheme, as in `span_f1`.

    Returns
    -------
    float
        A fraction from 0 to 1.

    Examples
    --------
    >>> from crsklearn.metrics import span_recall
    >>> span_recall([["B-PER", "I-PER", "B-LOC"]], [["B-PER", "I-PER", "O"]])
    0.5
    """
    return total(_tally_by_kind(y_true, y_pred, strict)).recall


def span_f1(y_true: Iterable[Any], y_pred: Iterable[Any], *, strict: bool | str = False) -> float:
    """Return the harmonic mean of span precision and recall, over all kinds of span together.

    A predicted span is right if a true one has the same start, end and kind.

    Parameters
    ----------
    y_true : iterable of label sequences
        The true labels, in the IOB1, IOB2, IOE, IOBES or BILOU scheme. A token whose label is
        None is not scored: it counts as ``O`` on both sides.
    y_pred : iterable of label sequences
        The predicted labels, of the same lengths.
    strict : bool or {"IOB1", "IOB2", "IOE1", "IOE2", "IOBES", "BILOU"}, default=False
        If False, as in conlleval, a label that cannot continue the span before it starts one,
        as ``I-PER`` does after ``O``. Otherwise a span is dropped, on either side, unless it is
        well-formed in the named scheme. True means the scheme that `y_true` follows.

    Returns
    -------
    float
        A fraction from 0 to 1. It is 0 if neither side has a span.

    Raises
    ------
    ValueError
        If a label belongs to none of the schemes, or not to the one that is named.

    Examples
    --------
    >>> from crsklearn.metrics import span_f1
    >>> span_f1([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]])
    0.5
    >>> truth, guess = [["O", "B-LOC"]], [["O", "I-LOC"]]
    >>> span_f1(truth, guess), span_f1(truth, guess, strict=True)
    (1.0, 0.0)
    """
    return total(_tally_by_kind(y_true, y_pred, strict)).f1


def span_report(y_true: Iterable[Any], y_pred: Iterable[Any], *, strict: bool | str = False) -> str:
    """Return a table of precision, recall and F1 for each kind of span, and for all together.

    Parameters
    ----------
    y_true, y_pred : iterable of label sequences
        The true and the predicted labels, as in `span_f1`.
    strict : bool or str, default=False
        Whether only well-formed spans count, or in which scheme, as in `span_f1`.

    Returns
    -------
    str
        The table. Its support column counts the true spans.

    Examples
    --------
    >>> from crsklearn.metrics import span_report
    >>> print(span_report([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]]))
    kind       precision  recall      f1  support
    LOC           1.0000  1.0000  1.0000        1
    PER           0.0000  0.0000  0.0000        1
    all spans     0.5000  0.5000  0.5000        2
    """
    tallies = _tally_by_kind(y_true, y_pred, strict)
    rows = [(kind or "(no kind)", tally) for kind, tally in tallies.items()]
    return write_report("kind", [*rows, ("all spans", total(tallies))])


class _Span(NamedTuple):
    sequence: int
    start: int
    stop: int
    kind: str


def _tally_by_kind(
    y_true: Iterable[Any], y_pred: Iterable[Any], strict: bool | str
) -> dict[str, Tally]:
    truth, guesses = read_pair(y_true, y_pred)
    scheme = _named_scheme(strict)
    tags = _read_marks(truth, "y_true", scheme) | _read_marks(guesses, "y_pred", scheme)
    if strict and scheme is None:
        scheme = _scheme_of(truth, tags)
    scored_guesses = [
        [None if true is None else guess for true, guess in zip(*pair, strict=True)]
        for pair in zip(truth, guesses, strict=True)
    ]
    true_spans = set(_find_spans(truth, tags, scheme))
    predicted_spans = set(_find_spans(scored_guesses, tags, scheme))
    true, predicted, right = (
        Counter(span.kind for span in spans)
        for spans in (true_spans, predicted_spans, true_spans & predicted_spans)
    )
    kinds = sorted(true | predicted)
    return {kind: Tally(true[kind], predicted[kind], right[kind]) for kind in kinds}


def _named_scheme(strict: bool | str) -> Scheme | None:
    if isinstance(strict, bool | np.bool_):
        return None
    if not (isinstance(strict, str) and strict.upper() in SCHEMES):
        names = ", ".join(map(repr, sorted(SCHEMES)))
        raise ValueError(f"strict must be True, False or one of {names}. Got {strict!r}.")
    return SCHEMES[strict.upper()]


def _read_marks(
    sequences: Sequence[list[Label]], name: str, scheme: Scheme | None
) -> dict[Label, SpanTag]:
    """Return the tag of each label that occurs."""
    tags: dict[Label, SpanTag] = {None: OUTSIDE, "O": OUTSIDE}
    for label in dict.fromkeys(chain.from_iterable(sequences)):
        tag = tags.get(label) or parse_label(label)
        if tag and (scheme is None or scheme.has(tag)):
            tags[label] = tag
            continue
        i = next(i for i, labels in enumerate(sequences) if label in labels)
        place = f"The label {label!r} of sequence {i}, token {sequences[i].index(label)} in {name}"
        if tag:
            raise ValueError(f"{place} is not in the scheme that strict= names.")
        raise ValueError(
            f"{place} tags no span. Span scores need labels such as 'B-PER', 'I-PER' and 'O' "
            "(IOB, IOE, IOBES or BILOU). For other labels, use token_accuracy."
        )
    return tags


def _scheme_of(truth: Sequence[list[Label]], tags: dict[Label, SpanTag]) -> Scheme:
    neighbours = Counter(
        (tags[first], tags[second])
        for labels in truth
        for first, second in pairwise(["O", *labels, "O"])
        if first is not None and second is not None
    )
    scheme = detect_scheme(tags.values(), neighbours)
    if scheme is None:
        raise ValueError(
            "strict=True found no scheme that y_true follows and that has all the labels of "
            "y_pred. Name the scheme, as in strict='IOB2'."
        )
    return scheme


def _find_spans(
    sequences: Sequence[list[Label]], tags: dict[Label, SpanTag], scheme: Scheme | None
) -> Iterator[_Span]:
    """Yield the spans that conlleval finds, and with a scheme only the well-formed ones."""
    for i, labels in enumerate(sequences):
        start, last, well_begun = 0, OUTSIDE, True
        for t, tag in enumerate([*map(tags.__getitem__, labels), OUTSIDE]):
            if not tag.continues(last):
                if last != OUTSIDE and well_begun and (not scheme or scheme.may_leave(last, tag)):
                    yield _Span(i, start, t, last.kind)
                start, well_begun = t, not scheme or scheme.may_enter(last, tag)
            last = tag


span_precision_scorer = documented_scorer(span_precision, TAGGING)
span_recall_scorer = documented_scorer(span_recall, TAGGING)
span_f1_scorer = documented_scorer(span_f1, TAGGING)
