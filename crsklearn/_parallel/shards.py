"""Training on several shards of the examples at once, by mixing their weights after each round.

The method is from McDonald, Hall and Mann, "Distributed Training Strategies for the Structured
Perceptron". Workers keep nothing between rounds, so any joblib backend gives the same model.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.interrupts import stoppable
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.weights import Ids
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy, make_optimizers
from crsklearn._estimator.learner import Learner

# The mixed weights take no step of their own. A learner that does not average leaves no drift.
_MIXING = {"adaptive": True, "average": True, "rate": 0, "damping": 1, "l1": 0, "l2": 0}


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

    `make_task` must pickle, and gives a task of those alone. If that knows only some of the input
    features, `inputs` has the id that each has in the whole task.
    """

    def __init__(
        self, examples: ExampleIds, make_task: Callable[[], Task], inputs: Ids | None = None
    ) -> None:
        self.examples, self.make_task, self.inputs = examples, make_task, inputs

    def job(self) -> ShardJob:
        return ShardJob(self.make_task)

    def local_ids(self, examples: ExampleIds) -> ExampleIds:
        """Return the numbers that the shard's own task gives to these examples."""
        return np.searchsorted(self.examples, examples).astype(np.int64)

    def local_policy(self, policy: Policy, *, learns: bool = False) -> LinearPolicy:
        """Return the part of a policy that the shard needs."""
        assert isinstance(policy, LinearPolicy)
        policy = policy if learns else policy.without_progress()
        return policy if self.inputs is None else policy.take(self.inputs)

    def adopt(self, policy: LinearPolicy, result: Any) -> LinearPolicy:
        """Take in the result of a job, and renumber its weights as the driver does."""
        return policy

    def input_ids(self, n_inputs: int) -> Ids:
        """Return which of a head's input features the shard has."""
        return np.arange(n_inputs) if self.inputs is None or not n_inputs else self.inputs


def deal(n_examples: int, groups: Ids | None, n_shards: int, seed: int) -> list[ExampleIds]:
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
    needs_processes: bool

    def rounds(self, items: Sequence[Any]) -> Iterator[Sequence[Any]]:
        return (items[at : at + self.n_shards] for at in range(0, len(items), self.n_shards))

    def run(self, jobs: Iterable[Callable[[], Any]]) -> list[Any]:
        prefer = "processes" if self.needs_processes else "threads"
        # Memory maps would cost a file for each array of each round.
        parallel = Parallel(self.n_jobs, prefer=prefer, batch_size=1, max_nbytes=None)
        with stoppable() as call:
            return list(parallel([delayed(call)(job) for job in jobs]))

    def map(self, job_for: Callable[[Any], Callable[[], Any]], items: Sequence[Any]) -> Any:
        """Yield the result of each item's job. Only a round's jobs and results are held at once."""
        for some in self.rounds(items):
            yield from self.run(map(job_for, some))


class ShardedTraining:
    """Each shard of a round learns from a copy of the weights, which then become their mean."""

    accumulates = True

    def __init__(
        self,
        learner: Learner,
        task: Task,
        shards: Sequence[Shard],
        workers: Workers,
        earlier: LinearPolicy | None,
        beam_size: int,
        seed: int,
    ) -> None:
        self._stages = learner._stages(task)
        self._shards, self._workers, self._beam_size = shards, workers, beam_size
        self._seeds = np.random.default_rng([seed, 1])
        self._optimizers = make_optimizers(task, earlier)
        self._latest = earlier or LinearPolicy(())  # for all but its weights
        for optimizer in self._optimizers:
            optimizer.configure(_MIXING)

    def epoch(self, examples: ExampleIds) -> Outcomes:
        return Outcomes(*self._learn(self._next_learner(), examples))

    def split_epoch(self, early: ExampleIds, late: ExampleIds) -> tuple[Outcomes, LinearPolicy]:
        learner = self._next_learner()
        first, policy = self._learn(learner, early), self.policy()
        return Outcomes(*np.hstack([first, self._learn(learner, late)])), policy

    def policy(self) -> LinearPolicy:
        return replace(self._latest, heads=[each.snapshot() for each in self._optimizers])

    def play(self, policy: Policy, examples: ExampleIds) -> Outcomes:
        """Let the workers take `policy` through `examples`, without learning."""

        def job_for(share: tuple[Shard, NDArray[np.intp]]) -> Callable[[], Outcomes]:
            shard, at = share
            ids = shard.local_ids(examples[at])
            return partial(_play, shard.job(), shard.local_policy(policy), ids, self._beam_size)

        table, shares = np.empty((3, len(examples))), self._divide(examples)
        for (_, at), outcomes in zip(shares, self._workers.map(job_for, shares), strict=True):
            table[:, at] = outcomes
        return Outcomes(*table)

    def _divide(self, examples: ExampleIds) -> list[tuple[Shard, NDArray[np.intp]]]:
        """Return the shards in the order of their first example, with where theirs are."""
        owners = np.empty(sum(len(shard.examples) for shard in self._shards), np.int32)
        for owner, shard in enumerate(self._shards):
            owners[shard.examples] = owner
        owners = owners[examples]
        order = np.argsort(owners, kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(order) else []
        return [(self._shards[owners[run[0]]], run) for run in sorted(runs, key=lambda run: run[0])]

    def _next_learner(self) -> Learner:
        learner, factor = next(self._stages)
        if factor:
            for optimizer in self._optimizers:
                optimizer.restart(factor)
        return learner

    def _learn(self, learner: Learner, examples: ExampleIds) -> NDArray[np.float64]:
        table = np.empty((3, len(examples)))
        for shares in self._workers.rounds(self._divide(examples)):
            policy = self.policy()
            results = self._workers.run(
                partial(
                    _learn,
                    shard.job(),
                    shard.local_policy(policy, learns=True),
                    shard.local_ids(examples[at]),
                    self._beam_size,
                    learner,
                    int(self._seeds.integers(2**31 - 1)),
                )
                for shard, at in shares
            )
            copies = []
            for (shard, at), (outcomes, learned, result) in zip(shares, results, strict=True):
                table[:, at] = outcomes
                copies.append(shard.adopt(learned, result))
            self._latest = copies[0]
            for head, optimizer in enumerate(self._optimizers):
                inputs = [shard.input_ids(optimizer.n_inputs) for shard, _ in shares]
                optimizer.mix([copy.heads[head] for copy in copies], inputs)
        return table


# What the workers run.


def _learn(
    job: ShardJob,
    policy: LinearPolicy,
    ids: ExampleIds,
    beam_size: int,
    learner: Learner,
    seed: int,
) -> tuple[Outcomes, Policy, Any]:
    task = job.make_task()
    training = learner._start(task, beam_size, seed, policy)
    return training.epoch(ids), training.policy(), job.result(task)


def _play(job: ShardJob, policy: LinearPolicy, ids: ExampleIds, beam_size: int) -> Outcomes:
    return policy.play(job.make_task(), ids, beam_size)
