"""What building learns from: its examples, aligned and encoded."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from crsklearn._documents.source import local_name
from crsklearn._documents.targets.element import Element, list_elements
from crsklearn._engine.decoding.episodes import Expert, run
from crsklearn._engine.policy import ExampleIds, untrained_environment
from crsklearn._estimator.limits import check_width
from crsklearn._estimator.training import Holdout
from crsklearn._parallel.shards import Shard
from crsklearn.features._matrices import count_ids
from crsklearn.trees._model import TreeModel, ValueKey
from crsklearn.trees._pairs import Pairs
from crsklearn.trees._training import KEYS_ADVICE, TreeTrainingSet
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._audit import audit_examples
from crsklearn.trees.build._constraints import Constraints
from crsklearn.trees.build._damage import copies_of
from crsklearn.trees.build._encoder import LeafEncoder
from crsklearn.trees.build._evidence import Evidence, ValueConfidence
from crsklearn.trees.build._inline import InlineMarkup
from crsklearn.trees.build._items import LABEL, LEAF
from crsklearn.trees.build._markup import MarkupProfile, fixed_widths
from crsklearn.trees.build._method import Building
from crsklearn.trees.build._renaming import Renaming
from crsklearn.trees.build.alignment._alignment import align
from crsklearn.trees.build.alignment._example import Example, categorical_attributes
from crsklearn.trees.build.alignment._headings import induce_headings
from crsklearn.trees.build.alignment._unlabelled import find_unlabelled
from crsklearn.trees.build.schema._extraction import Extraction
from crsklearn.trees.build.schema._schema import Schema, check_declared, routes
from crsklearn.trees.build.schema._scopes import Scopes
from crsklearn.trees.build.schema._spacing import Spacing
from crsklearn.trees.build.task._problem import AlignedTargets, TreeProblem, encode_targets
from crsklearn.trees.build.task._task import TreeTask

#: The confidence is fitted on so many examples and leaves at most.
_MOST_JUDGED, _MOST_JUDGED_LEAVES = 100, 10_000


class BuildingSet(TreeTrainingSet):
    method: Building
    task: TreeTask

    def __init__(self, pairs: Pairs, *, collapsed: bool = False) -> None:
        reader, documents, sources, targets, target_format, weights, dtd = pairs
        is_record, categorical = (
            target_format.is_record,
            categorical_attributes(sources, targets, dtd),
        )
        attributes = {
            (each.tag, name) for each in list_elements(targets) for name in each.attributes
        }
        markup = MarkupProfile.induce(sources, {local_name(n) for _, n in attributes - categorical})
        paths = [markup.leaf_paths(source) for source in sources]
        widths = fixed_widths(sources, paths)
        self.examples = examples = [
            Example(*parts, categorical) for parts in zip(sources, paths, targets, strict=True)
        ]
        if dtd:
            check_declared(dict(zip(documents, examples, strict=True)), dtd)
        align(examples, widths)
        self.audit = audit_examples(pairs, examples)

        extraction = Extraction.induce(examples)
        for example in examples:
            extraction.drop_unused_leaves(example)
        if headings := induce_headings(examples):
            extraction = replace(Extraction.induce(examples), extra_leaves=extraction.extra_leaves)
            for example in examples:
                example.paths = markup.leaf_paths(example.source)
        self._unlabelled = find_unlabelled(examples)
        self._routes = [list(routes(example)) for example in examples]
        schema = Schema.induce(
            examples, self._routes, dtd, collapsed=collapsed, is_selective=extraction.is_selective
        )
        _check_size(schema, len(extraction.operations), has_dtd=bool(dtd))
        scopes = Scopes.induce(examples if is_record else [], schema.label_ids)
        self.method = Building(
            reader=reader,
            target_format=target_format,
            renaming=Renaming.induce(sources if reader.varies_by_site else [], markup.tokens),
            inline=InlineMarkup.induce(examples if is_record or schema.is_flat else [], markup),
            headings=headings,
            encoder=LeafEncoder(markup, extraction.coded_paths(examples, widths), is_record),
            extraction=extraction,
            schema=schema,
            scopes=scopes,
            constraints=Constraints.induce(examples, schema, scopes, is_record, extraction.skipped),
            spacing=Spacing.induce(examples),
            # A tag that holds both values and further tags means another thing at each depth.
            shares_fields=is_record and not schema.has_mixed_tag,
            confidence=ValueConfidence.induce(examples, schema),
        )

        self.problem = self._renumbered(self.method.encode(sources, grow=True))
        self.best_rewards = self._weights = weights
        truth = self._encode_targets(np.arange(len(examples)), self.problem)
        self.task = self._task_maker(self.problem, truth)()
        matters = (np.diff(truth.first_applications) > 0) | (truth.unlabelled > 0)
        matters[self.problem.first_leaves[:-1]] = True  # the root is chosen there
        self.method.encoder.learn_boilerplate(sources, self.problem.leaves, matters)
        if len(examples) > 1:
            ids, bounds = self.problem.indices, self.problem.indptr
            by_source = np.split(ids, bounds[self.problem.first_leaves[1:-1]])
            useful = ids[np.repeat(matters, np.diff(bounds))]
            private = self.method.encoder.private_values(by_source, useful)
            self.method = self.method.with_table(replace(self.method.table, private=private))
        if is_record:
            with_kinds = extraction.with_kinds(examples, self.problem.paths)
            self.method = replace(self.method, extraction=with_kinds)

    def calibrate(self, model: TreeModel, holdouts: list[Holdout]) -> TreeModel:
        method = self.method
        if outcomes := list(self._judge(model)):
            rows, is_right, shares = map(np.array, zip(*outcomes, strict=True))
            fitted = method.confidence.calibrator.fit(
                rows, is_right, shares, n_rising=rows.shape[1] - 1
            )
            method = replace(method, confidence=replace(method.confidence, calibrator=fitted))
        return replace(model, method=method)

    def shard(self, examples: ExampleIds) -> Shard:
        problem = self.method.encode([self.examples[i].source for i in examples], grow=False)
        make_task = self._task_maker(problem, self._encode_targets(examples, problem))
        counts = self.task.input_counts(), len(self.problem.leaves)
        return Shard(examples, partial(make_task, counts))

    def rebuild(self) -> list[Any]:
        """Return what the oracle alone builds, which no model can beat on these examples."""
        run(Expert(untrained_environment(self.task)), np.arange(len(self.examples), dtype=np.int64))
        roots = self.method.assemble(
            [each.source for each in self.examples], self.problem, self.task
        )
        return list(map(self.method.target_format.write, roots))

    def _renumbered(self, problem: TreeProblem) -> TreeProblem:
        counts = count_ids(problem.indices, len(self.method.table.features))
        table, of_values, of_features = self.method.table.by_frequency(counts)
        self.method = self.method.with_table(table)
        for values in problem.leaves[:, 1:], problem.nodes[:, 2]:
            values[:] = of_values[values]
        return problem._replace(indices=of_features[problem.indices])

    def _judge(self, model: TreeModel) -> Iterator[tuple[Evidence, bool, float]]:
        """Give the evidence, the outcome and the weight of values from some examples and copies."""
        step, n_leaves = len(self.examples) // _MOST_JUDGED + 1, 0
        for index in range(0, len(self.examples), step):
            example = self.examples[index]
            if (n_leaves := n_leaves + len(example.source.texts)) > _MOST_JUDGED_LEAVES:
                return
            copies = list(copies_of(example, index // step))
            built = self.method.weigh(model, [each.source for each in copies])
            for copy, (source, items, values, _, assembler) in zip(copies, built, strict=True):
                wanted, texts_at = copy.values.copy(), _texts_at(assembler.assemble(items, source))
                weight = copy.weight * max(len(values), 1) ** settings.VALUE_POWER
                for element, texts, evidence in values:
                    label = self.method.schema.labels[items[element, LABEL]]
                    key = label, texts_at.get(self.method.key_of(items, element), "")
                    wanted[key] -= 1
                    is_open = self._unlabelled[index][copy.leaves[items[texts[0], LEAF]]]
                    if copy.label in (None, label) and not (example.unlabelled and is_open):
                        yield evidence, wanted[key] >= 0, weight

    def _task_maker(self, problem: TreeProblem, truth: AlignedTargets) -> partial[TreeTask]:
        method = self.method
        # Training goes without scopes, to learn the bounds of records that lie in none. A copy of
        # the schema has no compiled grammar yet, so it can be sent to a worker.
        parts = method.extraction, replace(method.schema), method.restrictions(Scopes([], []))
        n_features = len(method.table.features)
        return partial(TreeTask, problem._replace(pieces=[], paths=()), *parts, n_features, truth)

    def _encode_targets(self, indices: ExampleIds, problem: TreeProblem) -> AlignedTargets:
        truth = encode_targets(
            [self.examples[index] for index in indices],
            [self._routes[index] for index in indices],
            self._weights[indices],
            [self._unlabelled[index] for index in indices],
            problem,
            self.method.extraction,
            self.method.schema,
        )
        return truth._replace(has_many_values=sum(map(len, self._routes)) >= settings.MANY_VALUES)


def _texts_at(root: Element) -> dict[ValueKey, str]:
    texts: dict[ValueKey, str] = {}
    for each in list_elements([root]):
        texts[each.item, None] = " ".join(each.text().split())
        texts.update({(each.item, name): value for name, value in each.attributes.items()})
    return texts


def _check_size(schema: Schema, n_operations: int, *, has_dtd: bool) -> None:
    """Refuse what `TreeTask` has no columns for, before the tables of all pairs of tags exist."""
    moves, n_tags = [move for of_tag in schema.moves.values() for move in of_tag], len(schema.moves)
    n_actions = len(moves) + (1 + any(len(move) > 1 for move in moves)) * (n_tags + 1)
    check_width(
        n_actions,
        f"{'y and the schema have' if has_dtd else 'y has'} {n_tags:,} distinct tags or keys, with "
        f"{len(moves):,} ways to put a child or a text into one. They need {n_actions:,} actions",
        "Give a schema that allows less, or none." if has_dtd else KEYS_ADVICE,
    )
    n_roots = len(schema.roots)
    check_width(n_roots, f"y has {n_roots:,} distinct roots, by tag and categorical attributes")
    ways = f"The values in y are made from their sources in {n_operations:,} distinct ways"
    check_width(n_operations + 1, f"{ways}. Taking nothing is one more")
