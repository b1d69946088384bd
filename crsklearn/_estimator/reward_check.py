"""Noticing that learning from rewards has made a policy worse."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.interrupts import EndlessEpisodeError
from crsklearn._engine.policy import ExampleIds, Policy

_SAMPLE_SIZE = 100


def is_worse(
    play: Callable[[Policy, ExampleIds], Outcomes], start: Policy, end: Policy, examples: ExampleIds
) -> bool:
    """Tell and warn if `end` earns less than `start` on a sample, by more than chance explains."""
    sample = examples[:: len(examples) // _SAMPLE_SIZE + 1].copy()
    # A few episodes say little about a program that draws random numbers, so they are repeated.
    for episodes in (sample, np.resize(sample, _SAMPLE_SIZE)):
        try:
            before = play(start, episodes).rewards
        except EndlessEpisodeError:  # untrained weights take the first choice for ever
            return False
        try:
            after = play(end, episodes).rewards
        except EndlessEpisodeError:
            _warn("it no longer ends within max_steps")
            return True
        if np.mean(before - after) <= 2 * np.std(before - after) / np.sqrt(len(episodes)):
            return False
    _warn(f"it earns {after.mean():.4g} an example, and earned {before.mean():.4g} before")
    return True


def _warn(how: str) -> None:
    warnings.warn(
        f"Learning from rewards has made the model worse: {how}. It goes back to any earlier "
        "weights. Try a lower learning_rate, more epochs, or features that tell the "
        "choices apart. Of the learners, PolicyGradient() needs the least tuning, and CRank() is "
        "better where the right choices are known.",
        ConvergenceWarning,
        stacklevel=3,
    )
