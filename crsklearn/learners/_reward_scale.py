"""Finding out what a task's rewards are like, where only a user's code knows."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from crsklearn._engine.decoding.episodes import Environment, run
from crsklearn._engine.decoding.interrupts import EndlessEpisodeError
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import untrained_environment
from crsklearn.learners._reward_actors import RandomActor

_N_EPISODES, _ENOUGH_DECISIONS = 3, 5000
#: A choice's later effects count if they are at least this share of the unit.
_LEAST_EFFECT = 0.1


class RewardScale(NamedTuple):
    #: About how much more a good decision earns than a bad one.
    unit: float = 1.0
    #: For how many decisions a choice goes on to change the rewards.
    reach: float = 0.0

    @classmethod
    def measure(cls, task: Task) -> "RewardScale":
        """Play some examples at random. No weights take part, so a later fit finds the same."""
        try:
            return cls._measure(task, examples) if (examples := task.reward_probes()) else cls()
        except EndlessEpisodeError:  # random choices may never end where trained ones do
            return cls()

    @classmethod
    def _measure(cls, task: Task, examples: list[int]) -> "RewardScale":
        env, variances, late_changes = untrained_environment(task), [], []
        rewards: list[float] = []
        for example in examples:
            seeds = range(_N_EPISODES * example, _N_EPISODES * (example + 1))
            episodes = [_play(env, example, seed) for seed in seeds]
            length = sum(map(len, episodes)) / _N_EPISODES
            variances.append(np.var(list(map(sum, episodes)), ddof=1) / max(length, 1))
            late_changes.append(_late_changes(env, example, seeds[0], episodes[0]))
            rewards += chain(*episodes)
            if len(rewards) > _ENOUGH_DECISIONS:
                break
        if not (sizes := np.abs(rewards)).any():
            return cls()
        # A decision that earns 1 or 0 by chance has a standard deviation of a half. That is too
        # little where chance is seldom right, and then the size of a reward tells more.
        unit = 2 * np.sqrt(np.mean(variances))
        effect, noise = np.mean(np.square(late_changes), axis=0)
        if effect - 4 * noise <= (_LEAST_EFFECT * unit) ** 2:
            return cls(float(max(unit, sizes[sizes > 0].mean())))
        return cls(float(unit or sizes.mean()), len(rewards) / (_N_EPISODES * len(variances)))


def _late_changes(env: Environment, example: int, seed: int, rewards: list[float]) -> list[float]:
    """Tell how the second half's rewards change with the middle choice, and by chance alone."""
    middle = len(rewards) // 2
    replays = (_play(env, example, seed, deviation) for deviation in (middle, -1))
    return [sum(each[middle + 1 :]) - sum(rewards[middle + 1 :]) for each in replays]


def _play(env: Environment, example: int, seed: int, deviation: int = -1) -> list[float]:
    actor = RandomActor(env, seed, deviation)
    run(actor, np.array([example], np.int64))
    return actor.rewards
