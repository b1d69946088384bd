"""The epochs of a fit on the engine."""

from collections.abc import Callable
from typing import Any, Generic

import numpy as np
from sklearn.utils import check_random_state

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy
from crsklearn._estimator.fit_loop import EarlyStopping, IterativeModel
from crsklearn._estimator.learner import Training
from crsklearn._estimator.reward_check import is_worse
from crsklearn._estimator.training import FEWEST_AUTO_EPOCHS, EngineModel, Holdout, M, TrainingSet
from crsklearn._parallel.averaging import AveragedTraining
from crsklearn._parallel.replicas import ReplicatedTraining
from crsklearn._parallel.shards import ShardedTraining, Workers, partition

#: A few hundred examples are enough to see how a policy does on new ones.
LARGEST_HOLDOUT = 200
#: How many epochs `history_` keeps under `partial_fit`, whose stream may never end.
LONGEST_HISTORY = 1000
#: max_iter="auto" takes further epochs only until the examples score this.
_WELL_FITTED = 0.998
_EPOCHS_BETWEEN_CHECKS = 5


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
            # Reseed, since an integer seed would repeat the earlier shuffles and dropout.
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
        self._enough = _WELL_FITTED
        if partial and data.batch_score:
            self.n_epochs, self._enough = data.batch_epochs, data.batch_score
            self._checks = range(1, self.n_epochs)
        self.has_converged = False

        self._examples, self._validation = np.arange(data.n_examples(), dtype=np.int64), None
        if estimator.early_stopping and not partial:
            share = estimator.validation_fraction
            self._examples, self._validation = _split_off_validation(data, share, self._random)
        self._stopping, self._epoch = EarlyStopping[Policy](estimator.n_iter_no_change), 0
        self._holdout: Holdout | None = None
        self._n_supervised = None if partial else learner._n_supervised_epochs()
        #: What learning from rewards has started from.
        self._start: Any = None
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
            self.has_converged = self._stopping.has_stalled(self._epoch, score, lambda: policy)
        elif self._epoch in self._checks and figures["train_score"] >= self._data.batch_score:
            outcomes = self._play(self._training.policy(), self._examples)
            self.has_converged = self._score(outcomes, self._examples) >= self._enough
        if self._start and (self.has_converged or self._epoch == self.n_epochs):
            end = self._stopping.best or self._training.policy()
            if is_worse(self._play, self._start, end, self._examples):
                # Weights of zero know nothing, however much their first choices earn.
                has_learned = not all(each.is_zero() for each in self._start.heads)
                self._stopping.best = self._start if has_learned else end
        if self._epoch == self._n_supervised:
            self._start = self._training.policy()
        return figures

    def make_model(self, so_far: IterativeModel) -> M:
        policy = self._stopping.best or self._training.policy()
        history = so_far.history_[-LONGEST_HISTORY if self._partial else 0 :]
        trained = EngineModel(
            policy=policy, beam_size=self._beam_size, history_=history, n_iter_=so_far.n_iter_
        )
        unseen = self._examples if self._validation is None else self._validation
        model = self._data.make_model(trained, self._holdout or Holdout(policy, unseen))
        n_epochs = self._stopping.best_epoch or self._epoch
        model = self._data.calibrate(model, [fold.holdout(n_epochs) for fold in self._folds])
        return self._data.finish(model)

    def train(self) -> M:
        """Run all epochs without a report, for a model that is a part of another."""
        for _ in range(self.n_epochs):
            self.run_epoch()
        return self.make_model(IterativeModel(history_=[], n_iter_=self.n_epochs))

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
        parts = partition(data.n_examples(), data.groups, n_shards, seed)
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


def _split_off_validation(
    data: TrainingSet[M], share: float, random: np.random.RandomState
) -> tuple[ExampleIds, ExampleIds]:
    examples, validation = np.arange(data.n_examples(), dtype=np.int64), data.validation
    if data.trusted is not None:
        _, validation = hold_out(data.trusted.copy(), share, random)
    if validation is None:
        return hold_out(examples, share, random)
    return np.setdiff1d(examples, validation), validation


def hold_out(
    examples: ExampleIds, share: float, random: np.random.RandomState
) -> tuple[ExampleIds, ExampleIds]:
    """Return the examples to train on, and those for `early_stopping`."""
    if len(examples) < 2:
        raise ValueError("early_stopping needs at least two labelled examples: one to hold out.")
    size = np.clip(round(share * len(examples)), 1, len(examples) - 1)
    random.shuffle(examples)
    return examples[size:], examples[:size]
