"""Everything but the weights that is learned of a conversion, and the order of learning it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.episodes import Expert, run
from crsklearn._engine.learner import Examples, LinearPolicy
from crsklearn._engine.rows import Rows
from crsklearn._engine.walker import Walker
from crsklearn._persistence import same_state
from crsklearn._shards import Shard
from crsklearn.trees._alignment import align
from crsklearn.trees._assembly import Assembler
from crsklearn.trees._dtd import read_dtd
from crsklearn.trees._example import Example, categorical_attributes
from crsklearn.trees._extraction import Extraction
from crsklearn.trees._features import LeafEncoder
from crsklearn.trees._markup import Markup, fixed_widths
from crsklearn.trees._parsing import read_documents
from crsklearn.trees._problem import TreeProblem, Truth, encode_sources, encode_targets
from crsklearn.trees._schema import Schema, check_declared, routes
from crsklearn.trees._source import Source
from crsklearn.trees._spacing import Spacing
from crsklearn.trees._targets import TargetFormat, read_targets
from crsklearn.trees._task import TreeTask


@dataclass(frozen=True)
class Conversion:
    encoder: LeafEncoder
    extraction: Extraction
    schema: Schema
    spacing: Spacing
    target_format: TargetFormat

    def read(self, parsed: Any, is_html: bool) -> Source:
        return Source(parsed, is_html, self.extraction.extra_leaves)

    def task_for(self, sources: Sequence[Source]) -> tuple[TreeProblem, TreeTask]:
        problem = encode_sources(sources, self.encoder, self.extraction, grow=False)
        return problem, self.task(problem)

    def task(self, problem: TreeProblem, truth: Truth | None = None) -> TreeTask:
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

    def equals(self, other: Conversion) -> bool:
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


class Lesson:
    """Aligns the examples, induces a `conversion` from them, and sets the `task` to train on."""

    def __init__(
        self,
        parsed: Iterable[Any],
        is_html: bool,
        y: Any,
        weights: NDArray[np.float32],
        dtd_source: Any,
        collapsed: bool,
    ) -> None:
        y = read_documents(y, "y")
        targets, target_format = read_targets(y)
        if len(targets) != len(weights):
            raise ValueError(f"X has {len(weights)} documents, but y has {len(targets)} targets.")
        if dtd_source is not None and target_format.is_json:
            raise ValueError("`schema` describes XML targets, but those in y are dicts or lists.")
        dtd = {} if dtd_source is None else read_dtd(dtd_source)

        self.documents = np.flatnonzero(weights).tolist()
        sources = [
            Source(one, is_html) for one, weight in zip(parsed, weights, strict=True) if weight
        ]
        if len(sources) < len(targets):  # those left out must not shape the format either
            targets, target_format = read_targets([y[document] for document in self.documents])
        markup = Markup.induce(sources, is_html)
        paths = [markup.leaf_paths(source) for source in sources]
        widths = fixed_widths(sources, paths)
        categorical = categorical_attributes(sources, targets, dtd)
        self.examples = examples = [
            Example(*parts, categorical) for parts in zip(sources, paths, targets, strict=True)
        ]
        if dtd:
            check_declared(dict(zip(self.documents, examples, strict=True)), dtd)

        align(examples, widths)
        extraction = Extraction.induce(examples)
        for example in examples:
            extraction.drop_unused_leaves(example)
        self._routes = all_routes = [list(routes(example)) for example in examples]
        schema = Schema.induce(
            examples, all_routes, dtd, collapsed=collapsed, is_selective=extraction.is_selective
        )
        encoder = LeafEncoder(markup, extraction.coded_paths(examples, widths))
        self.conversion = Conversion(
            encoder, extraction, schema, Spacing.induce(examples), target_format
        )
        self.problem = encode_sources(sources, encoder, extraction, grow=True)
        self._weights = weights[self.documents].astype(np.float64)
        truth = self._encode_targets(np.arange(len(examples)), self.problem)
        self.task = self.conversion.task(self.problem, truth)

    def cut(self, examples: Examples) -> Shard:
        conversion = self.conversion
        sources = [self.examples[index].source for index in examples]
        problem = encode_sources(sources, conversion.encoder, conversion.extraction, grow=False)
        make_task = partial(
            _shard_task,
            problem._replace(pieces=[]),
            conversion.extraction.to_state(),
            conversion.schema.to_state(),
            self._encode_targets(examples, problem),
            self.task.input_counts(),
        )
        return Shard(examples, make_task)

    def _encode_targets(self, indices: Examples, problem: TreeProblem) -> Truth:
        return encode_targets(
            [self.examples[index] for index in indices],
            [self._routes[index] for index in indices],
            self._weights[indices],
            problem,
            self.conversion.extraction,
            self.conversion.schema,
        )

    def rebuild(self) -> list[Any]:
        expert = Expert(Walker(self.task, Rows(LinearPolicy.blank(self.task).heads)))
        run(expert, np.arange(len(self.examples), dtype=np.int64))
        sources = [example.source for example in self.examples]
        return self.conversion.write(sources, self.problem, self.task)


def _shard_task(
    problem: TreeProblem,
    extraction: dict[str, Any],
    schema: dict[str, Any],
    truth: Truth,
    counts: tuple[NDArray[np.int64], int],
) -> TreeTask:
    grammar, n_features = Schema.from_state(schema).grammar, len(counts[0])
    return TreeTask(problem, Extraction.from_state(extraction), grammar, n_features, truth, counts)
