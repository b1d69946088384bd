"""Reading examples that may be any objects."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.weights import sequence_weights
from crsklearn.features._checks import is_frame


def read_examples(examples: Any, name: str) -> list[Any]:
    if is_frame(examples):
        is_pandas = hasattr(examples, "iloc")
        return list(examples.to_dict("records") if is_pandas else examples.to_dicts())
    if isinstance(examples, str | bytes | Mapping | Set) or not isinstance(examples, Iterable):
        raise TypeError(
            f"{name} must be a list of examples, not a {type(examples).__name__}. "
            f"If it is a single example, pass [{name}]."
        )
    return list(examples)


def read_weights(sample_weight: Any, n_examples: int) -> NDArray[np.float64]:
    weights = sequence_weights(sample_weight, n_examples)
    if not weights.any():
        raise ValueError("There must be at least one example, with a sample_weight above zero.")
    return weights


def only(items: list[Any], examples: NDArray[np.int64]) -> list[Any]:
    """Return `items` with None in place of all but `examples`."""
    kept: list[Any] = [None] * len(items)
    for example in examples.tolist():
        kept[example] = items[example]
    return kept
