"""Everything but the weights that a tree transformer learns from its examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from crsklearn._documents.readers.choice import Reader
from crsklearn._documents.source import Source
from crsklearn._documents.targets.reading import TargetFormat
from crsklearn.trees.build._assembly import Assembler
from crsklearn.trees.build._constraints import Guards
from crsklearn.trees.build._encoder import LeafEncoder
from crsklearn.trees.build._evidence import Familiarity
from crsklearn.trees.build._items import LEAF, Items
from crsklearn.trees.build.alignment._headings import Heading, carry_headings
from crsklearn.trees.build.schema._extraction import Extraction
from crsklearn.trees.build.schema._schema import Schema
from crsklearn.trees.build.schema._scopes import Scopes
from crsklearn.trees.build.schema._spacing import Spacing
from crsklearn.trees.build.task._grammar import PUT_TEXT
from crsklearn.trees.build.task._problem import AlignedTargets, Rules, TreeProblem, encode_sources
from crsklearn.trees.build.task._task import TreeTask


@dataclass(frozen=True)
class TreeConversion:
    reader: Reader
    headings: list[Heading]
    encoder: LeafEncoder
    extraction: Extraction
    schema: Schema
    scopes: Scopes
    guards: Guards
    spacing: Spacing
    target_format: TargetFormat
    familiarity: Familiarity | None  # which a model of format 1 lacks

    def read(self, document: Any, index: int) -> Source:
        source = self.reader.read(document, index, self.extraction.extra_leaves)
        if self.headings:
            carry_headings(source, self.encoder.markup.leaf_paths(source), self.headings)
        return source

    def encode(
        self, sources: Sequence[Source], *, grow: bool = False, skips: bool = False
    ) -> TreeProblem:
        """With `skips`, boilerplate gets no features and no pieces, and so takes no decision."""
        parts = self.encoder, self.extraction, self.scopes
        return encode_sources(sources, *parts, grow=grow, skips=skips)

    def rules(self, *, in_training: bool) -> Rules:
        n_labels = len(self.schema.labels)
        # A record's fields may come in any order, but models of format 1 have learned them apart.
        # A tag that holds both values and further tags means another thing at each depth.
        is_mixed = any((PUT_TEXT,) in each and len(each) > 1 for each in self.schema.moves.values())
        shares_fields = self.target_format.is_json and not is_mixed and self.familiarity is not None
        return Rules(
            # Training goes without scopes, to learn the bounds of records that lie in none.
            (Scopes([], []) if in_training else self.scopes).columns(n_labels),
            self.guards.takes(self.extraction.operations, n_labels),
            shares_fields,
        )

    def task_for(self, sources: Sequence[Source]) -> tuple[TreeProblem, TreeTask]:
        problem = self.encode(sources, skips=True)
        return problem, self.task(problem)

    def task(self, problem: TreeProblem, truth: AlignedTargets | None = None) -> TreeTask:
        return TreeTask(
            problem,
            self.extraction,
            self.schema.grammar,
            self.rules(in_training=truth is not None),
            self.encoder.n_features,
            truth,
        )

    def items(self, sources: Sequence[Source], problem: TreeProblem, task: TreeTask) -> list[Items]:
        """Return what `task` has built for each source, with leaves numbered within that."""
        tables = [task.output(index) for index in range(len(sources))]
        for items, source, first_leaf in zip(tables, sources, problem.first_leaves, strict=False):
            items[:, LEAF] -= first_leaf
            self.guards.enforce(items, source, self.extraction.operations)
        return tables

    def assembler(self, problem: TreeProblem) -> Assembler:
        return Assembler(self.schema, self.spacing, self.extraction.operations, problem.pieces)

    def write(self, sources: Sequence[Source], problem: TreeProblem, task: TreeTask) -> list[Any]:
        """Return the targets that `task` has built."""
        roots = map(self.assembler(problem).assemble, self.items(sources, problem, task), sources)
        return list(map(self.target_format.write, roots))

    def to_state(self) -> dict[str, Any]:
        parts = vars(self) | {"reader": None, "headings": None}
        return {name: part and part.to_state() for name, part in parts.items()} | {
            "reader": dict(vars(self.reader)),
            "headings": list(map(list, self.headings)),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            Reader(**state["reader"]),
            [(heading, anchor) for heading, anchor in state["headings"]],
            LeafEncoder.from_state(state["encoder"]),
            Extraction.from_state(state["extraction"]),
            Schema.from_state(state["schema"]),
            Scopes.from_state(state["scopes"]),
            Guards.from_state(state["guards"]),
            Spacing.from_state(state["spacing"]),
            TargetFormat.from_state(state["target_format"]),
            state["familiarity"] and Familiarity.from_state(state["familiarity"]),
        )
