"""Precision, recall and F1 over labelled spans, counted as conlleval counts them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from sklearn.metrics import make_scorer

from crsklearn._ragged import Label
from crsklearn.metrics._labels import read_pair

# One rule reads IOB1, IOB2, IOE, IOBES and BILOU: a token extends the span before it if both
# have the same kind, the earlier prefix leaves the span open and the later one continues it.
_SPAN_LABEL = re.compile(r"O|[BIESLU](-.+)?", re.DOTALL)
_LEAVES_OPEN = frozenset("BI")
_CONTINUES = frozenset("IEL")


def span_precision(y_true: Iterable[Any], y_pred: Iterable[Any]) -> float:
    """Return the share of predicted spans that are right, or 0 if none is predicted.

    Parameters
    ----------
    y_true, y_pred : iterable of label sequences
        The true and the predicted labels, as in `span_f1`.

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
    return _total(_tally_by_kind(y_true, y_pred)).precision


def span_recall(y_true: Iterable[Any], y_pred: Iterable[Any]) -> float:
    """Return the share of true spans that are predicted, or 0 if there is none.

    Parameters
    ----------
    y_true, y_pred : iterable of label sequences
        The true and the predicted labels, as in `span_f1`.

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
    return _total(_tally_by_kind(y_true, y_pred)).recall


def span_f1(y_true: Iterable[Any], y_pred: Iterable[Any]) -> float:
    """Return the harmonic mean of span precision and recall, over all kinds of span together.

    A predicted span is right if a true one has the same start, end and kind. As in conlleval,
    a label that cannot continue the span before it, such as ``I-PER`` after ``O``, starts one.

    Parameters
    ----------
    y_true : iterable of label sequences
        The true labels, in the IOB1, IOB2, IOE, IOBES or BILOU scheme. A token whose label is
        None is not scored: it counts as ``O`` on both sides.
    y_pred : iterable of label sequences
        The predicted labels, of the same lengths.

    Returns
    -------
    float
        A fraction from 0 to 1. It is 0 if neither side has a span.

    Raises
    ------
    ValueError
        If a label belongs to none of the schemes.

    Examples
    --------
    >>> from crsklearn.metrics import span_f1
    >>> span_f1([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]])
    0.5
    """
    return _total(_tally_by_kind(y_true, y_pred)).f1


def span_report(y_true: Iterable[Any], y_pred: Iterable[Any]) -> str:
    """Return a table of precision, recall and F1 for each kind of span, and for all together.

    Parameters
    ----------
    y_true, y_pred : iterable of label sequences
        The true and the predicted labels, as in `span_f1`.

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
    tallies = _tally_by_kind(y_true, y_pred)
    rows = [(kind or "(no kind)", tally) for kind, tally in tallies.items()]
    rows.append(("all spans", _total(tallies)))
    width = max(len(name) for name, _ in rows)
    header = f"{'kind':{width}}  precision  recall      f1  support"
    lines = [
        f"{name:{width}}  {row.precision:9.4f}  {row.recall:.4f}  {row.f1:.4f}  {row.true:7}"
        for name, row in rows
    ]
    return "\n".join([header, *lines])


class _Span(NamedTuple):
    sequence: int
    start: int
    stop: int
    kind: str


@dataclass(frozen=True)
class _Tally:
    """How many spans are true, how many are predicted, and how many are both."""

    true: int
    predicted: int
    right: int

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.true + self.predicted, 1)


def _total(tallies: dict[str, _Tally]) -> _Tally:
    return _Tally(
        true=sum(tally.true for tally in tallies.values()),
        predicted=sum(tally.predicted for tally in tallies.values()),
        right=sum(tally.right for tally in tallies.values()),
    )


def _tally_by_kind(y_true: Iterable[Any], y_pred: Iterable[Any]) -> dict[str, _Tally]:
    truth, guesses = read_pair(y_true, y_pred)
    _check_scheme(truth, "y_true")
    _check_scheme(guesses, "y_pred")
    scored_guesses = [
        [None if true is None else guess for true, guess in zip(*pair, strict=True)]
        for pair in zip(truth, guesses, strict=True)
    ]
    true_spans, predicted_spans = set(_find_spans(truth)), set(_find_spans(scored_guesses))
    true, predicted, right = (
        Counter(span.kind for span in spans)
        for spans in (true_spans, predicted_spans, true_spans & predicted_spans)
    )
    kinds = sorted(true | predicted)
    return {kind: _Tally(true[kind], predicted[kind], right[kind]) for kind in kinds}


def _check_scheme(sequences: Sequence[list[Label]], name: str) -> None:
    for label in dict.fromkeys(chain.from_iterable(sequences)):
        if label is None or (isinstance(label, str) and _SPAN_LABEL.fullmatch(label)):
            continue
        i = next(i for i, labels in enumerate(sequences) if label in labels)
        raise ValueError(
            f"The label {label!r} of sequence {i}, token {sequences[i].index(label)} in {name} "
            "marks no span. Span scores need labels such as 'B-PER', 'I-PER' and 'O' (IOB, IOE, "
            "IOBES or BILOU). For other labels, use token_accuracy."
        )


def _find_spans(sequences: Sequence[list[Label]]) -> Iterator[_Span]:
    for i, labels in enumerate(sequences):
        start, last_prefix, last_kind = 0, "O", ""
        for t, label in enumerate([*labels, "O"]):
            prefix, _, kind = (label if isinstance(label, str) else "O").partition("-")
            if not (last_prefix in _LEAVES_OPEN and prefix in _CONTINUES and kind == last_kind):
                if last_prefix != "O":
                    yield _Span(i, start, t, last_kind)
                start = t
            last_prefix, last_kind = prefix, kind


span_precision_scorer = make_scorer(span_precision)
span_recall_scorer = make_scorer(span_recall)
span_f1_scorer = make_scorer(span_f1)
