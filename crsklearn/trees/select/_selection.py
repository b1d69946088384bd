"""Everything but the weights that selecting learns from its examples."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.readers.choice import Reader
from crsklearn._documents.source import Source
from crsklearn._documents.targets.element import Element
from crsklearn._documents.targets.reading import TargetFormat
from crsklearn._documents.values.catalogue import load_operation
from crsklearn._documents.values.conversion import with_convention_of
from crsklearn._documents.values.operations import Operation
from crsklearn._estimator.fitted import check_range
from crsklearn._input.ragged import offsets_of
from crsklearn.trees._feature_table import FeatureTable
from crsklearn.trees.select._candidates import BREAKS, Runs
from crsklearn.trees.select._encoder import encode_runs
from crsklearn.trees.select._fields import Field, build_target
from crsklearn.trees.select._page import RULE, RUN, Page, make_page, pieces_of
from crsklearn.trees.select._rules import PAGE, Rule, Slot
from crsklearn.trees.select._task import AWAY, SelectionTask
from crsklearn.trees.select._values import Value


@dataclass(frozen=True)
class Selection:
    reader: Reader
    fields: list[Field]
    rules: list[Rule]
    sorts: int  # of the runs of text that are worth a look, as `Runs` takes them
    table: FeatureTable
    target_format: TargetFormat

    @cached_property
    def extra_leaves(self) -> frozenset[Slot]:
        return BREAKS.union(*(rule.slots for rule in self.rules))

    @cached_property
    def first_columns(self) -> NDArray[np.int32]:
        """Where each field's columns of the task's first head start, and then the rules'."""
        widths = [AWAY + 1 if field.is_list else 1 for field in self.fields]
        return offsets_of(widths).astype(np.int32)

    @cached_property
    def _rules_by_field(self) -> list[dict[Slot, tuple[tuple[int, Operation], ...]]]:
        found: list[dict[Slot, Any]] = [{} for _ in self.fields]
        for number, (field, operation, slots) in enumerate(self.rules):
            for slot in slots:
                found[field][slot] = (*found[field].get(slot, ()), (number, operation))
        return found

    @cached_property
    def _rivals(self) -> list[set[Operation]]:
        """For each rule, the same under the conventions of the other rules of its field."""
        return [
            {
                with_convention_of(other.operation, rule.operation)
                for other in self.rules
                if other.field == rule.field
            }
            - {rule.operation}
            for rule in self.rules
        ]

    def read(self, document: Any, index: int) -> Source:
        return self.reader.read(document, index, self.extra_leaves)

    def encode(self, source: Source, *, grow: bool = False) -> tuple[Source, Page]:
        """Return a source that has the runs as its leaves, and what the task needs of those."""
        runs = Runs(source, self.extra_leaves, self.sorts)
        features = encode_runs(self.table, runs, with_page=PAGE in self.extra_leaves, grow=grow)
        is_list = [field.is_list for field in self.fields]
        return runs.source, make_page(runs.source, features, self._rules_by_field, is_list)

    def is_ambiguous(self, runs: Source, page: Page, option: int) -> bool:
        """Tell whether another site's decimal mark or order of dates would give another value."""
        run, rule = page.options[option, [RUN, RULE]].tolist()
        readings = (each.apply(runs, run) for each in self._rivals[rule])
        return any(list(found) != pieces_of(page, option) for found in readings if found)

    def shape(self) -> tuple[NDArray[np.int32], NDArray[np.int32], int]:
        """Give the arguments of `SelectionTask` that size its weights."""
        n_rules = np.bincount([rule.field for rule in self.rules], minlength=len(self.fields))
        return self.first_columns, n_rules.astype(np.int32), len(self.table.features)

    def task(self, pages: list[Page]) -> SelectionTask:
        return SelectionTask(pages, *self.shape())

    def build(self, values: Iterable[Value]) -> Element:
        return build_target(self.fields, (value[:2] for value in values))

    def write(self, values: Iterable[Value]) -> Any:
        return self.target_format.write(self.build(values))

    def to_state(self) -> dict[str, Any]:
        return {
            "reader": dict(vars(self.reader)),
            "fields": [[list(path), *rest] for path, *rest in self.fields],
            "rules": [
                [field, operation.to_state(), sorted(map(list, slots))]
                for field, operation, slots in self.rules
            ],
            "sorts": self.sorts,
            "table": self.table.to_state(),
            "target_format": self.target_format.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        fields = [Field(tuple(path), *rest) for path, *rest in state["fields"]]
        rules = [
            Rule(field, load_operation(operation), frozenset(map(tuple, slots)))
            for field, operation, slots in state["rules"]
        ]
        for rule in rules:
            check_range("field of a rule", rule.field, range(len(fields)))
        table = FeatureTable.from_state(state["table"])
        form = TargetFormat.from_state(state["target_format"])
        return cls(Reader(**state["reader"]), fields, rules, state["sorts"], table, form)
