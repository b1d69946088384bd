"""What a tagger learns from."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy
from crsklearn._estimator.training import FEWEST_AUTO_EPOCHS, EngineModel, Holdout, TrainingSet
from crsklearn._input.weights import mean_weight
from crsklearn._labelling.counts import CorpusCounts
from crsklearn._labelling.problem import LabellingProblem, training_pieces
from crsklearn._labelling.targets import Targets, label_array
from crsklearn._parallel.shards import Shard
from crsklearn.features._encoder import Encoder
from crsklearn.features._tokens import Tokens
from crsklearn.taggers._confidence import CalibrationSample, CalibrationScores
from crsklearn.taggers._model import TaggerModel
from crsklearn.taggers._options import allowed_transitions, number_joined

#: max_iter="auto" may go over small data until it has seen about so many tokens.
_ENOUGH_TOKENS, _MOST_AUTO_EPOCHS = 500_000, 50


class TaggerTrainingSet(TrainingSet[TaggerModel]):
    """What is the same for sequences in memory and in files. A subclass brings the tokens."""

    needs_holdout = True
    weight_unit: float

    def __init__(
        self,
        tagger: Any,
        earlier: TaggerModel | None,
        encoder: Encoder,
        labels: list[Any],
        counts: CorpusCounts,
        *,
        is_batch: bool = False,
    ) -> None:
        self.earlier, self.encoder, self.labels = earlier, encoder, labels
        self.task_params = tagger._task_params()
        self.make_task = partial(tagger._task_type, **self.task_params)
        allowed, self.scheme = allowed_transitions(tagger, labels, counts)
        enough = round(_ENOUGH_TOKENS / max(counts.n_tokens, 1))
        self.auto_epochs = min(max(enough, FEWEST_AUTO_EPOCHS), _MOST_AUTO_EPOCHS)
        self.is_batch = is_batch
        if is_batch and earlier and earlier.fit_score:
            self.batch_score = earlier.fit_score
            self.batch_epochs = _MOST_AUTO_EPOCHS if tagger.max_iter == "auto" else tagger.max_iter
        earlier_joined = earlier.joined if earlier else None
        empty = np.zeros(1, np.int64)
        #: The problem without its tokens.
        self.empty_problem = LabellingProblem(
            Tokens.from_indicators(empty, empty, np.empty(0, np.int32)),
            encoder.n_features,
            len(labels),
            np.empty((0, 5), np.int64),
            allowed,
            allowed is not None and self.scheme is None,
            number_joined(tagger, encoder, earlier_joined, strict=not is_batch),
            counts=counts,
        )

    def calibration_scores(
        self, policy: Policy, holdout: Holdout, sample: CalibrationSample, beam_size: int
    ) -> CalibrationScores:
        raise NotImplementedError

    def whole_policy(self, policy: Policy) -> Policy:
        """Undo `initial_policy`."""
        return policy

    def finish(self, model: TaggerModel) -> TaggerModel:
        if model.joined is None or not isinstance(model.policy, LinearPolicy):
            return model  # whose keys name only labels
        return replace(model, policy=model.policy.in_key_order())

    def make_model(self, trained: EngineModel, holdout: Holdout) -> TaggerModel:
        earlier = self.earlier
        sample = (earlier and earlier.calibration) or CalibrationSample.empty()
        found = self.calibration_scores(trained.policy, holdout, sample, trained.beam_size)
        assert self.empty_problem.counts is not None
        background = self.empty_problem.counts.majority_label()
        sample = sample.extended(found.first_scores, found.truth, found.fingerprints)
        temperature, rare = sample.temperatures(found.scores, background, earlier)
        return TaggerModel(
            **vars(replace(trained, policy=self.whole_policy(trained.policy))),
            classes_=np.sort(label_array(self.labels)),
            labels=self.labels,
            encoder=self.encoder,
            temperature_=temperature,
            background=background,
            rare_temperature=rare,
            scheme_=self.scheme or "none",
            task_params=self.task_params,
            allowed=self.empty_problem.allowed,
            strict=self.empty_problem.strict,
            joined=self.empty_problem.joined,
            counts=self.empty_problem.counts,
            calibration=sample,
            weight_unit=self.weight_unit,
            fit_score=self.batch_score if self.is_batch else trained.history_[-1]["train_score"],
        )


class SequenceTrainingSet(TaggerTrainingSet):
    """Sequences in memory."""

    def __init__(
        self,
        tagger: Any,
        earlier: TaggerModel | None,
        encoder: Encoder,
        tokens: Tokens,
        targets: Targets,
        *,
        is_batch: bool,
    ) -> None:
        counts = CorpusCounts.of(tokens, encoder.n_features, targets.truth)
        if earlier and earlier.counts:
            counts = counts.add(earlier.counts)
        super().__init__(tagger, earlier, encoder, targets.labels, counts, is_batch=is_batch)
        self.weight_unit = (earlier and earlier.weight_unit) or mean_weight(targets.weights)
        weights = (targets.weights / self.weight_unit).astype(np.float32)
        pieces = training_pieces(tokens.offsets, weights)
        self.sequences = pieces[:, 4]  # of the examples
        self._whole = self._problem = self.empty_problem._replace(
            tokens=tokens, pieces=pieces, truth=targets.truth, weights=weights
        )
        #: If the task has only the features of these sequences, their ids in the model.
        self._inputs = None
        if earlier and self._can_leave_other_rows(tagger, earlier):
            self._problem, self._inputs = self._whole.on_own_features()
        self.task, self.best_rewards = self.make_task(self._problem), self._whole.best_rewards()

    def shard(self, examples: ExampleIds) -> Shard:
        return Shard(examples, partial(self.make_task, self._problem.part(examples)))

    def initial_policy(self, earlier: LinearPolicy) -> LinearPolicy:
        return earlier if self._inputs is None else earlier.take(self._inputs)

    def whole_policy(self, policy: Policy) -> Policy:
        if self.earlier is None or self._inputs is None:
            return policy
        assert isinstance(policy, LinearPolicy)
        return self.earlier.linear_policy("fit").merge(policy, self._inputs, self._whole.n_features)

    def calibration_scores(
        self, policy: Policy, holdout: Holdout, sample: CalibrationSample, beam_size: int
    ) -> CalibrationScores:
        return CalibrationScores.gather(
            self._whole, self.task, policy, holdout, sample=sample, beam_size=beam_size
        )

    def _can_leave_other_rows(self, tagger: Any, earlier: TaggerModel) -> bool:
        """Tell whether further training can do without the weights of features that it lacks."""
        return len(self.labels) == len(earlier.labels) and tagger._learner()._allows_lazy_updates()
