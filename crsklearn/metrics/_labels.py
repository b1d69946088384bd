"""The input of every sequence metric: true and predicted labels, token for token."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from crsklearn._input.labels import Label, read_labels
from crsklearn._input.ragged import check_lengths


def read_pair(
    y_true: Iterable[Any], y_pred: Iterable[Any]
) -> tuple[list[list[Label]], list[list[Label]]]:
    """Read both sides, and check that they line up and that there is something to score."""
    truth, predicted = read_labels(y_true, "y_true"), read_labels(y_pred, "y_pred")
    check_lengths([len(labels) for labels in truth], predicted, names=("y_true", "y_pred"))
    if all(label is None for label in chain.from_iterable(truth)):
        raise ValueError("y_true has no labelled token, so there is nothing to score.")
    return truth, predicted
