"""What the fit loop asks of a learner."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from crsklearn._engine.episodes import Actor, Outcomes, run
from crsklearn._engine.optimizer import Optimizer
from crsklearn._engine.task import Task
from crsklearn._engine.weights import Weights


class Policy(tuple[Weights, ...]):
    """The weights of each head of a task."""

    @classmethod
    def blank(cls, task: Task) -> Self:
        """Return weights that score everything 0."""
        settings = dict.fromkeys(["adaptive", "average", "rate", "damping", "l1", "l2"], 0)
        return cls(Optimizer(*head, settings) for head in task.heads)

    def to_state(self) -> dict[str, Any]:
        return {"heads": [weights.to_state() for weights in self]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(Weights.from_state(head) for head in state["heads"])

    def check_fits(self, task: Task) -> None:
        """Refuse a task for which the compiled loops would read beyond these weights."""
        if tuple((weights.n_inputs, weights.width) for weights in self) != task.heads:
            raise ValueError("This model is damaged: its weights do not match its other parts.")


class Training:
    """A learner at work on one task."""

    def __init__(self, task: Task, actor: Actor, optimizers: Sequence[Optimizer]) -> None:
        self.task = task
        self.actor = actor
        self.optimizers = optimizers

    def epoch(self, examples: NDArray[np.int64]) -> Outcomes:
        """Learn from `examples`, in that order."""
        return run(self.task, self.actor, examples)

    def policy(self) -> Policy:
        return Policy(optimizer.snapshot() for optimizer in self.optimizers)


class ShrinkingTraining(Training):
    """Lets an example whose last k episodes had no loss sit out the next k epochs."""

    def __init__(self, task: Task, actor: Actor, optimizers: Sequence[Optimizer]) -> None:
        super().__init__(task, actor, optimizers)
        self._latest = np.zeros((len(Outcomes._fields), task.n_examples))
        self._streaks = np.zeros(task.n_examples, np.int64)
        self._rests = np.zeros(task.n_examples, np.int64)

    def epoch(self, examples: NDArray[np.int64]) -> Outcomes:
        self._rests[examples] -= 1
        due = examples[self._rests[examples] < 0]
        self._latest[:, due] = outcomes = super().epoch(due)
        self._streaks[due] = np.where(outcomes.losses == 0, self._streaks[due] + 1, 0)
        self._rests[due] = self._streaks[due]
        return Outcomes(*self._latest[:, examples])


class Learner(BaseEstimator):
    """The parameters of a way to learn. It holds no state, so estimators may share one."""

    def _start(self, task: Task, seed: int) -> Training:
        """Check the parameters and set up training."""
        raise NotImplementedError
