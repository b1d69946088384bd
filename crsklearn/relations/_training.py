"""What relating learns from: each text with its true spans, and again with predicted ones."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from crsklearn._calibration import Calibrator
from crsklearn._engine.policy import ExampleIds
from crsklearn._estimator.state import to_state
from crsklearn._estimator.stored import checksum
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn._input.ragged import offsets_of
from crsklearn._input.relations import Related
from crsklearn._input.spans import SomeSpans
from crsklearn._labelling.targets import label_array
from crsklearn._parallel.shards import Shard
from crsklearn.relations._model import RelationModel, as_given, weigh
from crsklearn.relations._schema import Schema
from crsklearn.relations._task import UNRELATED, RelationTask
from crsklearn.relations._texts import SpannedText, Words
from crsklearn.spans._model import ExtractedSpan

#: The weights of what `weigh` gives, before any relation is known.
_PRIOR = Calibrator(np.array([0.7, 0.5, 0.5, 0.0]))
#: One text in so many is held out of a further fit, for the confidences.
_HELD_OUT = 4


class RelationSet(TrainingSet[RelationModel]):
    def __init__(
        self,
        texts: list[str],
        targets: list[Related],
        weights: list[float],
        extractor: Any,
        earlier: RelationModel | None,
    ) -> None:
        """`extractor` has been fitted on the spans of these texts."""
        words = [Words.read(text, at) for at, text in enumerate(texts)]
        links = [[(own[a], own[b], label) for a, b, label in found] for own, found in targets]
        given = (as_given(text, own) for text, (own, _) in zip(texts, targets, strict=True))
        read = list(map(SpannedText.read, words, given))
        self._schema = Schema.induce(read, links)
        if earlier and checksum(to_state(earlier.schema)) != checksum(to_state(self._schema)):
            raise ValueError("warm_start needs the same examples as before.")
        self._extractor, owners = extractor, list(range(len(texts)))
        for at, spans in _as_predicted(extractor, texts, targets, weights).items():
            owners.append(at)
            read.append(SpannedText.read(words[at], spans))
        self._spans = [span for text in read for span in text.spans]
        self._problem = problem = self._schema.encode(
            read, [links[at] for at in owners], [weights[at] for at in owners]
        )
        self.task = self._schema.task(problem)
        firsts, ends = problem.stretches.T
        n_related = offsets_of(problem.pairs["truth"] != UNRELATED)
        self.best_rewards = problem.weights * (n_related[ends] - n_related[firsts])
        self.groups = np.repeat(owners, [len(text.spans) for text in read])[
            problem.pairs["a"][firsts]
        ]
        unseen = np.flatnonzero(self.groups % _HELD_OUT == 1)
        self.folds = [unseen] if 0 < len(unseen) < len(firsts) else []

    def make_model(self, trained: EngineModel, holdout: Holdout) -> RelationModel:
        labels = list({label for ties in self._schema.ties for label, _ in ties})
        return RelationModel(
            **vars(trained),
            classes_=np.sort(label_array(labels)),
            spans_=self._extractor,
            schema=self._schema,
            calibrator=_PRIOR,
        )

    def calibrate(self, model: RelationModel, holdouts: list[Holdout]) -> RelationModel:
        for policy, unseen in holdouts:
            decisions, n_columns = policy.record(self.task, unseen, 1), len(self._schema.ties)
            pairs, columns, evidence = weigh(decisions, self._problem.pairs, self._spans, n_columns)
            calibrator = _PRIOR.fit(evidence, columns == pairs["truth"], n_rising=2)
            model = replace(model, calibrator=calibrator)
        return model

    def finish(self, model: RelationModel) -> RelationModel:
        return model.trimmed()

    def shard(self, examples: ExampleIds) -> Shard:
        whole = self._problem
        part = whole._replace(stretches=whole.stretches[examples], weights=whole.weights[examples])
        return Shard(examples, partial(RelationTask, part, self._schema.allowed))


def spans_of(target: Related) -> list[Any]:
    """Give them as a user would."""
    return [*target.spans, ...] if isinstance(target.spans, SomeSpans) else target.spans


def _as_predicted(
    extractor: Any, texts: list[str], targets: list[Related], weights: list[float]
) -> dict[int, list[ExtractedSpan]]:
    """Find the spans of each half of the texts, mistakes and all, by a fit on the other half."""
    halves = [range(first, len(texts), 2) for first in (0, 1)]
    found: dict[int, list[ExtractedSpan]] = {}
    spans: list[Any] = list(map(spans_of, targets))
    for own, other in halves, halves[::-1]:
        # Where spans may be unmarked, so may the relations of a predicted one.
        whole = [at for at in own if not isinstance(targets[at].spans, SomeSpans)]
        if whole and any(targets[at].spans for at in other):
            X, y, shares = ([each[at] for at in other] for each in (texts, spans, weights))
            with warnings.catch_warnings(action="ignore"):  # the fit on all texts has given them
                model = clone(extractor).set_params(early_stopping=False).fit(X, y, shares)
            found |= dict(zip(whole, model.extract([texts[at] for at in whole]), strict=True))
    return found
