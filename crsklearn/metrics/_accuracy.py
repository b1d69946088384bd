"""The share of tokens, or of whole sequences, that are labelled correctly."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._estimator.docstrings import docs_from
from crsklearn._input.weights import sequence_weights, token_weights
from crsklearn.metrics._labels import read_pair
from crsklearn.metrics._scorers import TAGGING, documented_scorer


def token_accuracy(
    y_true: Iterable[Any], y_pred: Iterable[Any], *, sample_weight: Any = None
) -> float:
    """Return the share of tokens whose label is right.

    Parameters
    ----------
    y_true : iterable of label sequences
        The true labels. A token whose label is None is not scored.
    y_pred : iterable of label sequences
        The predicted labels, of the same lengths.
    sample_weight : iterable, default=None
        For each sequence, a weight that all its tokens get, or a sequence of weights.

    Returns
    -------
    float
        A fraction from 0 to 1.

    Examples
    --------
    >>> from crsklearn.metrics import token_accuracy
    >>> token_accuracy([["a", "b", "c"], ["a", None]], [["a", "b", "b"], ["a", "c"]])
    0.75
    """
    truth, predicted = read_pair(y_true, y_pred)
    weights = token_weights(sample_weight, [len(labels) for labels in truth])
    pairs = zip(chain.from_iterable(truth), chain.from_iterable(predicted), strict=True)
    right = [true == guess for true, guess in pairs]
    known = [label is not None for label in chain.from_iterable(truth)]
    return weighted_share(right, weights * known)


@docs_from(token_accuracy)
def sequence_accuracy(
    y_true: Iterable[Any], y_pred: Iterable[Any], *, sample_weight: Any = None
) -> float:
    """Return the share of sequences in which every label is right.

    Parameters
    ----------
    y_true : iterable of label sequences
        The true labels. A token whose label is None is not scored, and neither is a sequence
        without a labelled token.
    sample_weight : iterable of float, default=None
        A weight for each sequence.

    Examples
    --------
    >>> from crsklearn.metrics import sequence_accuracy
    >>> sequence_accuracy([["a", "b", "c"], ["a", None]], [["a", "b", "b"], ["a", "c"]])
    0.5
    """
    truth, predicted = read_pair(y_true, y_pred)
    weights = sequence_weights(sample_weight, len(truth))
    right = [
        all(true is None or true == guess for true, guess in zip(labels, guesses, strict=True))
        for labels, guesses in zip(truth, predicted, strict=True)
    ]
    known = [any(label is not None for label in labels) for labels in truth]
    return weighted_share(right, weights * known)


def weighted_share(right: list[bool], weights: NDArray[np.float64]) -> float:
    if not weights.any():
        raise ValueError("Every labelled token has weight zero, so there is nothing to score.")
    # Scaled, so that the sum of huge weights stays finite.
    return float(np.average(right, weights=weights / weights.max()))


token_accuracy_scorer = documented_scorer(token_accuracy, TAGGING)
sequence_accuracy_scorer = documented_scorer(sequence_accuracy, TAGGING)
