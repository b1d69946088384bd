"""What no example does, and a prediction therefore may not do either."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn._documents.values.conversion import kind_of
from crsklearn._documents.values.operations import Constant, Operation
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._items import (
    LABEL,
    LEAF,
    OPERATION,
    PARENT,
    Items,
    drop,
    texts_by_parent,
)
from crsklearn.trees.build.alignment._example import Example, NodeLabel, repeating_places
from crsklearn.trees.build.schema._schema import Schema
from crsklearn.trees.build.schema._scopes import Scopes
from crsklearn.trees.build.task._tree import TEXT


@dataclass(frozen=True)
class Constraints:
    #: The labels of the records that never hold constants alone.
    need_source: list[int]
    #: Those of the fields that are joined only from the texts of one paragraph, heading or cell.
    join_inline: list[int]
    #: Those of the fields of records, each with the kinds of value that it takes.
    kinds: list[tuple[int, list[str]]]
    #: Those of the fields that share their record's one leaf, each with its own operations. Only
    #: the operation tells which column of a line a piece is.
    columns: list[tuple[int, list[Operation]]]
    #: Those of the fields that nearly every example has, where most of a source is skipped.
    expected: list[int]

    @classmethod
    def induce(
        cls,
        examples: Sequence[Example],
        schema: Schema,
        scopes: Scopes,
        is_record: bool,
        skipped: float,
    ) -> Self:
        repeating = repeating_places(examples)
        has_source, is_inline, kinds = defaultdict(list), defaultdict(list), defaultdict(set)
        with_constants, lines = set[NodeLabel](), {schema.labels[at] for at in scopes.of_one_leaf}
        operations = defaultdict[NodeLabel, dict[Operation, None]](dict)
        for example in examples:
            for origin, value in example.explained if is_record else ():
                kinds[value.parent.label].add(kind_of(origin.operation))
                if value.parent.place[0] in lines:
                    operations[value.parent.label][origin.operation] = None
            source, leaves = example.source, example.leaves_by_node()
            for node in example.nodes:
                if node.place in repeating:
                    has_source[node.label].append(node in leaves)
            for value in example.given:
                if value.origin and isinstance(value.origin.operation, Constant):
                    with_constants.update(node.label for node in value.parent.chain[:-1])
                if value.parts and value.is_traced and is_record and source.semantics.inline:
                    blocks = {source.block_of(leaf) for leaf in leaves.get(value.parent, ())}
                    is_inline[value.parent.label].append(len(blocks) <= 1)
        ids = schema.label_ids
        parents = {node.place[0] for example in examples for node in example.nodes}
        elsewhere = {n.label for each in examples for n in each.nodes if n.place[0] not in lines}
        return cls(
            [ids[k] for k, found in has_source.items() if all(found) and k in with_constants],
            [ids[label] for label, found in is_inline.items() if all(found)],
            [(ids[label], sorted(found)) for label, found in kinds.items() if label not in parents],
            [
                (ids[label], list(found))
                for label, found in operations.items()
                if label not in elsewhere
            ],
            [ids[label] for label in usual_fields(examples)]
            if skipped > settings.MOSTLY_SKIPPED
            else [],
        )

    def takes(self, operations: list[Operation], n_labels: int) -> NDArray[np.uint8]:
        """Tell whether each label may get what each operation gives: a date is never a name."""
        table, given = (
            np.ones((n_labels, len(operations)), np.uint8),
            list(map(kind_of, operations)),
        )
        for label, kinds in self.kinds:
            table[label] = [kind in kinds for kind in given]
        for label, own in self.columns:
            table[label] = [operation in own for operation in operations]
        return table

    def enforce(self, items: Items, source: Source, operations: list[Operation]) -> None:
        if self.join_inline:
            drop(items, self._strays(items, source))
        if self.need_source:
            drop(items, self._only_constants(items, operations))

    def missing(self, items: Items) -> set[int]:
        """Return the labels of the expected fields that have no value."""
        parents = items[(items[:, LABEL] == TEXT) & (items[:, PARENT] >= 0), PARENT]
        return set(self.expected).difference(items[parents, LABEL].tolist())

    def _strays(self, items: Items, source: Source) -> list[int]:
        strays = []
        for parent, texts in texts_by_parent(items).items():
            if len(texts) > 1 and items[parent, LABEL] in self.join_inline:
                blocks = [source.block_of(leaf) for leaf in items[texts, LEAF].tolist()]
                strays += [t for t, block in zip(texts, blocks, strict=True) if block != blocks[0]]
        return strays

    def _only_constants(self, items: Items, operations: list[Operation]) -> list[int]:
        is_read = np.array([not isinstance(each, Constant) for each in operations])
        has_source = ((items[:, LABEL] == TEXT) & is_read[items[:, OPERATION]]).tolist()
        for item, parent in reversed(list(enumerate(items[:, PARENT].tolist()))):
            if parent >= 0:
                has_source[parent] |= has_source[item]
        records = np.flatnonzero(np.isin(items[:, LABEL], self.need_source)).tolist()
        return [record for record in records if record and not has_source[record]]


def usual_fields(examples: Sequence[Example]) -> list[NodeLabel]:
    """List the fields outside lists of records that most examples read from their source."""
    repeating, counts = repeating_places(examples), Counter[NodeLabel]()
    for example in examples:
        labels = [
            value.parent.label
            for origin, value in example.explained
            if not isinstance(origin.operation, Constant)
            and not any(node.place in repeating for node in value.parent.chain[:-1])
        ]
        counts.update(dict.fromkeys(labels, 1))
    return [
        label for label, count in counts.items() if count >= settings.USUAL_FIELD * len(examples)
    ]
