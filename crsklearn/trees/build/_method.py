"""A fitted tree transformer that builds its targets leaf by leaf."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from crsklearn._documents.source import Source
from crsklearn._documents.targets.element import Element
from crsklearn._documents.values.operations import Constant
from crsklearn._documents.xpaths import XPaths
from crsklearn._engine.policy import LinearPolicy
from crsklearn.trees._model import ExtractedValue, TreeModel
from crsklearn.trees.build._conversion import TreeConversion
from crsklearn.trees.build._evidence import Choices, near_misses
from crsklearn.trees.build._items import (
    LABEL,
    LEAF,
    OPERATION,
    PARENT,
    Items,
    drop,
    placed_texts,
    texts_by_holder,
)
from crsklearn.trees.build.task._task import TreeTask

#: A leaf gets a second look if skipping it won by less. Training aims for a lead of 1.
_SHORTFALL = 0.5
_N_TRIES = 3  # for each missing field


class _Rated(NamedTuple):
    """A converted document."""

    source: Source
    items: Items
    root: Element
    confidences: dict[int, float]  # by the item that holds a value


@dataclass(frozen=True, eq=False, kw_only=True)
class BuildingModel(TreeModel):
    method_: str = "building"
    conversion: TreeConversion

    def convert(self, sources: list[Source], min_confidence: float) -> list[Any]:
        if min_confidence:
            write = self.conversion.target_format.write
            return [write(each.root) for each in self._rate(sources, min_confidence)]
        problem, task = self.conversion.task_for(sources)
        self.play(task)
        self.look_again(task)
        return self.conversion.write(sources, problem, task)

    def convert_and_extract(
        self, sources: list[Source], min_confidence: float
    ) -> Iterator[tuple[Any, list[ExtractedValue]]]:
        for rated in self._rate(sources, min_confidence):
            yield self.conversion.target_format.write(rated.root), list(self._list_values(rated))

    def look_again(self, task: TreeTask) -> dict[int, float]:
        """Where a played task lacks an expected field, let it take the leaf that came nearest.

        Return the leaves that it may no longer skip, with the probability that each had.
        """
        guards, needed = self.conversion.guards, {}
        for document in range(task.traits.n_examples if guards.expected else 0):
            if not (missing := guards.missing(items := task.output(document))):
                continue
            only = np.array([document], np.int64)
            nearest = near_misses(self.policy.record(task, only, self.beam_size), _SHORTFALL)
            for leaf in islice(nearest, _N_TRIES * len(missing)):
                task.need(leaf, True)
                self.policy.play(task, only, self.beam_size)
                new = task.output(document)
                if guards.missing(new) < missing and placed_texts(new) > placed_texts(items):
                    needed[leaf], items, missing = nearest[leaf], new, guards.missing(new)
                else:
                    task.need(leaf, False)
            self.policy.play(task, only, self.beam_size)
        return needed

    def restricted_to(self, policy: LinearPolicy) -> Self:
        keep, keys = policy.used_inputs(), [weights.keys.to_array() for weights in policy.heads]
        conversion = replace(self.conversion, encoder=self.conversion.encoder.select(keep, keys))
        return replace(self, policy=policy.take(np.flatnonzero(keep)), conversion=conversion)

    def _rate(self, sources: list[Source], min_confidence: float) -> Iterator[_Rated]:
        conversion = self.conversion
        problem, task = conversion.task_for(sources)
        documents = np.arange(len(sources), dtype=np.int64)
        decisions = self.policy.record(task, documents, self.beam_size)
        if doubts := self.look_again(task):
            decisions = self.policy.record(task, documents, self.beam_size)
        choices = Choices(decisions, len(problem.leaves), len(problem.pieces))
        choices.leaves[list(doubts)] *= list(doubts.values())
        tables, assembler = conversion.items(sources, problem, task), conversion.assembler(problem)
        for source, items, first_leaf in zip(sources, tables, problem.first_leaves, strict=False):
            holders, chosen = texts_by_holder(items), choices.of(items, first_leaf)
            confidences = dict.fromkeys(holders, 1.0)
            if conversion.familiarity:
                paths = conversion.encoder.markup.leaf_paths(source)
                confidences = conversion.familiarity.of(items, source, paths, problem.pieces)
            for holder, texts in holders.items():
                confidences[holder] *= float(chosen[texts].min())
            doubtful = (holder for holder, each in confidences.items() if each < min_confidence)
            drop(items, [text for holder in doubtful for text in holders[holder]])
            yield _Rated(source, items, assembler.assemble(items, source), confidences)

    def _list_values(self, rated: _Rated) -> Iterator[ExtractedValue]:
        source, items, root, confidences = rated
        labels, operations = self.conversion.schema.labels, self.conversion.extraction.operations
        holders, xpaths = texts_by_holder(items), XPaths(source)
        by_name = {(items[each, PARENT], labels[items[each, LABEL]].tag): each for each in holders}
        for each in self.conversion.target_format.values(root):
            item = each.element.item
            # An attribute that has no holder is categorical: a part of its element's label.
            holder = by_name.get((item, f"@{each.attribute}"), -1) if each.attribute else item
            if holder in holders:
                texts = items[holders[holder]]
                is_read = [not isinstance(operations[i], Constant) for i in texts[:, OPERATION]]
                xpath = xpaths.of(texts[is_read, LEAF].tolist())
                yield ExtractedValue(each.path, each.value, confidences[holder], xpath)
