"""Precision, recall and F1 over relations between spans."""

from collections.abc import Iterable
from typing import Any

from crsklearn._estimator.docstrings import docs_from
from crsklearn._input.relations import Link, Related, read_related
from crsklearn._input.spans import judged
from crsklearn._input.weights import sequence_weights
from crsklearn.metrics._reports import Tally, total
from crsklearn.metrics._scorers import RELATING, documented_scorer
from crsklearn.metrics._spans import count_by_kind, report_by_kind


def relation_f1(
    y_true: Iterable[Any], y_pred: Iterable[Any], *, sample_weight: Any = None
) -> float:
    """Return the F1 over relations. One is right if its label, direction and both spans are.

    Parameters
    ----------
    y_true : iterable of dict
        For each text, ``{"spans": [(start, end, label), ...], "relations": [(head, tail, label),
        ...]}``, where head and tail index the spans. A text with None is not scored. If its spans
        end in ``...``, only the relations whose ends both overlap them are.
    y_pred : iterable of dict
        The predicted spans and relations.
    sample_weight : iterable of float, default=None
        A weight for each text, which all its relations get.

    Returns
    -------
    float
        A fraction from 0 to 1, over all labels together. It is 0 if neither side has a relation.

    Examples
    --------
    >>> from crsklearn.metrics import relation_f1
    >>> spans = [(0, 3, "PER"), (9, 13, "ORG")]
    >>> truth = [{"spans": spans, "relations": [(0, 1, "runs"), (0, 1, "owns")]}]
    >>> relation_f1(truth, [{"spans": spans, "relations": [(0, 1, "runs"), (1, 0, "owns")]}])
    0.5
    """
    return total(_tally_by_label(y_true, y_pred, sample_weight)).f1


@docs_from(relation_f1)
def relation_report(
    y_true: Iterable[Any], y_pred: Iterable[Any], *, output_dict: bool = False
) -> str | dict[str, dict[str, float]]:
    """Return a table of precision, recall and F1 for each label of relations, and for all together.

    Parameters
    ----------
    output_dict : bool, default=False
        Whether to return the figures instead of a table.

    Returns
    -------
    str or dict
        As from `span_report`. The support counts the true relations.

    Examples
    --------
    >>> from crsklearn.metrics import relation_report
    >>> y = [{"spans": [(0, 3, "PER"), (9, 13, "ORG")], "relations": [(0, 1, "runs")]}]
    >>> print(relation_report(y, y))
    kind           precision  recall      f1  support
    runs              1.0000  1.0000  1.0000        1
    all relations     1.0000  1.0000  1.0000        1
    """
    return report_by_kind(_tally_by_label(y_true, y_pred, None), "all relations", output_dict)


def _tally_by_label(y_true: Any, y_pred: Any, sample_weight: Any) -> dict[Any, Tally]:
    truth, found = read_related(y_true, "y_true"), read_related(y_pred, "y_pred")
    if len(truth) != len(found):
        raise ValueError(f"y_true has {len(truth)} texts, but y_pred has {len(found)}.")
    weights = [1] * len(truth)
    if sample_weight is not None:
        given = sequence_weights(sample_weight, len(truth)) * [own is not None for own in truth]
        if not given.any():
            raise ValueError("Every labelled text has weight zero, so there is nothing to score.")
        weights = (given / given.max()).tolist()  # so that their sum stays finite
    guesses = []
    for index, (true, guess) in enumerate(zip(truth, found, strict=True)):
        if guess is None and true is not None:
            raise ValueError(f"Text {index} in y_pred is None, but y_true has a target for it.")
        known = set(judged(guess.spans, true.spans) if guess and true else ())
        guesses.append([link for link in _links(guess) if known.issuperset(link[:2])])
    return count_by_kind(map(_links, truth), guesses, weights)


def _links(target: Related | None) -> list[Link]:
    spans, relations = target or ([], [])
    return [(spans[head], spans[tail], label) for head, tail, label in relations]


relation_f1_scorer = documented_scorer(relation_f1, RELATING)
