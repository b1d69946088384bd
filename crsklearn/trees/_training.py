"""What a tree transformer learns from: its examples, aligned and encoded."""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.episodes import Expert, run
from crsklearn._engine.policy import ExampleIds, untrained_environment
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn._input.ragged import relative_weights, sequence_weights
from crsklearn._parallel.shards import Shard
from crsklearn.trees._model import Conversion, TreeModel
from crsklearn.trees._problem import AlignedTargets, TreeProblem, encode_sources, encode_targets
from crsklearn.trees.decoding._task import TreeTask
from crsklearn.trees.features._encoder import LeafEncoder
from crsklearn.trees.features._markup import MarkupProfile, fixed_widths
from crsklearn.trees.induction._alignment import align
from crsklearn.trees.induction._example import Example, categorical_attributes
from crsklearn.trees.induction._extraction import Extraction
from crsklearn.trees.induction._schema import Schema, check_declared, routes
from crsklearn.trees.induction._spacing import Spacing
from crsklearn.trees.reading._dtd import read_dtd
from crsklearn.trees.reading._parsing import detect_format, parse_source, read_documents
from crsklearn.trees.reading._source import Source
from crsklearn.trees.writing._targets import read_targets


class TreeTrainingSet(TrainingSet[TreeModel]):
    """Aligns the examples, induces a `conversion` from them, and sets the `task` to train on."""

    task: TreeTask

    def __init__(self, transformer: Any, X: Any, y: Any, sample_weight: Any) -> None:
        documents, dtd_source = read_documents(X), transformer.schema
        given_weights = sequence_weights(sample_weight, len(documents))
        if not given_weights.any():
            raise ValueError("There is no document to learn from: none has a positive weight.")
        weights, form = relative_weights(given_weights), transformer.source_format
        self._format = form = detect_format(documents) if form == "auto" else form
        parsed = (parse_source(document, form, index) for index, document in enumerate(documents))
        is_html = form == "html"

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
        markup = MarkupProfile.induce(sources, is_html)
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
            examples,
            all_routes,
            dtd,
            collapsed=transformer.collapsed,
            is_selective=extraction.is_selective,
        )
        encoder = LeafEncoder(markup, extraction.coded_paths(examples, widths))
        self.conversion = Conversion(
            encoder, extraction, schema, Spacing.induce(examples), target_format
        )
        self.problem = encode_sources(sources, encoder, extraction, grow=True)
        self.best_rewards = self._weights = weights[self.documents].astype(np.float64)
        truth = self._encode_targets(np.arange(len(examples)), self.problem)
        self.task = self.conversion.task(self.problem, truth)
        values = [value for example in examples for value in example.values]
        self.explained = sum(v.origin is not None for v in values) / len(values) if values else 1.0

    def make_model(self, trained: EngineModel, holdout: Holdout) -> TreeModel:
        return TreeModel(
            **vars(trained),
            source_format_=self._format,
            explained_=self.explained,
            conversion=self.conversion,
        )

    def shard(self, examples: ExampleIds) -> Shard:
        conversion = self.conversion
        sources = [self.examples[index].source for index in examples]
        problem = encode_sources(sources, conversion.encoder, conversion.extraction, grow=False)
        make_task = partial(
            _shard_task,
            problem._replace(pieces=[]),
            conversion.extraction.to_state(),
            conversion.schema.to_state(),
            self._encode_targets(examples, problem),
            (self.task.input_counts(), len(self.problem.leaves)),
        )
        return Shard(examples, make_task)

    def _encode_targets(self, indices: ExampleIds, problem: TreeProblem) -> AlignedTargets:
        return encode_targets(
            [self.examples[index] for index in indices],
            [self._routes[index] for index in indices],
            self._weights[indices],
            problem,
            self.conversion.extraction,
            self.conversion.schema,
        )

    def describe_unexplained(self) -> str:
        missing = defaultdict(list)
        for document, example in zip(self.documents, self.examples, strict=True):
            for value in example.values:
                if value.origin is None:
                    missing[value.path()].append((document, value.text))
        n_values = sum(len(example.values) for example in self.examples)
        lines = [
            f"{sum(map(len, missing.values()))} of the targets' {n_values} values could not be "
            "traced to their sources, so they are not learned:"
        ]
        for path, found in sorted(missing.items(), key=lambda item: -len(item[1]))[:8]:
            documents = list(dict.fromkeys(str(document) for document, _ in found))
            listed = ", ".join(documents[:5]) + (", ..." if len(documents) > 5 else "")
            lines.append(f"  {path} in document {listed}: {found[0][1]!r:.60}")
        if len(missing) > 8:
            lines.append(f"  and {len(missing) - 8} more fields")
        return "\n".join(lines)

    def rebuild(self) -> list[Any]:
        """Return what the oracle alone builds, which no model can beat on these examples."""
        expert = Expert(untrained_environment(self.task))
        run(expert, np.arange(len(self.examples), dtype=np.int64))
        sources = [example.source for example in self.examples]
        return self.conversion.write(sources, self.problem, self.task)


def _shard_task(
    problem: TreeProblem,
    extraction: dict[str, Any],
    schema: dict[str, Any],
    truth: AlignedTargets,
    counts: tuple[NDArray[np.int64], int],
) -> TreeTask:
    grammar, n_features = Schema.from_state(schema).grammar, len(counts[0])
    return TreeTask(problem, Extraction.from_state(extraction), grammar, n_features, truth, counts)
