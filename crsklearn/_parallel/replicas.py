"""Training on shards that stay with their workers, which exchange only changes of the weights.

Each shard has a replica of the whole model. An epoch has many short rounds, and after each of them
every replica mixes in what all have learned. The driver only passes the changes on. What a replica
is given depends on the round and never on timing, so threads and a cluster give the same model.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from copy import copy
from functools import partial
from typing import Any, TypeVar

import numpy as np
from joblib.parallel import get_active_backend
from numpy.typing import NDArray

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.interrupts import stoppable
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.changes import Changes, Mixer
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy, make_optimizers
from crsklearn._estimator.learner import Learner
from crsklearn._parallel.cluster import LostWorkerError, place
from crsklearn._parallel.prediction import wait_for
from crsklearn._parallel.shards import Shard, ShardedTraining

ROUNDS_PER_EPOCH = 16
#: A replica may run so many rounds ahead of the slowest, so that it seldom waits.
DELAY = 1
#: A fit survives so many losses of a worker. More suggest that the fit itself ends them.
MOST_LOSSES = 5

T = TypeVar("T")

#: The changes of one round, by replica and head.
Round = Sequence[Sequence[Changes]]
#: Starts the call of a method of a replica: ``submit(index, "learn", *arguments)``.
Submit = Callable[..., Future[Any]]


class Replica:
    """A shard's task, and a learner at work on a copy of the weights."""

    def __init__(
        self,
        index: int,
        make_task: Callable[[], Task],
        earlier: LinearPolicy | None,
        beam_size: int,
    ) -> None:
        self._index, self._task, self._beam_size = index, make_task(), beam_size
        self._optimizers = make_optimizers(self._task, earlier)
        self._mixers = list(map(Mixer, self._optimizers))
        self._unmixed: deque[list[Changes]] = deque()  # its own, which need not travel back

    def start(self, learner: Learner, factor: float, seed: int) -> None:
        for optimizer in self._optimizers if factor else ():
            optimizer.restart(factor)
        self._training = learner._train(self._task, self._optimizers, self._beam_size, seed)

    def mix(self, rounds: Sequence[Round]) -> None:
        """Take the others' changes of the next rounds."""
        for others in rounds:
            changes = [*others[: self._index], self._unmixed.popleft(), *others[self._index :]]
            for head, mixer in enumerate(self._mixers):
                mixer.give([each[head] for each in changes], self._index)

    def learn(
        self, examples: ExampleIds, rounds: Sequence[Round]
    ) -> tuple[Outcomes, list[Changes]]:
        self.mix(rounds)
        outcomes = self._training.epoch(examples)
        self._unmixed.append([mixer.take() for mixer in self._mixers])
        return outcomes, self._unmixed[-1]

    def policy(self) -> Policy:
        return self._training.policy()

    def play(self, policy: Policy, examples: ExampleIds) -> Outcomes:
        return policy.play(self._task, examples, self._beam_size)


class ReplicatedTraining(ShardedTraining):
    """`parts` has the examples of each shard. `cut` is asked for one only if it has to travel."""

    _replicas: Sequence[Replica]
    _has_started = False

    def __init__(
        self,
        learner: Learner,
        task: Task,
        parts: Sequence[ExampleIds],
        cut: Callable[[ExampleIds], Shard],
        n_jobs: int | None,
        earlier: LinearPolicy | None,
        beam_size: int,
        seed: int,
    ) -> None:
        backend, usual_n_jobs = get_active_backend(prefer="threads")
        is_dask = hasattr(backend, "client")
        shards = [cut(ids) if is_dask else _SharedShard(ids, partial(copy, task)) for ids in parts]
        super().__init__(learner, task, shards, seed)  # which may refuse the learner
        makers = [
            partial(Replica, index, shard.make_task, earlier, beam_size)
            for index, shard in enumerate(shards)
        ]
        self._make_replicas = partial(place, backend, makers) if is_dask else partial(_call, makers)
        self._replicas, self._n_losses = self._make_replicas(), 0
        #: The calls that have made the replicas what they are.
        self._lessons: list[Callable[[Any], Any]] = []
        n_jobs = len(parts) if is_dask else backend.effective_n_jobs(n_jobs or usual_n_jobs or 1)
        self._n_threads = min(n_jobs, len(parts))

    def policy(self) -> Policy:
        return self._despite_losses(lambda: self._replicas[0].policy())

    def play(self, policy: Policy, examples: ExampleIds) -> Outcomes:
        table = np.empty((3, len(examples)))
        if isinstance(policy, LinearPolicy):
            policy = policy.without_progress()
        shares = self._divide(examples)
        pairs = zip(self._shards, shares, strict=True)
        arguments = [(policy, shard.local_ids(examples[at])) for shard, at in pairs]
        played = self._despite_losses(partial(self._call_each, "play", arguments))
        for at, outcomes in zip(shares, played, strict=True):
            table[:, at] = outcomes
        return Outcomes(*table)

    def _begin_epoch(self) -> None:
        learner, factor = next(self._stages)
        if factor or not self._has_started:
            self._has_started = True
            arguments = [(learner, factor, self._next_seed()) for _ in self._shards]
            self._teach(partial(ReplicatedTraining._call_each, method="start", arguments=arguments))

    def _learn(self, examples: ExampleIds) -> NDArray[np.float64]:
        return self._teach(partial(ReplicatedTraining._run_rounds, examples=examples))

    def _teach(self, lesson: Callable[[Any], T]) -> T:
        result = self._despite_losses(partial(lesson, self))
        self._lessons.append(lesson)
        return result

    def _despite_losses(self, call: Callable[[], T]) -> T:
        """If a worker is lost, make all replicas anew and repeat their lessons."""
        while True:
            try:
                if not self._replicas:
                    self._replicas = self._make_replicas()
                    for lesson in self._lessons:
                        lesson(self)
                return call()
            except LostWorkerError as error:
                self._replicas, self._n_losses = [], self._n_losses + 1
                if self._n_losses > MOST_LOSSES:
                    error.add_note(f"That has happened {self._n_losses} times. Is memory short?")
                    raise

    def _run_rounds(self, examples: ExampleIds) -> NDArray[np.float64]:
        table, shares = np.empty((3, len(examples))), self._divide(examples)
        n_rounds = round(ROUNDS_PER_EPOCH * len(examples) / len(self._owners))
        n_rounds = max(min(n_rounds, max(map(len, shares))), 1)
        running: deque[list[tuple[NDArray[np.intp], Future[Any]]]] = deque()

        def finish_rounds(n_left: int) -> list[list[Round]]:
            """Return for each replica what the others have learned in those."""
            rounds: list[list[Sequence[Changes]]] = []
            while len(running) > n_left:
                rounds.append([])
                for at, future in running.popleft():
                    table[:, at], changes = wait_for(future)
                    rounds[-1].append(changes)
            return [[each[:at] + each[at + 1 :] for each in rounds] for at in range(len(shares))]

        with self._threads() as submit:
            for places in zip(*(np.array_split(at, n_rounds) for at in shares), strict=True):
                inboxes = finish_rounds(DELAY)
                running.append(
                    [
                        (at, submit(index, "learn", shard.local_ids(examples[at]), inboxes[index]))
                        for index, (shard, at) in enumerate(zip(self._shards, places, strict=True))
                    ]
                )
            inboxes = finish_rounds(0)
        self._call_each("mix", [(inbox,) for inbox in inboxes])
        return table

    def _call_each(self, method: str, arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Call a method of all replicas at once, each with its own arguments."""
        with self._threads() as submit:
            futures = [submit(index, method, *own) for index, own in enumerate(arguments)]
            return list(map(wait_for, futures))

    @contextmanager
    def _threads(self) -> Iterator[Submit]:
        """A replica's calls all go to one thread, and so keep their order."""
        with ExitStack() as stack:
            pools = [ThreadPoolExecutor(1) for _ in range(self._n_threads)]
            for pool in pools:
                stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            call = stack.enter_context(stoppable())
            yield lambda index, method, *arguments: pools[index % len(pools)].submit(
                call, getattr(self._replicas[index], method), *arguments
            )


def _call(makers: Sequence[Callable[[], Replica]]) -> list[Replica]:
    return [make() for make in makers]


class _SharedShard(Shard):
    """A thread has a task of all the examples, whose arrays it shares with the others."""

    def local_ids(self, examples: ExampleIds) -> ExampleIds:
        return examples
