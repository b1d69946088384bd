"""What selecting learns from: pages with their options, and which of those are right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import Floats
from crsklearn._documents.layouts import Layouts
from crsklearn._engine.decoding.episodes import Expert, run
from crsklearn._engine.policy import ExampleIds, untrained_environment
from crsklearn._estimator.limits import check_width
from crsklearn._estimator.training import Holdout
from crsklearn._input.ragged import offsets_of
from crsklearn._parallel.shards import Shard
from crsklearn.trees._audit import Audit
from crsklearn.trees._feature_table import FeatureTable
from crsklearn.trees._model import TreeModel
from crsklearn.trees._pairs import Pairs
from crsklearn.trees._training import KEYS_ADVICE, TreeTrainingSet
from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._audit import audit_page
from crsklearn.trees.select._confidence import FieldConfidence, Outcome
from crsklearn.trees.select._encoder import OF_LISTS, OF_ONE_SITE, PORTABLE
from crsklearn.trees.select._evidence import list_values, page_margin, scores_of, weigh_values
from crsklearn.trees.select._fields import N_COLUMNS, Field, list_kinds, read_labels
from crsklearn.trees.select._method import Selecting
from crsklearn.trees.select._new_sites import NewSiteConfidence, share_named
from crsklearn.trees.select._rules import induce_rules
from crsklearn.trees.select._task import AWAY, SelectionTask
from crsklearn.trees.select._truth import find_truth

_N_FOLDS = 3


class SelectingSet(TreeTrainingSet):
    """`layouts` numbers the layout of each page."""

    method: Selecting
    task: SelectionTask

    def __init__(self, pairs: Pairs, fields: list[Field], layouts: Sequence[int]) -> None:
        if len(layouts) < 2:
            raise ValueError(
                "Selecting needs two or more documents, since it learns only what they share. "
                "For one, pass method='building'."
            )
        _check_size(fields)
        self._layouts = np.array(layouts)
        self._labels = [read_labels(target, fields) for target in pairs.targets]
        rules, kinds = induce_rules(pairs.sources, self._labels, fields, len(set(layouts)))
        _check_size(fields, len(rules))
        has_few_layouts = len(set(layouts)) < settings.MANY_LAYOUTS
        self.method = Selecting(
            new_sites=NewSiteConfidence.induce(pairs.sources) if has_few_layouts else None,
            reader=pairs.reader,
            target_format=pairs.target_format,
            fields=fields,
            rules=rules,
            candidate_kinds=kinds,
            pools_copies=True,
            table=FeatureTable(),
            confidence=FieldConfidence.fit(Layouts.induce(pairs.sources), [[]] * len(fields), []),
        )
        self._pages = [self.method.encode(source, grow=True) for source in pairs.sources]
        self._counts = self._drop_rare_features()
        self._truths = [
            find_truth(page, fields, labels, weight)
            for page, labels, weight in zip(self._pages, self._labels, pairs.weights, strict=True)
        ]
        everything = np.arange(len(self._pages), dtype=np.int64)
        self.task = self._task_maker(everything)()
        self.best_rewards = np.array([truth.best_reward() for truth in self._truths])
        self.folds = [fold for fold in _make_folds(self._layouts) if 0 < len(fold) < len(layouts)]

        run(Expert(untrained_environment(self.task)), everything)
        if new_sites := self.method.new_sites:
            outputs = map(self.task.output, range(len(self._pages)))
            named = map(partial(share_named, fields=fields), self._pages, outputs)
            share = float(np.mean([each or 0 for each in named]))
            # Pages of all kinds have rows, so there the names always count.
            new_sites = replace(new_sites, named=1.0 if any(f.rows for f in fields) else share)
            self.method = replace(self.method, new_sites=new_sites)
        self.audit, outcomes = Audit(pairs), list[bool]()
        for index, (page, labels) in enumerate(zip(self._pages, self._labels, strict=True)):
            outcomes += audit_page(
                self.audit, self.method, index, page, labels, self.task.output(index)
            )
        #: The share of the values that the oracle gives back whole, and with their own white space.
        self.verbatim = sum(outcomes) / max(len(outcomes), 1)

    def calibrate(self, model: TreeModel, holdouts: list[Holdout]) -> TreeModel:
        outcomes: list[list[Outcome]] = [[] for _ in self.method.fields]
        margins, episodes = [], []
        for policy, unseen in holdouts:
            known = set(np.delete(self._layouts, unseen).tolist())
            decisions = policy.record(self.task, unseen, model.beam_size)
            for episode, index in enumerate(unseen.tolist()):
                steps = self.task.output(index)
                scores = scores_of(decisions, episode, steps)
                page, is_known = self._pages[index], self._layouts[index] in known
                if any(each.texts for each in self._labels[index]):
                    margins.append(page_margin(steps, scores))
                    values = list_values(page, steps, self.method.fields)
                    episodes.append((page, steps, values, scores, is_known))
                for field, outcome in self._judge(index, scores, is_known):
                    outcomes[field].append(outcome)
        confidence = FieldConfidence.fit(self.method.confidence.layouts, outcomes, margins)
        method = replace(self.method, confidence=confidence)
        usual = float(np.median([method.rate(confidence, *each)[1] for each in episodes] or [0]))
        confidence = replace(confidence, usual_support=usual)
        return replace(model, method=replace(method, confidence=confidence))

    def shard(self, examples: ExampleIds) -> Shard:
        return Shard(examples, self._task_maker(examples))

    def _task_maker(self, examples: ExampleIds) -> partial[SelectionTask]:
        unneeded: dict[str, Any] = {"source": None, "results": []}
        pages = [self._pages[index]._replace(**unneeded) for index in examples]
        truths = [self._truths[index] for index in examples]
        return partial(SelectionTask, pages, *self.method.shape(), truths, self._counts)

    def _judge(
        self, index: int, scores: list[Floats], is_known_layout: bool
    ) -> Iterator[tuple[int, Outcome]]:
        """Compare the values that the task has just selected from a page with its labels."""
        page, fields, steps = self._pages[index], self.method.fields, self.task.output(index)
        found, n_alike = (
            list_values(page, steps, fields),
            np.sum(self._layouts == self._layouts[index]),
        )
        of_layout = 1.0 if is_known_layout else float(n_alike) ** settings.LAYOUT_POWER
        for odds, weighed in weigh_values(page, steps, found, fields, scores):
            field = weighed[0][0].field
            texts, *_, is_partial = self._labels[index][field]
            separator = fields[field].separator
            wanted = Counter(texts if separator is None else [separator.join(texts)])
            weight = len(weighed) ** settings.ITEM_POWER * of_layout
            for value, evidence in weighed if texts or not is_partial else ():
                if (is_right := wanted[value.text] > 0) or not is_partial:
                    yield field, Outcome(evidence, is_known_layout, is_right, weight)
                wanted[value.text] -= 1
            if texts and (wrong := odds.runner_up(set(texts))):
                yield (
                    field,
                    Outcome(
                        wrong, is_known_layout, False, settings.LACKING * weight * len(weighed)
                    ),
                )

    def _drop_rare_features(self) -> NDArray[np.int64]:
        """Drop the features of only one page, which are most. Count the others, for dropout.

        Site dropout takes those with a count of -1.
        """
        n_pages, n_layouts = np.zeros((2, len(self.method.table.features)), np.int64)
        for _, alike in groupby(np.argsort(self._layouts), self._layouts.__getitem__):
            features = [self._pages[index].features for index in alike]
            for each in features:
                n_pages[each] += 1  # once, however often it is listed
            n_layouts[np.concatenate(features)] += 1
        keep, is_local = n_pages > 1, n_layouts == 1
        templates = self.method.table.features.to_array()[:, 0]
        if self.method.new_sites:
            is_local = np.isin(templates, OF_ONE_SITE)
            has_lists = any(field.is_list for field in self.method.fields)
            keep &= is_local | np.isin(templates, PORTABLE + OF_LISTS * has_lists)
        table, _, moved = self.method.table.by_frequency(n_pages)
        order = np.argsort(moved)
        numbers = (np.cumsum(keep[order]) - 1).astype(np.int32)[moved]
        for index, page in enumerate(self._pages):
            is_kept = keep[page.features]
            self._pages[index] = page._replace(
                first_features=offsets_of(is_kept)[page.first_features],
                features=numbers[page.features[is_kept]],
            )
        self.method = replace(self.method, table=table.select(keep[order]))
        counts = np.where(is_local, -1, np.where(n_layouts > 1, n_layouts, n_pages))
        return counts[order][keep[order]]


def _check_size(fields: Sequence[Field], n_rules: int = 0) -> None:
    """Refuse what `SelectionTask` has no columns for. Until `n_rules` is known, it is 0."""
    n_lists = sum(field.is_list for field in fields)
    n_columns = sum(N_COLUMNS[kind] for kind in list_kinds(fields)) + n_rules
    check_width(
        n_columns,
        f"y has {len(fields):,} fields, of which {n_lists:,} are lists. They count as "
        f"{'' if n_rules else 'at least '}{n_columns:,}",
        f"A field counts once, a list {AWAY + 1} times, and each way to read a field's values once "
        f"more. {KEYS_ADVICE}",
    )


def _make_folds(layouts: NDArray[np.int64]) -> Iterator[ExampleIds]:
    """Each has some layouts whole, as unseen sites, and a few pages of the others."""
    ranks, seen = [], Counter[int]()
    for layout in layouts.tolist():
        ranks.append(seen[layout])
        seen[layout] += 1
    for fold in range(_N_FOLDS):
        is_unseen = (layouts % _N_FOLDS == fold) | (np.array(ranks) % (2 * _N_FOLDS) == 2 + fold)
        yield np.flatnonzero(is_unseen).astype(np.int64)
