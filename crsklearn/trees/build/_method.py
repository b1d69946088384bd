"""Converting documents by building their targets, leaf by leaf."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, starmap
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn._documents.targets.element import Element
from crsklearn._documents.values.operations import Constant
from crsklearn._estimator.training import EngineModel
from crsklearn.trees._feature_table import FeatureTable, Numbers
from crsklearn.trees._model import Found, Method, ValueKey
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._assembly import Assembler
from crsklearn.trees.build._choices import Choices, near_misses
from crsklearn.trees.build._constraints import Constraints
from crsklearn.trees.build._encoder import LeafEncoder
from crsklearn.trees.build._evidence import ValueConfidence, Weighed
from crsklearn.trees.build._inline import InlineMarkup
from crsklearn.trees.build._items import LABEL, LEAF, PARENT, Items, drop, placed_texts
from crsklearn.trees.build._renaming import Renaming
from crsklearn.trees.build.alignment._headings import Heading, carry_headings
from crsklearn.trees.build.schema._extraction import Extraction
from crsklearn.trees.build.schema._schema import Schema
from crsklearn.trees.build.schema._scopes import Scopes
from crsklearn.trees.build.schema._spacing import Spacing
from crsklearn.trees.build.task import _templates
from crsklearn.trees.build.task._problem import Restrictions, TreeProblem, encode_sources
from crsklearn.trees.build.task._task import LOCAL_MOVES, PARTS, STAYING, TreeTask


def templates_of(head: int) -> dict[int, str]:
    by_head = {LOCAL_MOVES: _templates.ELEMENT | _templates.CHILD, STAYING: _templates.START}
    return by_head.get(head, _templates.LEAF)


@dataclass(frozen=True, kw_only=True)
class Building(Method):
    kind, batch_leaves = "building", 5000

    renaming: Renaming
    inline: InlineMarkup
    headings: list[Heading]
    encoder: LeafEncoder
    extraction: Extraction
    schema: Schema
    scopes: Scopes
    constraints: Constraints
    spacing: Spacing
    shares_fields: bool  # as in `Restrictions`
    confidence: ValueConfidence

    @property
    def table(self) -> FeatureTable:
        return self.encoder.table

    @property
    def makes_records(self) -> bool:
        return self.target_format.is_record or self.schema.is_flat

    def read(self, document: Any, index: int) -> Source:
        source = self.reader.read(document, index, self.extraction.extra_leaves)
        self.renaming.undo(source, self.encoder.markup.tokens)
        self.inline.dissolve(source, self.encoder.markup)
        if self.headings:
            carry_headings(source, self.encoder.markup.leaf_paths(source), self.headings)
        return source

    def convert(self, model: EngineModel, sources: list[Source]) -> Iterable[Element]:
        problem, task = self.task_for(sources)
        model.play(task)
        self.look_again(model, task)
        return self.assemble(sources, problem, task)

    def find(self, model: EngineModel, sources: list[Source]) -> Iterator[Found]:
        return starmap(self._found, self.weigh(model, sources))

    def weigh(
        self, model: EngineModel, sources: list[Source]
    ) -> Iterator[tuple[Source, Items, list[Weighed], bool, Assembler]]:
        """Build each target, and give its values and whether the source is like the examples."""
        problem, task = self.task_for(sources)
        record = partial(model.policy.record, task, np.arange(len(sources)), model.beam_size)
        decisions = record()
        if doubts := self.look_again(model, task):
            decisions = record()
        choices = Choices(decisions, len(problem.leaves), len(problem.pieces))
        choices.leaves[list(doubts)] *= list(doubts.values())
        columns = [label for label, _ in self.constraints.columns]
        assembler, tables = self._assembler(problem), self._items(sources, problem, task)
        for source, items, first_leaf in zip(sources, tables, problem.first_leaves, strict=False):
            paths = self.encoder.markup.leaf_paths(source)
            parts = items, source, paths, problem.pieces, self.extraction.operations
            chosen = choices.of(items, first_leaf, columns)
            yield source, items, *self.confidence.weigh(*parts, chosen), assembler

    def value_parts(self, head: int, keys: Numbers) -> NDArray[np.bool_]:
        is_value = np.zeros(keys.shape, bool)
        for kind, template in templates_of(head).items():
            for column, (part, _) in enumerate(_templates.parse(template), 1):
                is_value[keys[:, 0] == kind, column] = part in PARTS["strings"]
        return is_value

    def with_table(self, table: FeatureTable) -> Self:
        return replace(self, encoder=replace(self.encoder, table=table))

    def encode(self, sources: Sequence[Source], *, grow: bool, skips: bool = False) -> TreeProblem:
        """With `skips`, boilerplate gets no features and no pieces, and so takes no decision."""
        parts = self.encoder, self.extraction, self.scopes
        return encode_sources(sources, *parts, grow=grow, skips=skips)

    def restrictions(self, scopes: Scopes) -> Restrictions:
        n_labels = len(self.schema.labels)
        takes = self.constraints.takes(self.extraction.operations, n_labels)
        return Restrictions(scopes.columns(n_labels), takes, self.shares_fields)

    def task_for(self, sources: Sequence[Source]) -> tuple[TreeProblem, TreeTask]:
        problem = self.encode(sources, grow=False, skips=True)
        parts = self.extraction, self.schema, self.restrictions(self.scopes)
        return problem, TreeTask(problem, *parts, len(self.table.features))

    def look_again(self, model: EngineModel, task: TreeTask) -> dict[int, float]:
        """Where a played task lacks an expected field, let it take the leaf that came nearest.

        Return the leaves that it may no longer skip, with the probability that each had.
        """
        missing_in, needed = self.constraints.missing, {}
        for document in range(task.traits.n_examples if self.constraints.expected else 0):
            if not (missing := missing_in(items := task.output(document))):
                continue
            episode = task, np.array([document], np.int64), model.beam_size
            nearest = near_misses(model.policy.record(*episode))
            for leaf in islice(nearest, settings.N_TRIES * len(missing)):
                task.need(leaf, True)
                model.policy.play(*episode)
                new = task.output(document)
                if missing_in(new) < missing and placed_texts(new) > placed_texts(items):
                    needed[leaf], items, missing = nearest[leaf], new, missing_in(new)
                else:
                    task.need(leaf, False)
            model.policy.play(*episode)
        return needed

    def assemble(
        self, sources: Sequence[Source], problem: TreeProblem, task: TreeTask
    ) -> Iterator[Element]:
        """Give the targets that `task` has built."""
        return map(self._assembler(problem).assemble, self._items(sources, problem, task), sources)

    def key_of(self, items: Items, element: int) -> ValueKey:
        attribute = self.schema.labels[items[element, LABEL]].attribute
        return int(items[element, PARENT]) if attribute else element, attribute

    def _assembler(self, problem: TreeProblem) -> Assembler:
        return Assembler(self.schema, self.spacing, self.extraction.operations, problem.pieces)

    def _items(
        self, sources: Sequence[Source], problem: TreeProblem, task: TreeTask
    ) -> list[Items]:
        """Return what `task` has built for each source, with leaves numbered within that."""
        tables = [task.output(index) for index in range(len(sources))]
        for items, source, first_leaf in zip(tables, sources, problem.first_leaves, strict=False):
            items[:, LEAF] -= first_leaf
            self.constraints.enforce(items, source, self.extraction.operations)
        return tables

    def _found(
        self,
        source: Source,
        items: Items,
        weighed: list[Weighed],
        is_familiar: bool,
        assembler: Assembler,
    ) -> Found:
        _, _, leaves, operations, _ = items.T.tolist()
        is_read = [not isinstance(each, Constant) for each in self.extraction.operations]
        values, texts_of = {}, {}
        for (element, texts, *_), sure in zip(weighed, self.confidence.of(weighed), strict=True):
            key = self.key_of(items, element)
            read = [leaves[text] for text in texts if is_read[operations[text]]]
            values[key], texts_of[key] = (sure, read), texts

        def assemble(without: Collection[ValueKey]) -> Element:
            drop(items, [text for key in without for text in texts_of[key]])
            return assembler.assemble(items, source)

        return Found(source, values, is_familiar, assemble)
