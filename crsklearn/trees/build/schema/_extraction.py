"""Which leaves there are to use, and which operations may take values out of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import EMPTY, START, TEXT, Selector, Source
from crsklearn._documents.values.conversion import kind_of
from crsklearn._documents.values.operations import Constant, Operation, Slice, apply_all
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build.alignment._example import Example

_KINDS = {TEXT: 0, START: 1, EMPTY: 2}
_ATTRIBUTE = 3  # and every other kind


@dataclass(frozen=True)
class Extraction:
    #: The leaves other than texts, such as attributes and empty elements.
    extra_leaves: frozenset[Selector]
    operations: list[Operation]
    #: How many times each kind of leaf may undergo each operation.
    limits: NDArray[np.uint8]
    #: How many operations one leaf may undergo.
    most_operations: int
    #: The share of the examples' texts that were not used.
    skipped: float
    #: For each path that gives a record its values, the kinds of value that it gives. Nothing is
    #: learned about an operation that never applied there, so it would win or lose at random.
    kinds: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def induce(cls, examples: Sequence[Example]) -> Self:
        extra_leaves = set()
        limits: dict[Operation, list[int]] = {}
        most_operations = n_texts = n_used = 0
        for example in examples:
            source = example.source
            uses = Counter(origin for origin, _ in example.in_source_order())
            applications: Counter[tuple[int, Operation]] = Counter()
            for (leaf, operation, _), count in uses.items():
                applications[leaf, operation] = max(applications[leaf, operation], count)
            by_leaf: Counter[int] = Counter()
            for (leaf, operation), count in applications.items():
                by_leaf[leaf] += count
                kind = source.kinds[leaf]
                row, column = limits.setdefault(operation, [0] * 4), _KINDS.get(kind, _ATTRIBUTE)
                row[column] = max(row[column], min(count, 255))
                if kind not in (TEXT, START):
                    extra_leaves.add((source.tags[source.nodes[leaf]], kind))
            most_operations = max(most_operations, *by_leaf.values(), 0)
            n_texts += source.kinds.count(TEXT)
            n_used += sum(source.kinds[leaf] == TEXT for leaf in by_leaf)
        table = np.array(list(limits.values()), np.uint8).reshape(-1, 4).T.copy()
        skipped = 1 - n_used / max(n_texts, 1)
        return cls(frozenset(extra_leaves), list(limits), table, most_operations, skipped)

    @property
    def is_selective(self) -> bool:
        return self.skipped > settings.FEW_SKIPPED

    def drop_unused_leaves(self, example: Example) -> None:
        """Leave an example with the leaves that its source would have in prediction."""
        source = example.source
        kept = [
            leaf
            for leaf, (node, kind) in enumerate(zip(source.nodes, source.kinds, strict=True))
            if kind in (TEXT, START) or (source.tags[node], kind) in self.extra_leaves
        ]
        if len(kept) < len(source.kinds):
            source.keep(kept)
            example.renumber(kept)

    @staticmethod
    def coded_paths(examples: Sequence[Example], fixed_widths: dict[str, int]) -> dict[str, int]:
        """Keep the fixed-width paths whose single columns may decide something."""
        paths = {
            example.paths[value.origin.leaf]
            for example in examples
            for value in example.values
            if value.origin and isinstance(value.origin.operation, Constant | Slice)
        }
        return {path: width for path, width in fixed_widths.items() if path in paths}

    def with_kinds(self, examples: Sequence[Example], paths: Iterable[list[str]]) -> Self:
        """`paths` has those of each example's leaves, from the root."""
        kinds = defaultdict(set)
        for example, own in zip(examples, paths, strict=True):
            for origin, _ in example.explained:
                kinds[own[origin.leaf]].add(kind_of(origin.operation))
        return replace(self, kinds={path: sorted(each) for path, each in kinds.items()})

    def apply(
        self, source: Source, is_skipped: NDArray[np.bool_], paths: list[str]
    ) -> tuple[NDArray[np.uint8], NDArray[np.int32], list[str]]:
        """Return each leaf's kind, its number of pieces under each operation, and the pieces."""
        kinds = np.array([_KINDS.get(kind, _ATTRIBUTE) for kind in source.kinds], np.uint8)
        usable = self.limits[kinds] * ~is_skipped[:, None]
        for leaf, path in enumerate(paths if self.kinds else ()):
            if path in self.kinds:
                usable[leaf] *= self._allowed[path]
        counts, pieces = apply_all(self.operations, usable, source)
        return kinds, counts, pieces

    @cached_property
    def _allowed(self) -> dict[str, NDArray[np.bool_]]:
        """For each path of `kinds`, flag the operations that give one of its kinds."""
        given = list(map(kind_of, self.operations))
        return {path: np.isin(given, own) for path, own in self.kinds.items()}

    def check_stored(self) -> None:
        if self.limits.shape != (4, len(self.operations)):
            raise ValueError("the operations do not match their limits")
