"""Training on several shards of the examples at once, by mixing their weights after each round.

The method is from McDonald, Hall and Mann, "Distributed Training Strategies for the Structured
Perceptron". Workers keep nothing between rounds, so any joblib backend gives the same model.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from crsklearn._engine.episodes import Outcomes
from crsklearn._engine.excerpts import take_inputs
from crsklearn._engine.learner import Examples, Learner, LinearPolicy, Policy
from crsklearn._engine.optimizer import Optimizer
from crsklearn._engine.task import Task
from crsklearn._engine.weights import Weights

State = dict[str, Any]
#: What a worker calls for its task, and for a way to tell afterwards what it came across.
Parcel = Callable[[], tuple[Task, Callable[[], Any]]]

# The mixed weights take no step of their own. A learner that does not average leaves no drift.
_MIXING = {"adaptive": True, "average": True, "rate": 0, "damping": 1, "l1": 0, "l2": 0}


class Shard:
    """Some of a task's examples, in a form that a worker can be sent.

    `make_task` gives a task of those alone. If it knows only some of the input features, `inputs`
    has the id that each has in the whole task.
    """

    def __init__(
        self,
        examples: Examples,
        make_task: Callable[[], Task],
        inputs: NDArray[np.integer[Any]] | None = None,
    ) -> None:
        self.examples, self.make_task, self.inputs = examples, make_task, inputs

    def places(self, examples: Examples) -> Examples:
        """Return the numbers that the shard's own task gives to these examples."""
        return np.searchsorted(self.examples, examples).astype(np.int64)

    def parcel(self) -> Parcel:
        return partial(_without_news, self.make_task)

    def adopt(self, policy: LinearPolicy, news: Any) -> LinearPolicy:
        """Take in what a worker came across, and renumber its weights to match."""
        return policy

    def input_ids(self, weights: Weights) -> NDArray[np.integer[Any]]:
        """Return which of a head's input features the shard has."""
        if self.inputs is None or not weights.n_inputs:
            return np.arange(weights.n_inputs)
        return self.inputs

    def lend(self, policy: Policy, *, learns: bool = False) -> State:
        """Return the part of a policy that the shard needs."""
        state = policy.to_state()
        assert isinstance(policy, LinearPolicy)
        state["heads"] = [_select(each, self.input_ids(each), learns) for each in policy.heads]
        return state


class Shards(NamedTuple):
    """Stands in for a task whose examples only the workers play."""

    members: Sequence[Shard]
    heads: tuple[tuple[int, int], ...]
    totals: NDArray[np.float64] | None
    calls_python: bool

    @classmethod
    def deal(
        cls,
        task: Task,
        cut: Callable[[Examples], Shard],
        groups: NDArray[np.int64] | None,
        n_shards: int,
        seed: int,
    ) -> Self:
        """Deal out the examples at random, in whole `groups` if there are enough of those."""
        if groups is None or len(np.unique(groups)) < n_shards:
            groups = np.arange(task.n_examples)
        distinct, groups = np.unique(groups, return_inverse=True)
        owners = np.random.default_rng(seed).permutation(len(distinct))[groups] % n_shards
        members = [
            cut(np.flatnonzero(owners == owner).astype(np.int64))
            for owner in range(min(n_shards, len(distinct)))
        ]
        return cls(members, task.heads, task.best_rewards(), task.calls_python())

    @property
    def n_examples(self) -> int:
        return sum(len(shard.examples) for shard in self.members)

    def best_rewards(self) -> NDArray[np.float64] | None:
        return self.totals

    def divide(self, examples: Examples) -> list[tuple[Shard, NDArray[np.intp]]]:
        """Return the shards in the order of their first example, with where theirs are."""
        owners = np.empty(self.n_examples, np.int32)
        for owner, shard in enumerate(self.members):
            owners[shard.examples] = owner
        owners = owners[examples]
        order = np.argsort(owners, kind="stable")
        runs = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1) if len(order) else []
        return [(self.members[owners[run[0]]], run) for run in sorted(runs, key=lambda run: run[0])]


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
        return list(parallel([delayed(_call)(job) for job in jobs]))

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
        shards: Shards,
        workers: Workers,
        earlier: LinearPolicy | None,
        beam_size: int,
        seed: int,
    ) -> None:
        self._stages = learner._stages()
        self._shards, self._workers, self._beam_size = shards, workers, beam_size
        self._seeds = np.random.default_rng([seed, 1])
        self._optimizers = [Optimizer(*head) for head in shards.heads]
        self._scores_paths = earlier is not None and earlier.scores_paths
        for index, optimizer in enumerate(self._optimizers):
            optimizer.configure(_MIXING)
            if earlier is not None:
                optimizer.resume(earlier.heads[index])

    def epoch(self, examples: Examples) -> Outcomes:
        return Outcomes(*self._learn(self._next_learner(), examples))

    def probed_epoch(self, early: Examples, late: Examples) -> tuple[Outcomes, LinearPolicy]:
        learner = self._next_learner()
        first, policy = self._learn(learner, early), self.policy()
        return Outcomes(*np.hstack([first, self._learn(learner, late)])), policy

    def policy(self) -> LinearPolicy:
        return LinearPolicy([each.snapshot() for each in self._optimizers], self._scores_paths)

    def play(self, policy: Policy, examples: Examples) -> Outcomes:
        """Let the workers take `policy` through `examples`, without learning."""

        def job_for(share: tuple[Shard, NDArray[np.intp]]) -> Callable[[], Outcomes]:
            shard, at = share
            places = shard.places(examples[at])
            return partial(_play, shard.parcel(), shard.lend(policy), places, self._beam_size)

        table, shares = np.empty((3, len(examples))), self._shards.divide(examples)
        for (_, at), outcomes in zip(shares, self._workers.map(job_for, shares), strict=True):
            table[:, at] = outcomes
        return Outcomes(*table)

    def _next_learner(self) -> Learner:
        learner, restarts = next(self._stages)
        if restarts:
            for optimizer in self._optimizers:
                optimizer.restart()
        return learner

    def _learn(self, learner: Learner, examples: Examples) -> NDArray[np.float64]:
        table = np.empty((3, len(examples)))
        for shares in self._workers.rounds(self._shards.divide(examples)):
            policy = self.policy()
            results = self._workers.run(
                partial(
                    _learn,
                    shard.parcel(),
                    shard.lend(policy, learns=True),
                    shard.places(examples[at]),
                    self._beam_size,
                    learner,
                    int(self._seeds.integers(2**31 - 1)),
                )
                for shard, at in shares
            )
            copies = []
            for (shard, at), (outcomes, state, news) in zip(shares, results, strict=True):
                table[:, at] = outcomes
                copies.append(shard.adopt(LinearPolicy.from_state(state), news))
            self._scores_paths = copies[0].scores_paths
            for head, optimizer in enumerate(self._optimizers):
                inputs = [shard.input_ids(optimizer) for shard, _ in shares]
                optimizer.mix([copy.heads[head] for copy in copies], inputs)
        return table


def _select(weights: Weights, inputs: NDArray[np.integer[Any]], learns: bool) -> State:
    """Return the state of the weights of `inputs`, in that order, and of all keys."""
    state = take_inputs(weights, inputs).to_state()
    if not learns:
        del state["progress"]
    return state


# What the workers run.


def _call(job: Callable[[], Any]) -> Any:
    return job()


def _without_news(make_task: Callable[[], Task]) -> tuple[Task, Callable[[], None]]:
    return make_task(), lambda: None


def _learn(
    parcel: Parcel, state: State, examples: Examples, beam_size: int, learner: Learner, seed: int
) -> tuple[Outcomes, State, Any]:
    task, tell = parcel()
    training = learner._continue(task, LinearPolicy.from_state(state), beam_size, seed)
    return training.epoch(examples), training.policy().to_state(), tell()


def _play(parcel: Parcel, state: State, examples: Examples, beam_size: int) -> Outcomes:
    task, _ = parcel()
    return LinearPolicy.from_state(state).play(task, examples, beam_size)
