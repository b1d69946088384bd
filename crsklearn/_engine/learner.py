"""What the fit loop asks of a learner, and what it gets back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from crsklearn._engine.beam import BeamSearch, NBestSearch, Replay
from crsklearn._engine.decisions import Decisions, Watch
from crsklearn._engine.episodes import Actor, Outcomes, run
from crsklearn._engine.optimizer import Optimizer
from crsklearn._engine.recording import BeamRecorder, Recorder, Tracer, winning_actions
from crsklearn._engine.rows import Rows
from crsklearn._engine.task import Task
from crsklearn._engine.walker import Walker
from crsklearn._engine.weights import Weights
from crsklearn._persistence import aligned

Examples = NDArray[np.int64]


class Policy(Protocol):
    """A way to take a task's decisions."""

    def play(self, task: Task, examples: Examples, beam_size: int) -> Outcomes: ...

    def record(self, task: Task, examples: Examples, beam_size: int) -> Decisions:
        """Play likewise, and return the decisions with their scores."""

    def trace(self, task: Task, beam_size: int, watch: Watch) -> None:
        """Play the first example likewise, and show each decision of its outcome to `watch`."""

    def to_state(self) -> dict[str, Any]: ...


class LinearPolicy(NamedTuple):
    heads: Sequence[Weights]
    #: Whether it was trained to score whole paths, rather than each decision on its own.
    scores_paths: bool = False

    @classmethod
    def blank(cls, task: Task) -> Self:
        """Return weights that score everything 0."""
        return cls([Optimizer(*head) for head in task.heads])

    def play(self, task: Task, examples: Examples, beam_size: int) -> Outcomes:
        walker = self._walker(task)
        if beam_size > 1:
            return run(BeamSearch(walker, beam_size, normalises=not self.scores_paths), examples)
        return run(Actor(walker), examples)

    def record(self, task: Task, examples: Examples, beam_size: int) -> Decisions:
        walker = self._walker(task)
        recorder = (
            BeamRecorder(walker, beam_size, not self.scores_paths)
            if beam_size > 1
            else Recorder(walker)
        )
        run(recorder, examples)
        return recorder.log.decisions()

    def trace(self, task: Task, beam_size: int, watch: Watch) -> None:
        walker, first, actions = self._walker(task), np.zeros(1, np.int64), None
        if beam_size > 1:
            search = BeamSearch(walker, beam_size, normalises=not self.scores_paths)
            run(search, first)
            actions = winning_actions(search)
        run(Tracer(walker, watch, actions), first)

    def rank(
        self, task: Task, examples: Examples, beam_size: int, n: int
    ) -> Iterator[dict[int, float]]:
        """Finish each example's best path, then its second best, and so on up to the `n`th.

        After each round, yield the score of each example that had a path for it: the task then
        holds those outputs. The beam is widened to `n` if it is narrower.
        """
        search = NBestSearch(self._walker(task), max(beam_size, n), not self.scores_paths, n)
        run(search, examples)
        for place, scores in enumerate(search.scores()):
            run(Replay(self._walker(task), search, place), examples)
            yield scores

    def _walker(self, task: Task) -> Walker:
        if tuple((weights.n_inputs, weights.width) for weights in self.heads) != task.heads:
            raise ValueError("This model is damaged: its weights do not match its other parts.")
        return Walker(task, Rows(self.heads))

    def to_state(self) -> dict[str, Any]:
        heads = [weights.to_state() for weights in self.heads]
        return {"kind": "linear", "heads": heads, "scores_paths": self.scores_paths}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        heads = list(map(Weights.from_state, aligned(state["heads"])))
        return cls(heads, bool(state["scores_paths"]))


class Training(Protocol):
    """A learner at work on one task."""

    #: Whether an epoch builds on the weights of the last, rather than learning a new policy.
    accumulates: bool

    def epoch(self, examples: Examples) -> Outcomes:
        """Learn from `examples`, in that order."""

    def probed_epoch(self, early: Examples, late: Examples) -> tuple[Outcomes, Policy]:
        """Learn from both, and also return a policy that has not learned from `late`."""

    def policy(self) -> Policy:
        """Return what has been learned so far."""


class Learner(BaseEstimator):
    """The parameters of a way to learn. It holds no state, so estimators may share one."""

    def _start(self, task: Task, beam_size: int, seed: int) -> Training:
        """Check the parameters and set up training."""
        raise NotImplementedError

    def _continue(self, task: Task, policy: LinearPolicy, beam_size: int, seed: int) -> Training:
        """Likewise, from where an earlier training left off. `task` may have grown since."""
        raise TypeError(
            f"{type(self).__name__} cannot go on from a fitted model, since it learns no weights."
        )

    def _stages(self) -> Iterator[tuple[Learner, bool]]:
        """Give each epoch's learner of weights, and whether it starts its optimizers afresh."""
        raise TypeError(
            f"{type(self).__name__} cannot learn from shards, since it has no weights to mix. Use "
            "another learner, or `fit` with n_shards=1."
        )

    def _spares_unused(self) -> bool:
        """Tell whether the weights of features that it never meets only go on being averaged."""
        return False

    def _n_epochs(self, max_iter: int, partial: bool) -> int:
        """Return how many epochs `fit` takes, or with `partial`, `partial_fit`."""
        return 1 if partial else max_iter
