"""Numbering feature values, such as a word or a tag, and the features that combine them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.keys import KeyTable
from crsklearn._engine.model.weights import order_keys
from crsklearn.features._buffers import Names
from crsklearn.features._numbering import inverse, rarity, sort_names
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.trees._combine import FIRST_BAG, NOTHING, UNSEEN

Numbers = NDArray[np.int32]

#: In a template, these lead from a leaf to itself and to the texts before and after it.
STEPS = ("", "<", ">", "<<", ">>")


def compile_templates(templates: Sequence[str], columns: Sequence[str]) -> NDArray[np.int32]:
    """Number the up to three parts of each template, as `combine` takes them."""
    table = np.full((len(templates), 3, 2), -1, np.int32)
    for row, template in zip(table, templates, strict=True):
        for part, (step, column) in enumerate(re.findall(r"([<>]*)(\S+)", template)):
            row[part] = STEPS.index(step), columns.index(column)
    return table


def value_parts(keys: Numbers) -> NDArray[np.bool_]:
    """Flag the parts of features' keys that are values. A bag has only one."""
    is_value = keys >= 0
    is_value[:, 0] = is_value[keys[:, 0] >= FIRST_BAG, 2:] = False
    return is_value


@dataclass(frozen=True)
class FeatureTable:
    """The features that a model knows. A feature's key is its template and up to three values."""

    features: KeyTable = field(default_factory=KeyTable)
    values: Vocabulary = field(default_factory=Vocabulary)
    #: Once values have been dropped, the number that each of the others had, and then -1.
    value_numbers: NDArray[np.int32] | None = None
    #: The values that quote a text of just one example. A compact model does not keep them.
    private: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))

    def number_values(self, values: list[str] | Names, *, grow: bool) -> NDArray[np.int32]:
        numbers = self.values.ids(values, grow=grow)
        return numbers if self.value_numbers is None else self.value_numbers[numbers]

    def value(self, number: int) -> str:
        if self.value_numbers is not None:
            number = int(self.value_numbers[:-1].searchsorted(number))
        return self.values[number]

    def by_frequency(self, counts: NDArray[np.int64]) -> tuple[Self, Numbers, Numbers]:
        """Renumber a table that has just grown, given each feature's count.

        Also return the new number of each value, and of each feature. Negative values stay.
        """
        keys = self.features.to_array().view(np.int32)
        is_value = value_parts(keys)
        values = self.values.copy()
        of_values = sort_names(values, np.bincount(keys[is_value], minlength=len(values)))
        keys[is_value] = of_values[keys[is_value]]
        order = order_keys(keys.view(np.uint32))
        order = order[np.argsort(rarity(counts[order]).astype(np.uint8), kind="stable")]
        table = type(self)(KeyTable(keys[order].view(np.uint32)), values)
        return table, np.append(of_values, [NOTHING, UNSEEN]).astype(np.int32), inverse(order)

    def has(self, part: Self) -> NDArray[np.bool_]:
        """Flag the features that are left in a `part` which was selected from an equal table."""
        own, left = (each.features.to_array().view("V16").ravel() for each in (self, part))
        return np.isin(own, left)

    def name_private(self, keys: Numbers, is_value: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Flag the keys that have a private value."""
        return np.asarray((np.isin(keys, self.private) & is_value).any(axis=1))

    def select(self, keep: NDArray[np.bool_], named: Sequence[Numbers] = ()) -> Self:
        """Return a table with only the features in `keep`, which can no longer grow.

        It knows the values of those features, and those that the task's own keys have `named`.
        They keep their numbers.
        """
        keys = self.features.to_array()[keep].view(np.int32)
        numbers = np.arange(len(self.values), dtype=np.int32)
        if self.value_numbers is not None:
            numbers = self.value_numbers[:-1]
        kept = np.flatnonzero(np.isin(numbers, np.concatenate([keys[value_parts(keys)], *named])))
        values, numbers = Vocabulary(), np.append(numbers[kept], np.int32(-1))
        values.adopt(self.values, kept.astype(np.int64))
        private = np.intersect1d(self.private, numbers)
        return type(self)(KeyTable(keys.view(np.uint32)), values, numbers, private)

    def check_stored(self) -> None:
        numbers, expected = self.value_numbers, (np.dtype(np.int32), (len(self.values) + 1,))
        if numbers is not None and (numbers.dtype, numbers.shape) != expected:
            raise ValueError("the feature values do not match their numbers")
