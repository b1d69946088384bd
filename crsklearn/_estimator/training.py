"""An estimator's side of a fit on the engine: its training set, and the model made of that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy
from crsklearn._estimator.fit_loop import IterativeModel
from crsklearn._estimator.fitted import check_range
from crsklearn._input.ragged import Predictions
from crsklearn._parallel.shards import Shard, partition

WIDEST_BEAM = 10**6
#: max_iter="auto" takes at least so many.
FEWEST_AUTO_EPOCHS = 10

#: The share of all features' importance that a large model does not keep.
WORTHLESS = 0.0003

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class EngineModel(IterativeModel):
    """A policy. A subclass adds what it takes to turn input into a task, and a task into output."""

    policy: Policy
    beam_size: int

    @property
    def negligible(self) -> float:
        """The share of all features' importance that `compact` may drop."""
        return 0.002

    def check_stored(self) -> None:
        check_range("beam_size", self.beam_size, range(1, WIDEST_BEAM + 1))

    def play(self, task: Task, first: int = 0) -> Outcomes:
        """Take the decisions of a task's examples, from `first` on."""
        examples = np.arange(first, task.traits.n_examples, dtype=np.int64)
        return self.policy.play(task, examples, self.beam_size)

    def rank(
        self, task: Task, n: Any, outputs: Callable[[], Sequence[T]]
    ) -> Predictions[list[tuple[T, float]]]:
        """Give each example's `n` best outputs with their scores. `outputs` reads the task's."""
        policy = self.linear_policy("predict_nbest")
        if isinstance(n, bool) or not isinstance(n, Integral) or not 0 < int(n) < 2**31:
            raise ValueError(f"predict_nbest needs an integer n from 1 to 2**31 - 1. Got {n!r}.")
        examples = np.arange(task.traits.n_examples, dtype=np.int64)
        ranked: Predictions[list[tuple[T, float]]] = Predictions([] for _ in examples)
        for scores in policy.rank(task, examples, self.beam_size, int(n)):
            found = outputs()
            for example, score in scores.items():
                ranked[example].append((found[example], score))
        return ranked

    def linear_policy(self, user: str) -> LinearPolicy:
        if not isinstance(self.policy, LinearPolicy):
            raise TypeError(
                f"{user} needs linear weights, but this model was trained by Searn, which leaves "
                "classifiers. Any other learner will do."
            )
        return self.policy

    def trimmed(self) -> Self:
        """Return the model without what neither learning nor predicting has any use for."""
        if not isinstance(self.policy, LinearPolicy):
            return self
        return replace(self, policy=self.policy.trim(WORTHLESS).in_key_order())

    def restricted_to(self, policy: LinearPolicy) -> Self:
        """Return the model with a pruned policy, and without what that has no use for."""
        return replace(self, policy=policy)


M = TypeVar("M", bound=EngineModel)


class Holdout(NamedTuple):
    """A policy, and examples that it has not learned from in this fit, if any could be spared."""

    policy: Policy
    examples: ExampleIds


class TrainingSet(Generic[M]):
    """The examples of one fit. An estimator sets `task` and implements the first two methods."""

    task: Task
    #: The total reward of each example's correct output, if that is known. Scores are its share.
    best_rewards: NDArray[np.float64] | None = None
    #: The examples for `early_stopping`, where a random few would not do.
    validation: ExampleIds | None = None
    #: The examples that may be held out, if the others' targets are only a model's predictions.
    trusted: ExampleIds | None = None
    #: A number for each example. Examples with the same one stay in one shard if possible.
    groups: NDArray[np.int64] | None = None
    #: Whether `make_model` uses its holdout. If so, an epoch stops before its last examples.
    needs_holdout = False
    #: Sets of examples for `calibrate`. Each costs a further fit, on all the other examples.
    folds: Sequence[ExampleIds] = ()
    #: The most epochs that max_iter="auto" may take.
    auto_epochs = FEWEST_AUTO_EPOCHS
    #: `partial_fit` takes up to so many epochs, until the batch scores this, unless it is 0.
    batch_epochs, batch_score = 1, 0.0

    def make_model(self, trained: EngineModel, holdout: Holdout) -> M:
        """Add the estimator's own fields to those that the engine has learned."""
        raise NotImplementedError

    def calibrate(self, model: M, holdouts: list[Holdout]) -> M:
        """Adjust a model by how each of the `folds` went for a policy that has not seen it."""
        return model

    def finish(self, model: M) -> M:
        """Make a calibrated model ready to be stored."""
        return model

    def shard(self, examples: ExampleIds) -> Shard:
        """Say how a worker makes the task of only these examples."""
        raise NotImplementedError(f"n_shards needs {type(self).__name__}.shard.")

    def mark_pseudo_labels(self, is_pseudo: NDArray[np.bool_]) -> None:
        """Do not hold out the examples that this marks, unless hardly any other is left."""
        others = np.flatnonzero(~is_pseudo)
        self.trusted = others if 1 < len(others) < len(is_pseudo) else None

    def n_examples(self) -> int:
        return self.task.traits.n_examples

    def shards(self, n_shards: int, seed: int) -> list[Shard]:
        """Divide the examples, or return no shard to train on `task` itself."""
        parts = partition(self.n_examples(), self.groups, n_shards, seed) if n_shards > 1 else []
        return list(map(self.shard, parts))

    def can_replicate(self) -> bool:
        """Tell whether all shards can stay in memory, with features numbered before training."""
        return not self.task.traits.calls_python

    def initial_policy(self, earlier: LinearPolicy) -> LinearPolicy:
        """Return the weights to go on from. `task` numbers features as they do, new ones last."""
        return earlier
