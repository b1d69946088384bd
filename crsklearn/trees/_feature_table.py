"""Numbering feature values, such as a word or a tag, and the features that combine them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.keys import KeyTable
from crsklearn.features._buffers import Names
from crsklearn.features._vocabulary import Vocabulary

#: In a template, these lead from a leaf to itself and to the texts before and after it.
STEPS = ("", "<", ">", "<<", ">>")


def compile_templates(templates: Sequence[str], columns: Sequence[str]) -> NDArray[np.int32]:
    """Number the up to three parts of each template, as `combine` takes them."""
    table = np.full((len(templates), 3, 2), -1, np.int32)
    for row, template in zip(table, templates, strict=True):
        for part, (step, column) in enumerate(re.findall(r"([<>]*)(\S+)", template)):
            row[part] = STEPS.index(step), columns.index(column)
    return table


@dataclass(frozen=True)
class FeatureTable:
    """The features that a model knows. A feature's key is its template and up to three values."""

    features: KeyTable = field(default_factory=KeyTable)
    values: Vocabulary = field(default_factory=Vocabulary)
    #: Once values have been dropped, the number that each of the others had, and then -1.
    value_numbers: NDArray[np.int32] | None = None

    def number_values(self, values: list[str] | Names, *, grow: bool) -> NDArray[np.int32]:
        numbers = self.values.ids(values, grow=grow)
        return numbers if self.value_numbers is None else self.value_numbers[numbers]

    def value(self, number: int) -> str:
        if self.value_numbers is not None:
            number = int(self.value_numbers[:-1].searchsorted(number))
        return self.values[number]

    def select(self, keep: NDArray[np.bool_], keys: Sequence[NDArray[np.uint32]] = ()) -> Self:
        """Return a table with only the features in `keep`, which can no longer grow.

        It knows the values that those features or the task's own `keys` may name. They keep their
        numbers, since only the task can tell which parts of its keys are values.
        """
        features = self.features.to_array()[keep]
        numbers = np.arange(len(self.values), dtype=np.int32)
        if self.value_numbers is not None:
            numbers = self.value_numbers[:-1]
        kept = np.flatnonzero(np.isin(numbers, np.concatenate([features, *keys])[:, 1:]))
        values = Vocabulary()
        values.adopt(self.values, kept.astype(np.int64))
        return type(self)(KeyTable(features), values, np.append(numbers[kept], np.int32(-1)))

    def check_stored(self) -> None:
        numbers, expected = self.value_numbers, (np.dtype(np.int32), (len(self.values) + 1,))
        if numbers is not None and (numbers.dtype, numbers.shape) != expected:
            raise ValueError("the feature values do not match their numbers")
