"""Precision, recall and F1 over labelled spans, strict or as conlleval counts them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, pairwise
from statistics import fmean
from types import EllipsisType
from typing import Any

import numpy as np

from crsklearn._estimator.docstrings import docs_from
from crsklearn._input.labels import Label
from crsklearn._input.ragged import is_missing, is_sequence
from crsklearn._input.schemes import OUTSIDE, SCHEMES, Scheme, SpanTag, detect_scheme, parse_label
from crsklearn._input.spans import Span, find_spans, judged, read_span_lists, read_targets
from crsklearn.metrics._labels import read_pair
from crsklearn.metrics._reports import Tally, report_as_dict, total, write_report
from crsklearn.metrics._scorers import TAGGING, documented_scorer


def span_f1(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    strict: bool | str = False,
    average: str | None = "micro",
) -> Any:
    """Return the harmonic mean of span precision and recall.

    A predicted span is right if a true one has the same start, end and kind.

    Parameters
    ----------
    y_true : iterable of label sequences, or of lists of spans
        The true labels, in the IOB1, IOB2, IOE, IOBES or BILOU scheme. A token whose label is
        None is not scored: it counts as ``O`` on both sides. Or each text's spans, as
        ``(start, end, label)``, which may be nested. A text with None is not scored. If its spans
        end in ``...``, only the predicted ones that overlap them are.
    y_pred : iterable of label sequences, or of lists of spans
        The predicted labels, of the same lengths, or the predicted spans.
    strict : bool or {"IOB1", "IOB2", "IOE1", "IOE2", "IOBES", "BILOU"}, default=False
        If False, as in conlleval, a label that cannot continue the span before it starts one,
        as ``I-PER`` does after ``O``. Otherwise a span is dropped, on either side, unless it is
        well-formed in the named scheme. True means the scheme that `y_true` follows.
    average : {"micro", "macro", "weighted"} or None, default="micro"
        "micro" counts all spans together. "macro" is the mean over the kinds on either side, and
        "weighted" weighs them by their true spans. None gives each kind's own score.

    Returns
    -------
    float or dict
        A fraction from 0 to 1, or one for each kind. It is 0 if neither side has a span.

    Raises
    ------
    ValueError
        If a label belongs to none of the schemes, or not to the one that is named.

    Notes
    -----
    The kind is optional, so ``B I O`` holds one span. ``B_PER`` is read as ``B-PER``, and the ``M``
    of BMES as ``I``. IOBES and BILOU are one scheme in different letters. A None in `y_true` splits
    a span that runs across it.

    In IOB2, IOE2, IOBES and BILOU, strict scores equal those of seqeval's strict mode. In IOB1 and
    IOE1 they can differ: here a span is dropped whole if its ``B`` or ``E`` does not stand between
    two spans of one kind, and any other is kept.

    Examples
    --------
    >>> from crsklearn.metrics import span_f1
    >>> span_f1([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]])
    0.5
    >>> truth, guess = [["O", "B-LOC"]], [["O", "I-LOC"]]
    >>> span_f1(truth, guess), span_f1(truth, guess, strict=True)
    (1.0, 0.0)
    >>> span_f1([[(0, 3, "PER"), (8, 12, "LOC")]], [[(0, 3, "PER")]], average=None)
    {'LOC': 0.0, 'PER': 1.0}
    """
    return _average(_tally_by_kind(y_true, y_pred, strict), "f1", average)


@docs_from(span_f1)
def span_precision(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    strict: bool | str = False,
    average: str | None = "micro",
) -> Any:
    """Return the share of predicted spans that are right, or 0 if none is predicted.

    Examples
    --------
    >>> from crsklearn.metrics import span_precision
    >>> span_precision([["B-PER", "I-PER", "O"]], [["B-PER", "I-PER", "B-LOC"]])
    0.5
    """
    return _average(_tally_by_kind(y_true, y_pred, strict), "precision", average)


@docs_from(span_f1)
def span_recall(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    strict: bool | str = False,
    average: str | None = "micro",
) -> Any:
    """Return the share of true spans that are predicted, or 0 if there is none.

    Examples
    --------
    >>> from crsklearn.metrics import span_recall
    >>> span_recall([["B-PER", "I-PER", "B-LOC"]], [["B-PER", "I-PER", "O"]])
    0.5
    """
    return _average(_tally_by_kind(y_true, y_pred, strict), "recall", average)


@docs_from(span_f1)
def span_report(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    strict: bool | str = False,
    output_dict: bool = False,
) -> str | dict[str, dict[str, float]]:
    """Return a table of precision, recall and F1 for each kind of span, and for all together.

    Parameters
    ----------
    output_dict : bool, default=False
        Whether to return the figures instead of a table.

    Returns
    -------
    str or dict
        The table, whose support column counts the true spans. Or, under the name of each row and
        under "macro avg", a dict of "precision", "recall", "f1-score" and "support".

    Examples
    --------
    >>> from crsklearn.metrics import span_report
    >>> print(span_report([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "O", "O", "B-LOC"]]))
    kind       precision  recall      f1  support
    LOC           1.0000  1.0000  1.0000        1
    PER           0.0000  0.0000  0.0000        1
    all spans     0.5000  0.5000  0.5000        2
    """
    return report_by_kind(_tally_by_kind(y_true, y_pred, strict), "all spans", output_dict)


def report_by_kind(
    tallies: dict[Any, Tally], last_row: str, output_dict: bool
) -> str | dict[str, dict[str, float]]:
    rows = [(str(kind) or "(no kind)", tally) for kind, tally in tallies.items()]
    rows.append((last_row, total(tallies)))
    if not output_dict:
        return write_report("kind", rows)
    scores = {"precision": "precision", "recall": "recall", "f1-score": "f1"}
    macro = {key: _average(tallies, score, "macro") for key, score in scores.items()}
    return report_as_dict(rows) | {"macro avg": macro | {"support": rows[-1][1].true}}


def _average(tallies: dict[Any, Tally], score: str, average: str | None) -> Any:
    if average == "micro":
        return getattr(total(tallies), score)
    scores = {kind: getattr(tally, score) for kind, tally in tallies.items()}
    if average is None:
        return scores
    if average not in ("macro", "weighted"):
        raise ValueError(f"average must be 'micro', 'macro', 'weighted' or None. Got {average!r}.")
    weights = [tally.true if average == "weighted" else 1 for tally in tallies.values()]
    return fmean(scores.values(), weights) if any(weights) else 0.0


def _tally_by_kind(y_true: Any, y_pred: Any, strict: bool | str) -> dict[Any, Tally]:
    y_true = list(y_true) if is_sequence(y_true) else y_true
    y_pred = list(y_pred) if is_sequence(y_pred) else y_pred
    _named_scheme(strict)  # which refuses any other value
    if _has_spans(y_pred) or _has_spans(y_true):
        targets, found = read_targets(y_true, "y_true"), read_span_lists(y_pred, "y_pred")
        if len(targets) != len(found):
            raise ValueError(f"y_true has {len(targets)} texts, but y_pred has {len(found)}.")
        truth, guesses = [each or [] for each in targets], list(map(judged, found, targets))
    else:
        truth, guesses = _spans_of_labels(y_true, y_pred, strict)
    return count_by_kind(truth, guesses, [1] * len(truth))


def count_by_kind(
    truth: Iterable[Iterable[Any]], guesses: Iterable[Iterable[Any]], weights: Iterable[Any]
) -> dict[Any, Tally]:
    """Each text has a weight, and items that end in their kind."""
    true, predicted, right = counts = [Counter[Any]() for _ in range(3)]
    for own, found, weight in zip(map(set, truth), map(set, guesses), weights, strict=True):
        for count, items in zip(counts, (own, found, own & found), strict=True):
            for item in items:
                count[item[-1]] += weight
    kinds = sorted(true | predicted, key=lambda kind: (isinstance(kind, str), kind))
    return {kind: Tally(true[kind], predicted[kind], right[kind]) for kind in kinds}


def _has_spans(y: Any) -> bool:
    """Tell lists of spans from lists of labels, by the first item that either has."""
    for target in y if is_sequence(y) else ():
        if target is ... or is_missing(target):
            return True
        for item in target if isinstance(target, Collection) else ():
            return isinstance(item, tuple | list | Mapping | np.ndarray | EllipsisType)
    return False


def _spans_of_labels(y_true: Any, y_pred: Any, strict: bool | str) -> list[list[list[Span]]]:
    truth, guesses = read_pair(y_true, y_pred)
    scheme = _named_scheme(strict)
    tags = _read_marks(truth, "y_true", scheme) | _read_marks(guesses, "y_pred", scheme)
    if strict and scheme is None:
        scheme = _scheme_of(truth, tags)
    scored_guesses = [
        [None if true is None else guess for true, guess in zip(*pair, strict=True)]
        for pair in zip(truth, guesses, strict=True)
    ]
    return [
        [list(find_spans(map(tags.__getitem__, labels), scheme)) for labels in side]
        for side in (truth, scored_guesses)
    ]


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


span_precision_scorer = documented_scorer(span_precision, TAGGING)
span_recall_scorer = documented_scorer(span_recall, TAGGING)
span_f1_scorer = documented_scorer(span_f1, TAGGING)
