"""Established methods, to compare the choose/reward estimators with."""

from crsklearn.baselines._independent import IndependentTagger

__all__ = ["IndependentTagger"]
