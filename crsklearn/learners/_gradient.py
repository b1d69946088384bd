"""What the learners of linear weights share: their optimizer, dropout and epochs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat

import numpy as np

from crsklearn._engine.decoding.beam import BeamSearch
from crsklearn._engine.decoding.episodes import Actor, Environment, Outcomes, SiteActors, run
from crsklearn._engine.decoding.rows import Rows
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.optimizer import Optimizer
from crsklearn._engine.policy import ExampleIds, LinearPolicy
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import check_flag, check_option, check_real
from crsklearn.learners._beam_actors import LatticeActor
from crsklearn.learners._crank_actor import SkippingActor
from crsklearn.learners._reward_actors import GroupActor


class LinearLearner(Learner):
    """A learner that can take up weights where another has left them."""

    #: Whether it draws candidates by the softmax of their scores, and learns from the rewards.
    _draws_by_softmax = False

    def _stages(self, task: Task) -> Iterator[tuple[Learner, float]]:
        return repeat((self, 0))


class GradientLearner(LinearLearner):
    """A learner whose actor hands gradients to the engine's optimizer.

    Parameters
    ----------
    optimizer : {"adagrad", "constant"}, default="adagrad"
        "adagrad" divides each feature's rate by the root of its squared gradients so far.
        "constant" applies `learning_rate` to the mean gradient of the episode's decisions.
    learning_rate : float, default=0.12
        The size of a step.
    average : bool, default=True
        Predict with the average of the weights over training, in which later ones count more.
    dropout : float or "auto", default="auto"
        The probability that training leaves an input feature out of a decision. "auto" is 0.2
        with embeddings and 0.1 for other wide, dense input such as pixels, whose features back
        each other up, and 0 otherwise.
    rare_dropout : float, default=1.0
        Training also leaves out an input feature that occurs n times with probability
        ``rare_dropout / (rare_dropout + n)``, which prepares the model for unseen ones.
    """

    # The values for a subclass that does not make these its parameters.
    optimizer = "adagrad"
    learning_rate: float | str = 0.12
    _auto_rate: float | None = None  # what "auto" stands for, where that is allowed
    damping: float | str = 5.0
    average = True
    l1 = l2 = 0.0
    dropout: float | str = "auto"
    rare_dropout = 1.0
    shrinking = False

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> Actor:
        """Check the subclass's own parameters, and return its actor."""
        raise NotImplementedError

    def _train(
        self, task: Task, optimizers: Sequence[Optimizer], beam_size: int, seed: int
    ) -> LinearTraining:
        heads = range(len(optimizers))
        self._configure(optimizers, task, beam_size)
        rate, rare = self._dropout_rate(task), self.rare_dropout
        counts, is_spared = np.maximum(given := task.input_counts(), 1), given < 0
        kept = np.where(is_spared, 1, (1 - rate) * counts / (counts + rare))
        drop_rates = 1 - kept if rate or rare else None
        rows = Rows(optimizers, drop_rates, [(rate, rare)] * len(heads), seed)
        env = Environment(task, rows, is_learning=True)
        actor = self._make_actor(env, heads, beam_size, seed + 1)
        # Where greedy training skips decisions, skipping examples saves little and costs accuracy.
        # The same holds for a beam on dense input, which dropout changes in every epoch.
        is_dense = rate > 0 and not task.traits.embedding_size
        skips_enough = isinstance(actor, SkippingActor) or (
            is_dense and isinstance(actor, LatticeActor) and actor.skips
        )
        if self.shrinking and not skips_enough:
            return ShrinkingTraining(actor, optimizers, task.traits.n_examples)
        return LinearTraining(actor, optimizers)

    def _allows_lazy_updates(self) -> bool:
        return bool(self.average and not self.l1 and not self.l2)

    def _auto_steps(
        self, task: Task, n_active: float, beam_size: int, width: int
    ) -> dict[str, float]:
        """Return what "auto" stands for in `learning_rate` and `damping`, in a head so wide."""
        if not self._auto_rate:
            return {}
        # More features move the score further, and exploration does not recover from a large step.
        return {"learning_rate": self._auto_rate * max((30 / max(n_active, 30)) ** 3, 0.04)}

    def _configure(self, optimizers: Sequence[Optimizer], task: Task, beam_size: int = 1) -> None:
        """Check the shared parameters and apply them."""
        check_option(self, "optimizer", ["adagrad", "constant"])
        check_flag(self, "average")
        check_flag(self, "shrinking")
        if self.dropout != "auto":
            check_real(self, "dropout", 0, 1)
        for name in ("l1", "l2", "rare_dropout"):
            check_real(self, name, 0)
        n_active = task.density()[0] if self.learning_rate == "auto" else 0
        # Or else embeddings of the length 1 would be learned far more slowly than longer ones.
        least_scale = min(task.traits.embedding_size or 1, 1)
        for optimizer in optimizers:
            auto = self._auto_steps(task, n_active, beam_size, optimizer.width)
            optimizer.configure(self._settings(auto), least_scale)

    def _settings(self, auto: dict[str, float]) -> dict[str, float]:
        auto = {name: value for name, value in auto.items() if getattr(self, name) == "auto"}
        if "learning_rate" not in auto:
            check_real(self, "learning_rate", 0, 1e6, "(]")
        if "damping" not in auto:
            check_real(self, "damping", 1e-12)
        return {
            "adaptive": self.optimizer == "adagrad",
            "average": self.average,
            "rate": float(auto.get("learning_rate", self.learning_rate)),
            "damping": float(auto.get("damping", self.damping)),
            "l1": self.l1,
            "l2": self.l2,
        }

    def _dropout_rate(self, task: Task) -> float:
        if not isinstance(self.dropout, str):
            return self.dropout
        if task.traits.dropout is not None:
            return task.traits.dropout
        if task.traits.embedding_size:
            return 0.2
        n_active, n_features = task.density()
        is_dense = n_active >= max(16, n_features / 20)
        return 0.1 if is_dense else 0.0


class RewardLearner(GradientLearner):
    """A learner that needs nothing but rewards."""

    def _n_supervised_epochs(self) -> int:
        return 0


class ByChoiceSite(LinearLearner):
    """A learner for each of a task's `sites`."""

    def __init__(self, learners: Mapping[str | None, object]) -> None:
        self.learners = learners

    def _train(
        self, task: Task, optimizers: Sequence[Optimizer], beam_size: int, seed: int
    ) -> LinearTraining:
        size = len(optimizers) // len(task.traits.sites)
        shares = [range(first, first + size) for first in range(0, len(optimizers), size)]
        learners = [self._learner_at(site) for site in task.traits.sites]
        dropouts = []
        for learner, heads in zip(learners, shares, strict=True):
            learner._configure([optimizers[head] for head in heads], task)
            dropouts += [(learner._dropout_rate(task), learner.rare_dropout)] * size
        env = Environment(task, Rows(optimizers, None, dropouts, seed), is_learning=True)
        actors = [
            learner._make_actor(env, heads, 1, seed + 1 + heads.start)
            for learner, heads in zip(learners, shares, strict=True)
        ]
        for site, actor in zip(task.traits.sites, actors, strict=True):
            if isinstance(actor, BeamSearch | GroupActor):
                raise self._takes_whole_episodes(site)
        return LinearTraining(SiteActors(env, actors), optimizers)

    def _n_supervised_epochs(self) -> int | None:
        learners = [self._learner_at(site) for site in self.learners]
        return 0 if any(each._n_supervised_epochs() == 0 for each in learners) else None

    def _learner_at(self, site: str | None) -> GradientLearner:
        learner = self.learners[site]
        if not isinstance(learner, GradientLearner):
            raise self._takes_whole_episodes(site)
        return learner

    def _takes_whole_episodes(self, site: str | None) -> TypeError:
        return TypeError(
            f"Site {site!r} has {self.learners[site]!r} for a learner, but a site needs one that "
            "learns from single decisions: CRank, Sarsa, QLearning, MonteCarloControl or OLPOMDP."
        )


class LinearTraining:
    accumulates = True

    def __init__(self, actor: Actor, optimizers: Sequence[Optimizer]) -> None:
        self.actor = actor
        self.optimizers = optimizers

    def epoch(self, examples: ExampleIds) -> Outcomes:
        return run(self.actor, examples)

    def split_epoch(self, early: ExampleIds, late: ExampleIds) -> tuple[Outcomes, LinearPolicy]:
        first, policy = self.epoch(early), self.policy()
        return Outcomes(*np.hstack([first, self.epoch(late)])), policy

    def policy(self) -> LinearPolicy:
        heads = [optimizer.snapshot() for optimizer in self.optimizers]
        if isinstance(self.actor, BeamSearch):
            return LinearPolicy(heads, scores_paths=True, max_lag=self.actor.lag_in_prediction())
        return LinearPolicy(heads)


class ShrinkingTraining(LinearTraining):
    """Lets an example whose last k episodes had no loss skip the next k epochs."""

    def __init__(self, actor: Actor, optimizers: Sequence[Optimizer], n_examples: int) -> None:
        super().__init__(actor, optimizers)
        self._latest = np.zeros((len(Outcomes._fields), n_examples))
        self._streaks = np.zeros(n_examples, np.int64)
        self._skips = np.zeros(n_examples, np.int64)

    def epoch(self, examples: ExampleIds) -> Outcomes:
        self._skips[examples] -= 1
        due = examples[self._skips[examples] < 0]
        self._latest[:, due] = outcomes = super().epoch(due)
        self._streaks[due] = np.where(outcomes.losses == 0, self._streaks[due] + 1, 0)
        self._skips[due] = self._streaks[due]
        return Outcomes(*self._latest[:, examples])
