"""Reading a label for each token, and telling a model's labels from true ones."""

from collections.abc import Iterable
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.ragged import describe_value, is_missing, read_sequences

Label = str | int | None
_PLAIN_LABEL_TYPES = frozenset({str, int, type(None)})


class PseudoLabels(list[Any]):
    """An example's target as a model has predicted it. It must not be used to evaluate one."""


def are_pseudo(y: Any, n_examples: int) -> NDArray[np.bool_]:
    """Tell which examples must not judge a model. If no true ones are left, all may."""
    marks = np.array([type(each) is PseudoLabels for each in y] if type(y) is list else [], bool)
    return np.zeros(n_examples, bool) if marks.all() else marks


def read_labels(y: Iterable[Any], name: str = "y") -> list[list[Label]]:
    """Copy label sequences into lists of Python scalars."""
    sequences = read_sequences(y, name)
    odd = [
        i for i, each in enumerate(sequences) if not _PLAIN_LABEL_TYPES.issuperset(map(type, each))
    ]
    # Beside a NaN, NumPy and pandas make floats of integers.
    has_nan = any(isinstance(label, float) and isnan(label) for i in odd for label in sequences[i])
    for i in odd:
        sequences[i] = [
            _read_label(label, (name, i, t), has_nan) for t, label in enumerate(sequences[i])
        ]
    return sequences


def _read_label(label: object, place: tuple[str, int, int], has_nan: bool) -> Label:
    value = label.item() if isinstance(label, np.str_ | np.integer | np.bool_) else label
    if isinstance(value, str | int):
        return value
    if is_missing(value):
        return None
    if has_nan and isinstance(value, float) and value.is_integer():
        return int(value)
    name, sequence, token = place
    raise TypeError(
        f"The label of sequence {sequence}, token {token} in {name} is {describe_value(label)}. "
        "A label is a string or an integer, or None where it is not known."
    )
