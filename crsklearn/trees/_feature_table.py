"""Numbering atoms, and the features that templates make of them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.keys import KeyTable
from crsklearn.features._buffers import Names
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.trees._combine import FIRST_BAG

#: In a template, these lead from a leaf to itself and to the texts before and after it.
STEPS = ("", "<", ">", "<<", ">>")


def compile_templates(templates: Sequence[str], columns: Sequence[str]) -> NDArray[np.int32]:
    """Number the up to three parts of each template, as `combine` takes them."""
    table = np.full((len(templates), 3, 2), -1, np.int32)
    for row, template in zip(table, templates, strict=True):
        for part, (step, column) in enumerate(re.findall(r"([<>]*)(\S+)", template)):
            row[part] = STEPS.index(step), columns.index(column)
    return table


def first_copies(keys: NDArray[np.int32]) -> NDArray[np.int64]:
    """Give each of `FeatureTable.keys` the first feature that has an equal one."""
    _, firsts, places = np.unique(keys.view("V16").ravel(), return_index=True, return_inverse=True)
    return firsts[places].astype(np.int64)


class FeatureTable:
    """The atoms and features that a model knows. A feature's key is its template and atoms."""

    def __init__(self) -> None:
        self.features = KeyTable()
        self._atoms = Vocabulary()
        #: Once atoms have been dropped, the number that each of the others had, and then -1.
        self._atom_numbers: NDArray[np.int32] | None = None

    def number_atoms(self, atoms: list[str] | Names, *, grow: bool) -> NDArray[np.int32]:
        numbers = self._atoms.ids(atoms, grow=grow)
        return numbers if self._atom_numbers is None else self._atom_numbers[numbers]

    def atom(self, number: int) -> str:
        if self._atom_numbers is not None:
            number = int(self._atom_numbers[:-1].searchsorted(number))
        return self._atoms[number]

    def name_atom(self, number: int) -> str:
        if number < 0:
            return "<none>"
        atom = self.atom(number)
        return "<long>" if atom == "\0" else f'"{atom}"'

    def name_feature(
        self, key: Sequence[int], templates: Sequence[str], bags: Mapping[int, str]
    ) -> str:
        """Spell out a key, such as ``node="b" before.text="price:"``."""
        kind, *atoms = key
        parts = [bags[kind - FIRST_BAG]] if kind >= FIRST_BAG else templates[kind].split()
        return " ".join(
            f"{part.replace('<', 'before.').replace('>', 'after.')}={self.name_atom(atom)}"
            for part, atom in zip(parts, atoms, strict=False)
        )

    def keys(self, templates: Sequence[str]) -> NDArray[np.int32]:
        """Give each feature's template and atoms. A repeated template has its first number."""
        keys = self.features.to_array().view(np.int32)
        is_template = keys[:, 0] < FIRST_BAG
        keys[is_template, 0] = np.take(list(map(templates.index, templates)), keys[is_template, 0])
        return keys

    def select(self, keep: NDArray[np.bool_], keys: Sequence[NDArray[np.uint32]] = ()) -> Self:
        """Return a table with only the features in `keep`, which can no longer grow.

        It knows the atoms that those features or the task's own `keys` may name. They keep their
        numbers, since only the task can tell which parts of its keys are atoms.
        """
        features = self.features.to_array()[keep]
        numbers = np.arange(len(self._atoms), dtype=np.int32)
        if self._atom_numbers is not None:
            numbers = self._atom_numbers[:-1]
        kept = np.flatnonzero(np.isin(numbers, np.concatenate([features, *keys])[:, 1:]))
        table = type(self)()
        table._atoms.adopt(self._atoms, kept.astype(np.int64))
        table._atom_numbers = np.append(numbers[kept], np.int32(-1))
        table.features = KeyTable(features)
        return table

    def to_state(self) -> dict[str, Any]:
        return {
            "atoms": self._atoms.to_state(),
            "atom_numbers": self._atom_numbers,
            "features": self.features.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        table = cls()
        table._atoms = Vocabulary.from_state(state["atoms"])
        table._atom_numbers = numbers = state["atom_numbers"]
        expected = np.int32, (len(table._atoms) + 1,)
        if numbers is not None and (numbers.dtype, numbers.shape) != expected:
            raise ValueError("the atoms do not match their numbers")
        table.features = KeyTable.from_state(state["features"])
        return table
