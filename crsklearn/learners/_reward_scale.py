"""Finding out what a task's rewards are like, where only a user's code knows."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from crsklearn._engine.decoding.episodes import Environment, run
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import untrained_environment
from crsklearn.learners._reward_actors import RandomActor

_N_EPISODES, _ENOUGH_DECISIONS = 3, 5000


class RewardScale(NamedTuple):
    #: About how much more a good decision earns than a bad one.
    unit: float = 1.0
    #: For how many decisions a choice goes on to change the rewards.
    reach: float = 0.0

    @classmethod
    def measure(cls, task: Task) -> "RewardScale":
        """Play some examples at random. No weights take part, so a later fit finds the same."""
        if not (examples := task.reward_probes()):
            return cls()
        env, variances, n_late, n_episodes = untrained_environment(task), [], 0, 0
        rewards: list[float] = []
        for example in examples:
            seeds = range(_N_EPISODES * example, _N_EPISODES * (example + 1))
            episodes = [_play(env, example, seed) for seed in seeds]
            length = sum(map(len, episodes)) / _N_EPISODES
            variances.append(np.var(list(map(sum, episodes)), ddof=1) / max(length, 1))
            middle = len(episodes[0]) // 2
            changed = _play(env, example, seeds[0], deviation=middle)
            n_late += changed[middle + 1 :] != episodes[0][middle + 1 :]
            rewards += chain(*episodes)
            n_episodes += _N_EPISODES
            if len(rewards) > _ENOUGH_DECISIONS:
                break
        if not (sizes := np.abs(rewards)).any():
            return cls()
        # A decision that earns 1 or 0 by chance has a standard deviation of a half. That is too
        # little where chance is seldom right, and then the size of a reward tells more.
        unit = 2 * np.sqrt(np.mean(variances))
        if not n_late:
            return cls(float(max(unit, sizes[sizes > 0].mean())))
        return cls(float(unit or sizes.mean()), len(rewards) / n_episodes)


def _play(env: Environment, example: int, seed: int, deviation: int = -1) -> list[float]:
    actor = RandomActor(env, seed, deviation)
    run(actor, np.array([example], np.int64))
    return actor.rewards
