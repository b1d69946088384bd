"""Noticing that learning from rewards has made a policy worse."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.policy import ExampleIds, Policy

_SAMPLE_SIZE = 100


def warn_if_worse(
    play: Callable[[Policy, ExampleIds], Outcomes], start: Policy, end: Policy, examples: ExampleIds
) -> None:
    """Warn if `end` earns less on some of the examples, by more than chance would explain."""
    sample = examples[:: len(examples) // _SAMPLE_SIZE + 1].copy()
    before, after = (play(policy, sample).rewards for policy in (start, end))
    if np.mean(before - after) > 2 * np.std(before - after) / np.sqrt(len(sample)):
        warnings.warn(
            f"Learning from rewards has made the model worse: it earns {after.mean():.4g} an "
            f"example, and earned {before.mean():.4g} before. Try learner=PolicyGradient(), a "
            "lower learning_rate, more epochs, or features that tell the choices apart. Where the "
            "right choices are known, CRank() learns from those.",
            ConvergenceWarning,
            stacklevel=2,
        )
