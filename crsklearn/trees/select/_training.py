"""What selecting learns from: pages with their options, and which of those are right."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.layouts import Layouts
from crsklearn._documents.source import Source
from crsklearn._engine.decoding.episodes import Expert, run
from crsklearn._engine.policy import ExampleIds, untrained_environment
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn._input.ragged import offsets_of
from crsklearn._parallel.shards import Shard
from crsklearn.trees._feature_table import FeatureTable
from crsklearn.trees._pairs import Pairs
from crsklearn.trees.select._audit import Audit
from crsklearn.trees.select._calibration import Calibration, Outcome
from crsklearn.trees.select._fields import Field, read_labels
from crsklearn.trees.select._limits import check_selecting
from crsklearn.trees.select._model import SelectingModel
from crsklearn.trees.select._page import Page
from crsklearn.trees.select._rules import induce_rules
from crsklearn.trees.select._selection import Selection
from crsklearn.trees.select._task import SelectionTask
from crsklearn.trees.select._truth import find_truth
from crsklearn.trees.select._values import (
    Floats,
    list_values,
    page_margin,
    scores_of,
    weigh_values,
)

_N_FOLDS = 3
#: Confidences allow for this share of pages that lack a field, even if no example does.
_LACKING = 0.03


class SelectingSet(TrainingSet[SelectingModel]):
    """`layouts` numbers the layout of each page."""

    task: SelectionTask

    def __init__(self, pairs: Pairs, fields: list[Field], layouts: Sequence[int]) -> None:
        check_selecting(fields)
        self._layouts, self._sketches = np.array(layouts), Layouts.induce(pairs.sources)
        self._labels = [read_labels(target, fields) for target in pairs.targets]
        rules, sorts = induce_rules(pairs.sources, self._labels, fields)
        check_selecting(fields, len(rules))
        selection = Selection(
            pairs.reader, fields, rules, sorts, FeatureTable(), pairs.target_format
        )
        runs, self._pages = list[Source](), list[Page]()
        for own, page in (selection.encode(source, grow=True) for source in pairs.sources):
            runs.append(own)
            self._pages.append(page)
        self.conversion, self._n_layouts = self._drop_rare_features(selection)
        self._truths = [
            find_truth(page, fields, labels, weight)
            for page, labels, weight in zip(self._pages, self._labels, pairs.weights, strict=True)
        ]
        everything = np.arange(len(self._pages), dtype=np.int64)
        self.task = self._task_maker(everything)()
        self.best_rewards = np.array([truth.best_reward() for truth in self._truths])
        self.folds = list(_make_folds(self._layouts))

        run(Expert(untrained_environment(self.task)), everything)
        self.audit = Audit(pairs, selection)
        for index, parts in enumerate(zip(runs, self._pages, self._labels, strict=True)):
            self.audit.add(index, *parts, self.task.output(index))
        self.warnings = self.audit.warnings()

    def make_model(self, trained: EngineModel, holdout: Holdout) -> SelectingModel:
        return SelectingModel(
            **vars(trained),
            source_format_="html",
            explained_=self.audit.explained,
            untraced_=self.audit.untraced,
            conversion=self.conversion,
            calibration=Calibration.fit(self._sketches, [[] for _ in self.conversion.fields], []),
        )

    def calibrate(self, model: SelectingModel, holdouts: list[Holdout]) -> SelectingModel:
        outcomes: list[list[Outcome]] = [[] for _ in self.conversion.fields]
        margins = []
        for policy, unseen in holdouts:
            known = set(np.delete(self._layouts, unseen).tolist())
            decisions = policy.record(self.task, unseen, model.beam_size)
            for episode, index in enumerate(unseen.tolist()):
                scores = scores_of(decisions, episode)
                if any(each.texts for each in self._labels[index]):
                    margins.append(page_margin(self.task.output(index), scores))
                for field, outcome in self._judge(index, scores, self._layouts[index] in known):
                    outcomes[field].append(outcome)
        return replace(model, calibration=Calibration.fit(self._sketches, outcomes, margins))

    def shard(self, examples: ExampleIds) -> Shard:
        return Shard(examples, self._task_maker(examples))

    def _task_maker(self, examples: ExampleIds) -> partial[SelectionTask]:
        pages = [self._pages[index]._replace(pieces=[]) for index in examples]
        truths = [self._truths[index] for index in examples]
        return partial(SelectionTask, pages, *self.conversion.shape(), truths, self._n_layouts)

    def _judge(
        self, index: int, scores: list[Floats], is_familiar: bool
    ) -> Iterator[tuple[int, Outcome]]:
        """Compare the values that the task has just selected from a page with its labels."""
        page, fields, steps = self._pages[index], self.conversion.fields, self.task.output(index)
        found = list_values(page, steps, fields)
        for odds, weighed in weigh_values(page, steps, found, fields, scores):
            field = weighed[0][0].field
            texts, _, is_partial = self._labels[index][field]
            separator = fields[field].separator
            wanted = Counter(texts if separator is None else [separator.join(texts)])
            # The items of a list mostly stand or fall together, so each says less than one value.
            weight = len(weighed) ** -0.25
            for value, evidence in weighed if texts or not is_partial else ():
                if (is_right := wanted[value.text] > 0) or not is_partial:
                    yield field, Outcome(evidence, is_familiar, is_right, weight)
                wanted[value.text] -= 1
            if texts and (wrong := odds.runner_up(set(texts))):
                yield field, Outcome(wrong, is_familiar, False, _LACKING * weight * len(weighed))

    def _drop_rare_features(self, selection: Selection) -> tuple[Selection, NDArray[np.int64]]:
        """Drop the features of only one page, which are most. Count the layouts of the others."""
        n_pages, n_layouts = np.zeros((2, len(selection.table.features)), np.int64)
        for _, alike in groupby(np.argsort(self._layouts), self._layouts.__getitem__):
            features = [self._pages[index].features for index in alike]
            for each in features:
                n_pages[each] += 1  # once, however often it is listed
            n_layouts[np.concatenate(features)] += 1
        keep = n_pages > 1
        numbers = (np.cumsum(keep) - 1).astype(np.int32)
        for index, page in enumerate(self._pages):
            is_kept = keep[page.features]
            self._pages[index] = page._replace(
                first_features=offsets_of(is_kept)[page.first_features],
                features=numbers[page.features[is_kept]],
            )
        return replace(selection, table=selection.table.select(keep)), n_layouts[keep]


def _make_folds(layouts: NDArray[np.int64]) -> Iterator[ExampleIds]:
    """Each has some layouts whole, as unseen sites, and a few pages of the others."""
    ranks, seen = [], Counter[int]()
    for layout in layouts.tolist():
        ranks.append(seen[layout])
        seen[layout] += 1
    for fold in range(_N_FOLDS):
        is_unseen = (layouts % _N_FOLDS == fold) | (np.array(ranks) % (2 * _N_FOLDS) == 2 + fold)
        yield np.flatnonzero(is_unseen).astype(np.int64)
