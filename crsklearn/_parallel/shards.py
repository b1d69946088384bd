"""Dividing the examples into shards, and what the two ways to train on those have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.interrupts import stoppable
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.weights import Ids
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy
from crsklearn._estimator.learner import Learner


class ShardJob:
    """What a worker is sent to make a shard's task."""

    def __init__(self, make_task: Callable[[], Task]) -> None:
        self._make_task: Callable[..., Task] = make_task

    def make_task(self) -> Task:
        return self._make_task()

    def result(self, task: Task) -> Any:
        """Return what the driver needs from the task after training, besides the weights."""


class Shard:
    """Some of a task's examples, as the driver sees them.

    `make_task` must pickle, and gives a task of those alone.
    """

    def __init__(self, examples: ExampleIds, make_task: Callable[[], Task]) -> None:
        self.examples, self.make_task = examples, make_task

    def local_ids(self, examples: ExampleIds) -> ExampleIds:
        """Return the numbers that the shard's own task gives to these examples."""
        return np.searchsorted(self.examples, examples).astype(np.int64)

    # The rest is for workers that keep nothing between rounds.

    def job(self) -> ShardJob:
        return ShardJob(self.make_task)

    def local_policy(self, policy: Policy, *, learns: bool = False) -> LinearPolicy:
        """Return the part of a policy that the shard needs."""
        assert isinstance(policy, LinearPolicy)
        return policy if learns else policy.without_progress()

    def adopt(self, policy: LinearPolicy, result: Any) -> LinearPolicy:
        """Take in the result of a job, and renumber its weights as the driver does."""
        return policy

    def input_ids(self, n_inputs: int) -> Ids:
        """Return which of a head's input features the shard has."""
        return np.arange(n_inputs)


def partition(n_examples: int, groups: Ids | None, n_shards: int, seed: int) -> list[ExampleIds]:
    """Divide the examples at random, in whole `groups` if there are enough of those."""
    if groups is None or len(np.unique(groups)) < n_shards:
        groups = np.arange(n_examples)
    distinct, groups = np.unique(groups, return_inverse=True)
    owners = np.random.default_rng(seed).permutation(len(distinct))[groups] % n_shards
    n_shards = min(n_shards, len(distinct))
    return [np.flatnonzero(owners == owner).astype(np.int64) for owner in range(n_shards)]


class Workers(NamedTuple):
    """Runs jobs through joblib, `n_shards` in a round."""

    n_shards: int
    n_jobs: int | None

    def rounds(self, items: Sequence[Any]) -> Iterator[Sequence[Any]]:
        return (items[at : at + self.n_shards] for at in range(0, len(items), self.n_shards))

    def run(self, jobs: Iterable[Callable[[], Any]]) -> list[Any]:
        # Memory maps would cost a file for each array of each round.
        parallel = Parallel(self.n_jobs, prefer="processes", batch_size=1, max_nbytes=None)
        with stoppable() as call:
            return list(parallel([delayed(call)(job) for job in jobs]))

    def map(self, job_for: Callable[[Any], Callable[[], Any]], items: Sequence[Any]) -> Any:
        """Yield the result of each item's job. Only a round's jobs and results are held at once."""
        for some in self.rounds(items):
            yield from self.run(map(job_for, some))


class ShardedTraining(ABC):
    """A `Training` whose epochs the shards take at the same time."""

    accumulates = True

    def __init__(self, learner: Learner, task: Task, shards: Sequence[Shard], seed: int) -> None:
        self._stages, self._shards = learner._stages(task), shards
        self._seeds = np.random.default_rng([seed, 1])
        self._owners = np.empty(sum(len(shard.examples) for shard in shards), np.int32)
        for owner, shard in enumerate(shards):
            self._owners[shard.examples] = owner

    def epoch(self, examples: ExampleIds) -> Outcomes:
        self._begin_epoch()
        return Outcomes(*self._learn(examples))

    def split_epoch(self, early: ExampleIds, late: ExampleIds) -> tuple[Outcomes, Policy]:
        first, policy = self.epoch(early), self.policy()
        return Outcomes(*np.hstack([first, self._learn(late)])), policy

    @abstractmethod
    def policy(self) -> Policy: ...

    @abstractmethod
    def play(self, policy: Policy, examples: ExampleIds) -> Outcomes:
        """Let the workers take `policy` through `examples`, without learning."""

    @abstractmethod
    def _begin_epoch(self) -> None:
        """Take the next of the learner's stages."""

    @abstractmethod
    def _learn(self, examples: ExampleIds) -> NDArray[np.float64]:
        """Return the rows of the examples' `Outcomes`."""

    def _divide(self, examples: ExampleIds) -> list[NDArray[np.intp]]:
        """Return for each shard where its own are in `examples`."""
        owners = self._owners[examples]
        ends = np.cumsum(np.bincount(owners, minlength=len(self._shards)))
        return np.split(np.argsort(owners, kind="stable"), ends[:-1])

    def _next_seed(self) -> int:
        return int(self._seeds.integers(2**31 - 1))
