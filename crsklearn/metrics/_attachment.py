"""Attachment scores: the share of words whose arc in a dependency tree is right."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

from crsklearn._estimator.docstrings import docs_from
from crsklearn._input.arcs import read_arcs
from crsklearn._input.ragged import check_lengths
from crsklearn._input.weights import token_weights
from crsklearn.metrics._accuracy import weighted_share
from crsklearn.metrics._scorers import PARSING, documented_scorer


def uas(y_true: Iterable[Any], y_pred: Iterable[Any], *, sample_weight: Any = None) -> float:
    """Return the unlabelled attachment score: the share of words whose head is right.

    Punctuation counts like any other word.

    Parameters
    ----------
    y_true : iterable of sequences of (int, str)
        Each word's head and relation. Words count from 1, and the root is 0. A word with None
        in place of the pair is not scored.
    y_pred : iterable of sequences of (int, str)
        The predicted pairs, of the same lengths.
    sample_weight : iterable, default=None
        For each sentence, a weight that all its words get, or a sequence of weights.

    Returns
    -------
    float
        A fraction from 0 to 1.

    Examples
    --------
    >>> from crsklearn.metrics import uas
    >>> uas([[(2, "nsubj"), (0, "root")]], [[(2, "obj"), (0, "root")]])
    1.0
    """
    return _attachment(y_true, y_pred, sample_weight, lambda relation: "")


@docs_from(uas)
def las(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    subtypes: bool = False,
    sample_weight: Any = None,
) -> float:
    """Return the labelled attachment score: the share of words whose head and relation are right.

    As in the CoNLL 2018 shared task, punctuation counts like any other word, and a relation is
    compared up to its first colon.

    Parameters
    ----------
    subtypes : bool, default=False
        Whether to compare whole relations, so that ``nsubj:pass`` differs from ``nsubj``.

    Examples
    --------
    >>> from crsklearn.metrics import las
    >>> truth, guess = [[(2, "nsubj:pass"), (0, "root")]], [[(2, "nsubj"), (0, "root")]]
    >>> las(truth, guess), las(truth, guess, subtypes=True)
    (1.0, 0.5)
    """
    return _attachment(y_true, y_pred, sample_weight, str if subtypes else _main_type)


def _main_type(relation: str) -> str:
    return relation.partition(":")[0]


def _attachment(
    y_true: Iterable[Any], y_pred: Iterable[Any], sample_weight: Any, compared: Callable[[str], str]
) -> float:
    trees, guesses = read_arcs(y_true, "y_true"), read_arcs(y_pred, "y_pred")
    lengths = [len(arcs) for arcs in trees]
    check_lengths(lengths, guesses, names=("y_true", "y_pred"))
    truth, predicted = (
        [arc and (arc[0], compared(arc[1])) for arc in chain.from_iterable(side)]
        for side in (trees, guesses)
    )
    known = [arc is not None for arc in truth]
    if not any(known):
        raise ValueError("y_true has no word with a head, so there is nothing to score.")
    right = [true == guess for true, guess in zip(truth, predicted, strict=True)]
    return weighted_share(right, token_weights(sample_weight, lengths) * known)


uas_scorer = documented_scorer(uas, PARSING)
las_scorer = documented_scorer(las, PARSING)
