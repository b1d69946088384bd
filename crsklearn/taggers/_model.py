"""A fitted tagger."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.episodes import Actor, run
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.training import WORTHLESS
from crsklearn._input.constraints import read_constraints
from crsklearn._input.ragged import Predictions
from crsklearn._labelling.counts import CorpusCounts
from crsklearn._labelling.model import LabellingModel
from crsklearn._labelling.problem import LabellingProblem
from crsklearn._labelling.task import LabellingTask, whole_sequences
from crsklearn._labelling.temperature import Scores, probabilities
from crsklearn._labelling.transitions import Transitions
from crsklearn.features._tokens import Tokens
from crsklearn.taggers._confidence import CalibrationSample

TaskType = Callable[..., LabellingTask]
#: A call on more tokens would gain nothing, and leave large buffers behind.
_FEW_TOKENS = 500


@dataclass(frozen=True, eq=False, kw_only=True)
class TaggerModel(LabellingModel):
    temperature_: float
    #: The label of most tokens, or -1, and the temperature of tokens that get another.
    background: int
    rare_temperature: float
    scheme_: str
    #: The tagger's parameters that shaped its task.
    task_params: dict[str, Any]
    #: As in `LabellingProblem`, like the next two.
    allowed: Transitions | None
    strict: bool
    joined: NDArray[np.uint32] | None
    # Only further training needs the rest.
    counts: CorpusCounts | None
    calibration: CalibrationSample | None
    #: The sample weight that counts as 1.
    weight_unit: float | None
    #: The "train_score" that `fit` ended with, or 0 without one. Later batches are to reach it too.
    fit_score: float

    def with_word_scores(self, X: Any) -> Any:
        """Score raw words ahead, unless a decision needs their features for more than a sum."""
        if type(X) is list or not isinstance(self.policy, LinearPolicy) or self.joined is not None:
            return X
        weights, *others = self.policy.heads
        is_fit = (weights.n_inputs, weights.width) == (self.encoder.n_features, len(self.labels))
        return self.encoder.with_word_scores(X, weights) if is_fit and not others else X

    def tag(self, X: Any, known: Any, allowed: Any, task_type: TaskType) -> Predictions[list[Any]]:
        """A short call takes up the task and actor of an earlier one, with all that they cache."""
        tokens = self.encoder.encode(X, grow=False)
        is_short = len(tokens.dense) <= _FEW_TOKENS and known is None and allowed is None
        if not (is_short and isinstance(self.policy, LinearPolicy)):
            self.play(task := task_type(self._problem(tokens, known, allowed), **self.task_params))
            return Predictions(task.named_labels(self.labels))
        try:
            task, actor = self._idle.pop()
            task.turn_to(tokens, whole_sequences(tokens.offsets))
        except IndexError:
            task = task_type(self._problem(tokens), **self.task_params)
            actor = self.policy.actor(task, self.beam_size)
        run(actor, np.arange(len(tokens.offsets) - 1, dtype=np.int64))
        labels = Predictions(task.named_labels(self.labels))
        self._idle.append((task, actor))
        return labels

    @cached_property
    def _idle(self) -> list[tuple[LabellingTask, Actor]]:
        """There are as many as threads have called at once."""
        return []

    def problem(self, X: Any, known: Any, allowed: Any) -> LabellingProblem:
        """Read the arguments of `predict`."""
        return self._problem(self.encoder.encode(X, grow=False), known, allowed)

    def _problem(self, tokens: Tokens, known: Any = None, allowed: Any = None) -> LabellingProblem:
        return LabellingProblem(
            tokens,
            self.encoder.n_features,
            len(self.labels),
            whole_sequences(tokens.offsets),
            self.allowed,
            self.strict,
            self.joined,
            read_constraints(known, allowed, self.labels, tokens.offsets),
        )

    def probabilities(self, scores: Scores) -> NDArray[np.float64]:
        is_rare = (scores.argmax(axis=1, keepdims=True) != self.background) & (self.background >= 0)
        return probabilities(scores, np.where(is_rare, self.rare_temperature, self.temperature_))

    def trimmed(self, *, is_whole_fit: bool = True) -> Self:
        """Keep what `partial_fit` needs, but not a warm start: the features that have weights."""
        if not (isinstance(self.policy, LinearPolicy) and self.fit_score):
            return self
        model = self._with_used(self.policy.trim(WORTHLESS) if is_whole_fit else self.policy)
        return replace(model, policy=model.linear_policy("fit").with_new_average())

    def restricted_to(self, policy: LinearPolicy) -> Self:
        return replace(self, counts=None, calibration=None, weight_unit=None)._with_used(policy)

    def _with_used(self, policy: LinearPolicy) -> Self:
        if not self.encoder.is_named:
            return replace(self, policy=policy)
        keep, joined, counts = policy.used_inputs(), self.joined, self.counts
        if joined is not None:
            keep |= joined > 0
            joined = joined[keep]
        if counts is not None:
            counts = replace(counts, feature_counts=counts.feature_counts[keep])
        policy, encoder = policy.take(np.flatnonzero(keep)), self.encoder.select(keep)
        return replace(self, policy=policy, encoder=encoder, joined=joined, counts=counts)
