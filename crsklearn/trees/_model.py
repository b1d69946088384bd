"""A fitted tree transformer."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from crsklearn._engine.decoding.interrupts import check_stop_flag
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.training import EngineModel
from crsklearn._input.ragged import Predictions
from crsklearn.trees._conversion import TreeConversion
from crsklearn.trees.confidence._estimate import Choices
from crsklearn.trees.confidence._items import (
    LABEL,
    LEAF,
    OPERATION,
    PARENT,
    Items,
    drop,
    texts_by_holder,
)
from crsklearn.trees.reading._source import Source
from crsklearn.trees.reading._xpaths import XPaths
from crsklearn.trees.values._element import Element
from crsklearn.trees.values._operations import Constant

#: Prediction holds about this many leaves in memory at once.
_BATCH_LEAVES = 5000

#: Documents, each with its index in `X`.
Numbered = Sequence[tuple[int, Any]]


class ExtractedValue(NamedTuple):
    """A value of a prediction, with how sure it is and where it comes from.

    Attributes
    ----------
    path : str
        Its place in the target: "rows/3/date" in a record, "book/by[2]" in XML.
    value : object
        As `predict` gives it.
    confidence : float
        The probability that it is right.
    xpath : str or None
        Selects the element or attribute of the source that it was read from. A constant has None,
        and so has a value from a list of segments.
    """

    path: str
    value: Any
    confidence: float
    xpath: str | None


class UntracedValue(NamedTuple):
    """A value of the examples that was not found in its source."""

    document: int
    path: str
    value: Any


class Untraced(list[UntracedValue]):
    def to_state(self) -> list[list[Any]]:
        return list(map(list, self))

    @classmethod
    def from_state(cls, state: list[list[Any]]) -> Self:
        return cls(map(UntracedValue._make, state))


class _Rated(NamedTuple):
    """A converted document."""

    source: Source
    items: Items
    root: Element
    confidences: dict[int, float]  # by the item that holds a value


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(EngineModel):
    source_format_: str
    explained_: float
    untraced_: Untraced
    conversion: TreeConversion

    def predict(
        self, documents: Numbered, min_confidence: float, on_error: str
    ) -> Predictions[Any]:
        write, predictions = self.conversion.target_format.write, Predictions[Any]()
        for sources in self.read_batches(documents, on_error):
            if min_confidence:
                predictions += [write(each.root) for each in self._rate(sources, min_confidence)]
            else:
                problem, task = self.conversion.task_for(sources)
                self.play(task)
                predictions += self.conversion.write(sources, problem, task)
        return predictions

    def predict_and_extract(
        self, documents: Numbered, min_confidence: float, on_error: str
    ) -> Predictions[tuple[Any, list[ExtractedValue]]]:
        return Predictions(
            (self.conversion.target_format.write(rated.root), list(self._list_values(rated)))
            for sources in self.read_batches(documents, on_error)
            for rated in self._rate(sources, min_confidence)
        )

    def read_batches(self, documents: Numbered, on_error: str) -> Iterator[list[Source]]:
        batch, n_leaves = [], 0
        for index, document in documents:
            check_stop_flag()
            try:
                batch.append(self.conversion.read(document, index))
            except (OSError, TypeError, ValueError) as error:
                if on_error == "raise":
                    raise
                message = f"Document {index} of X gives an empty result: {error}"
                warnings.warn(message, UserWarning, stacklevel=5)
                batch.append(
                    self.conversion.read([] if self.source_format_ == "segments" else "", 0)
                )
            n_leaves += len(batch[-1].texts)
            if n_leaves >= _BATCH_LEAVES:
                yield batch
                batch, n_leaves = [], 0
        if batch:
            yield batch

    def restricted_to(self, policy: LinearPolicy) -> Self:
        keep, keys = policy.used_inputs(), [weights.keys.to_array() for weights in policy.heads]
        conversion = replace(self.conversion, encoder=self.conversion.encoder.select(keep, keys))
        return replace(self, policy=policy.take(np.flatnonzero(keep)), conversion=conversion)

    def _rate(self, sources: list[Source], min_confidence: float) -> Iterator[_Rated]:
        conversion = self.conversion
        problem, task = conversion.task_for(sources)
        decisions = self.policy.record(
            task, np.arange(len(sources), dtype=np.int64), self.beam_size
        )
        choices = Choices(decisions, len(problem.leaves), len(problem.pieces))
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
