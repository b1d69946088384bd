"""What the fit loop asks of a learner."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from sklearn.base import BaseEstimator

from crsklearn._engine.episodes import Actor
from crsklearn._engine.optimizer import Optimizer
from crsklearn._engine.task import Task
from crsklearn._engine.weights import Weights


class Policy(tuple[Weights, ...]):
    """The weights of each head of a task."""

    def to_state(self) -> dict[str, Any]:
        return {"heads": [weights.to_state() for weights in self]}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(Weights.from_state(head) for head in state["heads"])

    def check_fits(self, task: Task) -> None:
        """Refuse a task for which the compiled loops would read beyond these weights."""
        if tuple(weights.width for weights in self) != task.widths or any(
            weights.n_inputs != task.n_inputs for weights in self
        ):
            raise ValueError("This model is damaged: its weights do not match its other parts.")


class Training(NamedTuple):
    """A learner at work on one task."""

    actor: Actor
    optimizers: Sequence[Optimizer]

    def policy(self) -> Policy:
        return Policy(optimizer.snapshot() for optimizer in self.optimizers)


class Learner(BaseEstimator):
    """The parameters of a way to learn. It holds no state, so estimators may share one."""

    def _start(self, task: Task, seed: int) -> Training:
        """Check the parameters and set up training."""
        raise NotImplementedError
