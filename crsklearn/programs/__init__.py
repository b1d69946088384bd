"""Users' own choose/reward programs."""

from crsklearn.programs._estimator import ProgramEstimator
from crsklearn.programs._requests import choose, reward

__all__ = ["ProgramEstimator", "choose", "reward"]
