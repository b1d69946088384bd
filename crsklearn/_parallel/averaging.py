"""Training on shards whose workers keep nothing, by averaging their weights after each round.

The method is from McDonald, Hall and Mann, "Distributed Training Strategies for the Structured
Perceptron". It serves files, which need not fit in memory together, and users' code, whose
features have their numbers only once the driver has merged them. Any joblib backend will do.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import ExampleIds, LinearPolicy, Policy, make_optimizers
from crsklearn._estimator.learner import Learner
from crsklearn._parallel.shards import Shard, ShardedTraining, ShardJob, Workers

# The mixed weights take no step of their own. A learner that does not average leaves no drift.
_MIXING = {"adaptive": True, "average": True, "rate": 0, "damping": 1, "l1": 0, "l2": 0}


class AveragedTraining(ShardedTraining):
    """Each shard of a round learns from a copy of the weights, which then become their mean."""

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
        super().__init__(learner, task, shards, seed)
        self._workers, self._beam_size = workers, beam_size
        self._optimizers = make_optimizers(task, earlier)
        self._latest = earlier or LinearPolicy(())  # for all but its weights
        for optimizer in self._optimizers:
            optimizer.configure(_MIXING)

    def policy(self) -> LinearPolicy:
        return replace(self._latest, heads=[each.snapshot() for each in self._optimizers])

    def play(self, policy: Policy, examples: ExampleIds) -> Outcomes:
        def job_for(share: tuple[Shard, NDArray[np.intp]]) -> Callable[[], Outcomes]:
            shard, at = share
            ids = shard.local_ids(examples[at])
            return partial(_play, shard.job(), shard.local_policy(policy), ids, self._beam_size)

        table, shares = np.empty((3, len(examples))), self._in_turn(examples)
        for (_, at), outcomes in zip(shares, self._workers.map(job_for, shares), strict=True):
            table[:, at] = outcomes
        return Outcomes(*table)

    def _in_turn(self, examples: ExampleIds) -> list[tuple[Shard, NDArray[np.intp]]]:
        """Return the shards in the order of their first example, with where theirs are."""
        shares = zip(self._shards, self._divide(examples), strict=True)
        return sorted((each for each in shares if len(each[1])), key=lambda each: each[1][0])

    def _begin_epoch(self) -> None:
        self._learner, factor = next(self._stages)
        if factor:
            for optimizer in self._optimizers:
                optimizer.restart(factor)

    def _learn(self, examples: ExampleIds) -> NDArray[np.float64]:
        table = np.empty((3, len(examples)))
        for shares in self._workers.rounds(self._in_turn(examples)):
            policy = self.policy()
            results = self._workers.run(
                partial(
                    _learn,
                    shard.job(),
                    shard.local_policy(policy, learns=True),
                    shard.local_ids(examples[at]),
                    self._beam_size,
                    self._learner,
                    self._next_seed(),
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
