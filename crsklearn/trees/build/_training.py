"""What a tree transformer learns from: its examples, aligned and encoded."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import local_name
from crsklearn._documents.targets.dtd import by_tag
from crsklearn._documents.targets.element import Element
from crsklearn._engine.decoding.episodes import Expert, run
from crsklearn._engine.policy import ExampleIds, untrained_environment
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn._parallel.shards import Shard
from crsklearn.trees._limits import check_building
from crsklearn.trees._model import Untraced
from crsklearn.trees._pairs import Pairs
from crsklearn.trees._warnings import list_untraced, list_warnings, warn_of_untraced
from crsklearn.trees.build._constraints import Guards
from crsklearn.trees.build._conversion import TreeConversion
from crsklearn.trees.build._encoder import LeafEncoder
from crsklearn.trees.build._evidence import Familiarity
from crsklearn.trees.build._markup import MarkupProfile, fixed_widths
from crsklearn.trees.build._method import BuildingModel
from crsklearn.trees.build.alignment._alignment import align
from crsklearn.trees.build.alignment._example import Example, categorical_attributes
from crsklearn.trees.build.alignment._headings import induce_headings
from crsklearn.trees.build.alignment._unlabelled import find_unlabelled
from crsklearn.trees.build.schema._extraction import Extraction
from crsklearn.trees.build.schema._schema import Schema, check_declared, routes
from crsklearn.trees.build.schema._scopes import Scopes
from crsklearn.trees.build.schema._spacing import Spacing
from crsklearn.trees.build.task._problem import AlignedTargets, Rules, TreeProblem, encode_targets
from crsklearn.trees.build.task._task import TreeTask

#: With fewer, training takes seconds, and skipping the decisions that it wins costs accuracy.
_MANY_VALUES = 50_000


class BuildingSet(TrainingSet[BuildingModel]):
    """Aligns the examples, induces a `conversion` from them, and sets the `task` to train on."""

    task: TreeTask

    def __init__(self, pairs: Pairs, *, collapsed: bool = False) -> None:
        reader, self.documents, sources, targets, target_format, weights, dtd = pairs
        if dtd:
            dtd = by_tag(dtd, [each.tag for each in _elements(targets)], target_format.prefixes)
        categorical = categorical_attributes(sources, targets, dtd)
        attributes = {(each.tag, name) for each in _elements(targets) for name in each.attributes}
        copied = {local_name(name) for _, name in attributes - categorical}
        markup = MarkupProfile.induce(sources, reader.is_html, copied)
        paths = [markup.leaf_paths(source) for source in sources]
        widths = fixed_widths(sources, paths)
        self.examples = examples = [
            Example(*parts, categorical) for parts in zip(sources, paths, targets, strict=True)
        ]
        by_document = dict(zip(self.documents, examples, strict=True))
        if dtd:
            check_declared(by_document, dtd)

        align(examples, widths)
        self.untraced = Untraced(list_untraced(by_document, target_format))
        n_values = sum(len(example.given) for example in examples)
        self.explained = (n_values - len(self.untraced)) / n_values if n_values else 1.0
        self.warnings = [
            *warn_of_untraced(self.untraced, n_values),
            *list_warnings(by_document, target_format.is_json),
        ]
        extraction = Extraction.induce(examples)
        for example in examples:
            extraction.drop_unused_leaves(example)
        if headings := induce_headings(examples):
            extraction = replace(Extraction.induce(examples), extra_leaves=extraction.extra_leaves)
            for example in examples:
                example.paths = markup.leaf_paths(example.source)
        self._unlabelled = find_unlabelled(examples)
        self._routes = all_routes = [list(routes(example)) for example in examples]
        schema = Schema.induce(
            examples,
            all_routes,
            dtd,
            collapsed=collapsed,
            is_selective=extraction.is_selective,
        )
        check_building(schema, len(extraction.operations), has_dtd=bool(dtd))
        encoder = LeafEncoder(
            markup, extraction.coded_paths(examples, widths), target_format.is_json
        )
        self.conversion = TreeConversion(
            reader,
            headings,
            encoder,
            extraction,
            schema,
            Scopes.induce(examples if target_format.is_json else [], schema.label_ids),
            Guards.induce(examples, schema, target_format.is_json, extraction.skipped),
            Spacing.induce(examples),
            target_format,
            Familiarity.induce(examples, schema),
        )
        self.problem = self.conversion.encode(sources, grow=True)
        self.best_rewards = self._weights = weights
        truth = self._encode_targets(np.arange(len(examples)), self.problem)
        self.task = self.conversion.task(self.problem, truth)
        matters = (np.diff(truth.first_turns) > 0) | (truth.unlabelled > 0)
        matters[self.problem.first_leaves[:-1]] = True  # the root is chosen there
        encoder.learn_boilerplate(sources, self.problem.leaves, matters)

    def make_model(self, trained: EngineModel, holdout: Holdout) -> BuildingModel:
        return BuildingModel(
            **vars(trained),
            source_format_=self.conversion.reader.source_format,
            explained_=self.explained,
            untraced_=self.untraced,
            conversion=self.conversion,
        )

    def shard(self, examples: ExampleIds) -> Shard:
        conversion = self.conversion
        sources = [self.examples[index].source for index in examples]
        problem = conversion.encode(sources)
        make_task = partial(
            _shard_task,
            problem._replace(pieces=[]),
            conversion.extraction.to_state(),
            conversion.schema.to_state(),
            conversion.rules(in_training=True),
            self._encode_targets(examples, problem),
            (self.task.input_counts(), len(self.problem.leaves)),
        )
        return Shard(examples, make_task)

    def _encode_targets(self, indices: ExampleIds, problem: TreeProblem) -> AlignedTargets:
        truth = encode_targets(
            [self.examples[index] for index in indices],
            [self._routes[index] for index in indices],
            self._weights[indices],
            [self._unlabelled[index] for index in indices],
            problem,
            self.conversion.extraction,
            self.conversion.schema,
        )
        return truth._replace(has_many_values=sum(map(len, self._routes)) >= _MANY_VALUES)

    def rebuild(self) -> list[Any]:
        """Return what the oracle alone builds, which no model can beat on these examples."""
        expert = Expert(untrained_environment(self.task))
        run(expert, np.arange(len(self.examples), dtype=np.int64))
        sources = [example.source for example in self.examples]
        return self.conversion.write(sources, self.problem, self.task)


def _elements(targets: list[Element]) -> list[Element]:
    elements = list(targets)
    for element in elements:
        elements += [child for child in element.children if not isinstance(child, str)]
    return elements


def _shard_task(
    problem: TreeProblem,
    extraction: dict[str, Any],
    schema: dict[str, Any],
    rules: Rules,
    truth: AlignedTargets,
    counts: tuple[NDArray[np.int64], int],
) -> TreeTask:
    grammar, n_features = Schema.from_state(schema).grammar, len(counts[0])
    return TreeTask(
        problem, Extraction.from_state(extraction), grammar, rules, n_features, truth, counts
    )
