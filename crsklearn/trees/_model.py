"""A fitted tree transformer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from crsklearn._engine.decoding.interrupts import check_stop_flag
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.stored import same_state
from crsklearn._estimator.training import EngineModel
from crsklearn._input.ragged import Predictions
from crsklearn.trees._problem import AlignedTargets, TreeProblem, encode_sources
from crsklearn.trees.decoding._task import TreeTask
from crsklearn.trees.features._encoder import LeafEncoder
from crsklearn.trees.induction._extraction import Extraction
from crsklearn.trees.induction._schema import Schema
from crsklearn.trees.induction._spacing import Spacing
from crsklearn.trees.reading._parsing import parse_source
from crsklearn.trees.reading._source import Source
from crsklearn.trees.writing._assembly import Assembler
from crsklearn.trees.writing._targets import TargetFormat

#: Prediction holds about this many leaves in memory at once.
_BATCH_LEAVES = 5000


@dataclass(frozen=True)
class Conversion:
    """Everything but the weights that is learned from the examples."""

    encoder: LeafEncoder
    extraction: Extraction
    schema: Schema
    spacing: Spacing
    target_format: TargetFormat

    def task_for(self, sources: Sequence[Source]) -> tuple[TreeProblem, TreeTask]:
        problem = encode_sources(sources, self.encoder, self.extraction, grow=False)
        return problem, self.task(problem)

    def task(self, problem: TreeProblem, truth: AlignedTargets | None = None) -> TreeTask:
        return TreeTask(
            problem, self.extraction, self.schema.grammar, self.encoder.n_features, truth
        )

    def write(self, sources: Sequence[Source], problem: TreeProblem, task: TreeTask) -> list[Any]:
        """Return the targets that `task` has built."""
        assembler = Assembler(self.schema, self.spacing, self.extraction.operations, problem.pieces)
        return [
            self.target_format.write(
                assembler.assemble(task.output(i), source, problem.first_leaves[i])
            )
            for i, source in enumerate(sources)
        ]

    def equals(self, other: Self) -> bool:
        return same_state(self.to_state(), other.to_state())

    def to_state(self) -> dict[str, Any]:
        return {name: part.to_state() for name, part in vars(self).items()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(
            LeafEncoder.from_state(state["encoder"]),
            Extraction.from_state(state["extraction"]),
            Schema.from_state(state["schema"]),
            Spacing.from_state(state["spacing"]),
            TargetFormat.from_state(state["target_format"]),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(EngineModel):
    source_format_: str
    explained_: float
    conversion: Conversion

    def predict(self, documents: list[Any]) -> Predictions[Any]:
        predictions: Predictions[Any] = Predictions()
        for sources in self.read_batches(documents):
            problem, task = self.conversion.task_for(sources)
            self.play(task)
            predictions += self.conversion.write(sources, problem, task)
        return predictions

    def read_batches(self, documents: list[Any]) -> Iterator[list[Source]]:
        batch, n_leaves = [], 0
        for index, document in enumerate(documents):
            check_stop_flag()
            parsed = parse_source(document, self.source_format_, index)
            is_html = self.source_format_ == "html"
            batch.append(Source(parsed, is_html, self.conversion.extraction.extra_leaves))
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
