"""Policies: the ways in which a fitted model takes a task's decisions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.beam import BeamSearch, NBestSearch, Replay
from crsklearn._engine.decoding.decisions import DecisionHook, Decisions, Paths
from crsklearn._engine.decoding.episodes import Actor, Environment, Outcomes, run
from crsklearn._engine.decoding.recording import BeamRecorder, Recorder, Tracer, winning_actions
from crsklearn._engine.decoding.rows import Rows
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.optimizer import Optimizer
from crsklearn._engine.model.weights import Ids, Weights

#: Some of a task's examples, by number.
ExampleIds = NDArray[np.int64]

_MANY_WEIGHTS = 10**6

B = TypeVar("B", bound=BeamSearch)


@dataclass(frozen=True)
class Policy(ABC):
    kind: ClassVar[str]

    @abstractmethod
    def play(self, task: Task, examples: ExampleIds, beam_size: int) -> Outcomes:
        """Take the decisions of `examples`, so that the task holds their outputs."""

    @abstractmethod
    def record(self, task: Task, examples: ExampleIds, beam_size: int) -> Decisions:
        """Play likewise, and return the decisions with their scores."""

    @abstractmethod
    def trace(self, task: Task, beam_size: int, hook: DecisionHook) -> None:
        """Play the first example likewise, and show each decision of its outcome to `hook`."""


@dataclass(frozen=True)
class LinearPolicy(Policy):
    kind = "linear"

    heads: Sequence[Weights]
    #: Whether it was trained to score whole paths, rather than each decision on its own.
    scores_paths: bool = False
    #: A beam drops the paths that score this much less than its best.
    max_lag: float = inf

    @classmethod
    def at_start(cls, task: Task, earlier: LinearPolicy | None) -> LinearPolicy:
        """Return the first weights, or an `earlier` policy with room for what `task` has added."""
        heads = [optimizer.snapshot() for optimizer in make_optimizers(task, earlier)]
        return replace(earlier, heads=heads) if earlier else cls(heads)

    def play(self, task: Task, examples: ExampleIds, beam_size: int) -> Outcomes:
        return run(self.actor(task, beam_size), examples)

    def actor(self, task: Task, beam_size: int) -> Actor:
        env = self.environment(task)
        return self._search(BeamSearch, env, beam_size) if beam_size > 1 else Actor(env)

    def record(self, task: Task, examples: ExampleIds, beam_size: int) -> Decisions:
        env = self.environment(task)
        recorder = self._search(BeamRecorder, env, beam_size) if beam_size > 1 else Recorder(env)
        run(recorder, examples)
        return recorder.log.decisions()

    def trace(self, task: Task, beam_size: int, hook: DecisionHook) -> None:
        env, first, actions = self.environment(task), np.zeros(1, np.int64), None
        if beam_size > 1:
            search = self._search(BeamSearch, env, beam_size)
            run(search, first)
            actions = winning_actions(search)
        run(Tracer(env, hook, actions), first)

    def rank(
        self, task: Task, examples: ExampleIds, beam_size: int, n: int
    ) -> Iterator[dict[int, float]]:
        """Finish each example's best path, then its second best, and so on up to the `n`th.

        After each round, yield the score of each example that had a path for it: the task then
        holds those outputs. The beam is widened to `n` if it is narrower.
        """
        width, max_lag = (beam_size, self.max_lag) if n <= beam_size else (n, inf)
        search = NBestSearch(self.environment(task), width, not self.scores_paths, n, max_lag)
        run(search, examples)
        for place, scores in enumerate(search.scores()):
            run(Replay(self.environment(task), search, place), examples)
            yield scores

    def best_paths(self, task: Task, beam_size: int, n: int) -> Paths:
        """List up to `n` paths of each example, best first, from the search that `play` makes."""
        env, normalises = self.environment(task), not self.scores_paths
        search = NBestSearch(env, beam_size, normalises, n, self.max_lag, fills_up=False)
        run(search, np.arange(task.traits.n_examples, dtype=np.int64))
        return Paths(*search.paths_found())

    def _search(self, kind: type[B], env: Environment, beam_size: int) -> B:
        return kind(env, beam_size, not self.scores_paths, max_lag=self.max_lag)

    def environment(self, task: Task) -> Environment:
        if tuple((weights.n_inputs, weights.width) for weights in self.heads) != task.traits.heads:
            raise ValueError("This model is damaged: its weights do not match its other parts.")
        return Environment(task, Rows(self.heads))

    def used_inputs(self) -> NDArray[np.bool_]:
        """Tell which input features have weights in any head."""
        is_used = np.zeros(max(weights.n_inputs for weights in self.heads), bool)
        for weights in self.heads:
            is_used[: weights.n_inputs] |= weights.used_inputs()
        return is_used

    # These do to every head what `Weights` does.

    def take(self, inputs: Ids) -> LinearPolicy:
        return replace(self, heads=[weights.take(inputs) for weights in self.heads])

    def merge(self, part: LinearPolicy, inputs: NDArray[np.int32], n_inputs: int) -> LinearPolicy:
        pairs = zip(self.heads, part.heads, strict=True)
        return replace(part, heads=[old.merge(new, inputs, n_inputs) for old, new in pairs])

    def in_key_order(self) -> LinearPolicy:
        return replace(self, heads=[weights.in_key_order() for weights in self.heads])

    def trim(self, negligible: float) -> LinearPolicy:
        """A small model keeps all its weights, so that it goes on exactly where it stopped."""
        if sum(weights.n_cells for weights in self.heads) < _MANY_WEIGHTS:
            return self
        return replace(self, heads=[weights.trim(negligible) for weights in self.heads])

    def prune(self, negligible: float) -> LinearPolicy:
        return replace(self, heads=[weights.prune(negligible) for weights in self.heads])

    def with_new_average(self) -> LinearPolicy:
        return replace(self, heads=[weights.with_new_average() for weights in self.heads])

    def without_progress(self) -> LinearPolicy:
        return replace(self, heads=[weights.without_progress() for weights in self.heads])

    def check_stored(self) -> None:
        if not self.max_lag > 0:
            raise ValueError("its beam would keep no path")


def make_optimizers(task: Task, earlier: LinearPolicy | None = None) -> list[Optimizer]:
    """Return weights that can learn, for each head: the task's first, or an `earlier` policy's."""
    optimizers = [Optimizer(*head) for head in task.traits.heads]
    if earlier is not None:
        for optimizer, weights in zip(optimizers, earlier.heads, strict=True):
            optimizer.resume(weights)
    else:
        for head, by_key in task.traits.initial_weights.items():
            optimizers[head].resume(Weights.from_keys(optimizers[head].width, by_key))
    return optimizers


def untrained_environment(task: Task) -> Environment:
    """Return an environment whose weights have learned nothing."""
    return Environment(task, Rows(make_optimizers(task)))
