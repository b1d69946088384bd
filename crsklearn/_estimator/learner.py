"""What the fit loop asks of a learner, and what it gets back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Protocol

from sklearn.base import BaseEstimator

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.optimizer import Optimizer
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy, make_optimizers
from crsklearn._estimator.stored import Versioned


class Training(Protocol):
    """A learner at work on one task."""

    #: Whether an epoch builds on the weights of the last, rather than learning a new policy.
    accumulates: bool

    def epoch(self, examples: ExampleIds) -> Outcomes:
        """Learn from `examples`, in that order."""

    def split_epoch(self, early: ExampleIds, late: ExampleIds) -> tuple[Outcomes, Policy]:
        """Learn from both, and also return a policy that has not learned from `late`."""

    def policy(self) -> Policy:
        """Return what has been learned so far."""


class Learner(Versioned, BaseEstimator):
    """The parameters of a way to learn. It holds no state, so estimators may share one."""

    def _start(
        self, task: Task, beam_size: int, seed: int, earlier: LinearPolicy | None = None
    ) -> Training:
        """Check the parameters and set up training. `task` may have grown since `earlier`."""
        return self._train(task, make_optimizers(task, earlier), beam_size, seed)

    def _train(
        self, task: Task, optimizers: Sequence[Optimizer], beam_size: int, seed: int
    ) -> Training:
        """Set up training on these optimizers. Only learners of linear weights implement it."""
        raise NotImplementedError

    def _stages(self, task: Task) -> Iterator[tuple[Learner, float]]:
        """Give each epoch's learner of weights, and 0 or the factor for `Optimizer.restart`."""
        raise TypeError(
            f"{type(self).__name__} cannot learn from shards, since it has no weights to mix. Use "
            "another learner, or `fit` with n_shards=1."
        )

    def _n_supervised_epochs(self) -> int | None:
        """If it goes on to learn from rewards alone, tell after how many epochs."""
        return None

    def _allows_lazy_updates(self) -> bool:
        """Tell whether training changes the weights of absent features only by averaging them."""
        return False

    def _n_epochs(self, max_iter: int, partial: bool) -> int:
        """Return how many epochs `fit` takes, or with `partial`, `partial_fit`."""
        return 1 if partial else max_iter
