"""An estimator's side of a fit on the engine, and the epochs that make a model of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy
from crsklearn._estimator.fit_loop import IterativeModel
from crsklearn._estimator.fitted import check_range
from crsklearn._estimator.learner import Training
from crsklearn._estimator.reward_check import warn_if_worse
from crsklearn._input.ragged import Predictions
from crsklearn._parallel.averaging import AveragedTraining
from crsklearn._parallel.replicas import ReplicatedTraining
from crsklearn._parallel.shards import Shard, ShardedTraining, Workers, deal

WIDEST_BEAM = 10**6
#: A few hundred examples are enough to see how a policy does on new ones.
LARGEST_HOLDOUT = 200
#: How many epochs `history_` keeps under `partial_fit`, whose stream may never end.
LONGEST_HISTORY = 1000
#: max_iter="auto" takes so many epochs, and more only until the examples score _WELL_FITTED.
FEWEST_AUTO_EPOCHS, _WELL_FITTED = 10, 0.998
_EPOCHS_BETWEEN_CHECKS = 5

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class EngineModel(IterativeModel):
    """A policy. A subclass adds what it takes to turn input into a task, and a task into output."""

    #: The share of all features' importance that `compact` may drop.
    negligible: ClassVar[float] = 0.002

    policy: Policy
    beam_size: int

    def __post_init__(self) -> None:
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
    #: A number for each example. Those with the same one had better share a shard.
    groups: NDArray[np.int64] | None = None
    #: Whether `make_model` uses its holdout. If so, an epoch stops before its last examples.
    needs_holdout = False
    #: Sets of examples for `calibrate`. Each costs a further fit, on all the other examples.
    folds: Sequence[ExampleIds] = ()
    #: The most epochs that max_iter="auto" may take.
    auto_epochs = FEWEST_AUTO_EPOCHS

    def make_model(self, trained: EngineModel, holdout: Holdout) -> M:
        """Add the estimator's own fields to those that the engine has learned."""
        raise NotImplementedError

    def calibrate(self, model: M, holdouts: list[Holdout]) -> M:
        """Adjust a model by how each of the `folds` went for a policy that has not seen it."""
        return model

    def shard(self, examples: ExampleIds) -> Shard:
        """Say how a worker makes the task of only these examples."""
        raise NotImplementedError(f"n_shards needs {type(self).__name__}.shard.")

    def distrust(self, is_pseudo: NDArray[np.bool_]) -> None:
        """Do not hold out the examples that this marks, unless hardly any other is left."""
        others = np.flatnonzero(~is_pseudo)
        self.trusted = others if 1 < len(others) < len(is_pseudo) else None

    def n_examples(self) -> int:
        return self.task.traits.n_examples

    def shards(self, n_shards: int, seed: int) -> list[Shard]:
        """Divide the examples, or return no shard to train on `task` itself."""
        parts = deal(self.n_examples(), self.groups, n_shards, seed) if n_shards > 1 else []
        return list(map(self.shard, parts))

    def can_replicate(self) -> bool:
        """Tell whether all shards can stay in memory, with features numbered before training."""
        return not self.task.traits.calls_python

    def initial_policy(self, earlier: LinearPolicy) -> LinearPolicy:
        """Return the weights to go on from. `task` numbers features as they do, new ones last."""
        return earlier


class EngineTrainer(Generic[M]):
    """Lets an estimator's learner train on a training set, with shuffling and early stopping."""

    def __init__(
        self, estimator: Any, data: TrainingSet[M], earlier: M | None, partial: bool
    ) -> None:
        learner = estimator._learner()
        self._data, self._partial, self._resumes = data, partial, earlier is not None
        self._beam_size = beam_size = int(getattr(estimator, "beam_size", 1))
        self._random = check_random_state(estimator.random_state)
        initial = None
        if earlier is not None:
            initial = data.initial_policy(earlier.linear_policy("fit"))
            # Or else an integer seed would repeat the same shuffles and dropout.
            self._random = np.random.RandomState([self._random.randint(2**31 - 1), earlier.n_iter_])
        seed = int(self._random.randint(2**31 - 1))

        self._training: Training
        if sharded := _start_on_shards(estimator, data, initial, beam_size, seed):
            self._training, self._play = sharded, sharded.play
        else:
            self._training = learner._start(data.task, beam_size, seed, initial)
            self._play = lambda policy, examples: policy.play(data.task, examples, beam_size)
        fewest = most = estimator.max_iter
        if most == "auto":
            fewest = FEWEST_AUTO_EPOCHS
            # A learner that starts anew in each epoch gains nothing from more of them.
            most = data.auto_epochs if self._training.accumulates else fewest
        self.n_epochs: int = learner._n_epochs(most, partial)
        self._checks = range(
            learner._n_epochs(fewest, partial), self.n_epochs, _EPOCHS_BETWEEN_CHECKS
        )
        self.has_converged = False

        self._examples, self._validation = np.arange(data.n_examples(), dtype=np.int64), None
        if estimator.early_stopping and not partial:
            share = estimator.validation_fraction
            self._validation = data.validation
            if data.trusted is not None:
                _, self._validation = hold_out(data.trusted.copy(), share, self._random)
            if self._validation is None:
                self._examples, self._validation = hold_out(self._examples, share, self._random)
            else:
                self._examples = np.setdiff1d(self._examples, self._validation)
        self._patience, self._epoch = estimator.n_iter_no_change, 0
        self._best: Policy | None = None
        self._best_score, self._best_epoch = -np.inf, 0
        self._holdout: Holdout | None = None
        self._n_supervised = None if partial else learner._n_supervised_epochs()
        #: What learning from rewards has started from.
        self._start: Policy | None = None
        if self._n_supervised == 0:
            self._start = LinearPolicy.at_start(data.task, initial)
        self._folds = [
            _Fold(lambda: learner._start(data.task, beam_size, seed), self._examples, fold, seed)
            for fold in data.folds
        ]

    def run_epoch(self) -> dict[str, float]:
        self._epoch += 1
        order = self._random.permutation(self._examples)
        if n_late := self._holdout_size():
            if (trusted := self._data.trusted) is not None:
                order = order[np.argsort(np.isin(order, trusted), kind="stable")]
                n_late = min(n_late, len(trusted))
            outcomes, policy = self._training.split_epoch(order[:-n_late], order[-n_late:])
            self._holdout = Holdout(policy, order[-n_late:])
        else:
            outcomes = self._training.epoch(order)
        figures = {
            "loss": float(outcomes.losses.sum() / max(outcomes.n_decisions.sum(), 1)),
            "train_score": self._score(outcomes, self._examples),
        }
        if self._validation is not None:
            policy = self._training.policy()
            score = self._score(self._play(policy, self._validation), self._validation)
            figures["validation_score"] = score
            if score > self._best_score:
                self._best, self._best_score, self._best_epoch = policy, score, self._epoch
            self.has_converged = self._epoch - self._best_epoch >= self._patience
        elif self._epoch in self._checks:
            outcomes = self._play(self._training.policy(), self._examples)
            self.has_converged = self._score(outcomes, self._examples) >= _WELL_FITTED
        if self._start and (self.has_converged or self._epoch == self.n_epochs):
            end = self._best or self._training.policy()
            warn_if_worse(self._play, self._start, end, self._examples)
        if self._epoch == self._n_supervised:
            self._start = self._training.policy()
        return figures

    def make_model(self, so_far: IterativeModel) -> M:
        policy = self._best or self._training.policy()
        history = so_far.history_[-LONGEST_HISTORY if self._partial else 0 :]
        trained = EngineModel(
            policy=policy, beam_size=self._beam_size, history_=history, n_iter_=so_far.n_iter_
        )
        unseen = self._examples if self._validation is None else self._validation
        model = self._data.make_model(trained, self._holdout or Holdout(policy, unseen))
        n_epochs = self._best_epoch or self._epoch
        return self._data.calibrate(model, [fold.holdout(n_epochs) for fold in self._folds])

    def _holdout_size(self) -> int:
        """Tell how many of this epoch's last examples are to be a holdout. They must be new."""
        is_due = self._epoch == (1 if self._training.accumulates else self.n_epochs)
        if not (is_due and self._data.needs_holdout and self._validation is None):
            return 0
        size = len(self._examples)
        return size if self._resumes else min(size // 5, LARGEST_HOLDOUT)

    def _score(self, outcomes: Outcomes, examples: ExampleIds) -> float:
        """Return the share of the best possible reward, or the mean reward if that is not known."""
        totals = self._data.best_rewards
        best = len(examples) if totals is None else float(totals[examples].sum())
        return float(outcomes.rewards.sum()) / best if best else 1.0


def _start_on_shards(
    estimator: Any, data: TrainingSet[M], earlier: LinearPolicy | None, beam_size: int, seed: int
) -> ShardedTraining | None:
    """Return the training on shards that suits the data, or None to train on its task."""
    learner, n_shards, n_jobs = estimator._learner(), int(estimator.n_shards), estimator.n_jobs
    if not data.can_replicate():
        if shards := data.shards(n_shards, seed):
            workers = Workers(n_shards, n_jobs)
            return AveragedTraining(learner, data.task, shards, workers, earlier, beam_size, seed)
    elif n_shards > 1:
        parts = deal(data.n_examples(), data.groups, n_shards, seed)
        return ReplicatedTraining(
            learner, data.task, parts, data.shard, n_jobs, earlier, beam_size, seed
        )
    return None


class _Fold:
    """A further fit, from nothing, that leaves some examples out. It trains only when asked."""

    def __init__(
        self, start: Callable[[], Training], examples: ExampleIds, unseen: ExampleIds, seed: int
    ) -> None:
        self._start, self._examples, self._unseen = start, np.setdiff1d(examples, unseen), unseen
        self._random, self._n_epochs = np.random.default_rng(seed), 0

    def holdout(self, n_epochs: int) -> Holdout:
        if not self._n_epochs:
            self._training = self._start()
        while self._n_epochs < n_epochs:
            self._training.epoch(self._random.permutation(self._examples))
            self._n_epochs += 1
        return Holdout(self._training.policy(), self._unseen)


def hold_out(
    examples: ExampleIds, share: float, random: np.random.RandomState
) -> tuple[ExampleIds, ExampleIds]:
    """Return the examples to train on, and those for `early_stopping`."""
    if len(examples) < 2:
        raise ValueError("early_stopping needs at least two labelled examples: one to hold out.")
    size = np.clip(round(share * len(examples)), 1, len(examples) - 1)
    random.shuffle(examples)
    return examples[size:], examples[:size]
