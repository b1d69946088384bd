"""Sequence taggers: the tasks of labelling tokens in one order or another."""

from crsklearn.taggers._estimators import LeftToRightTagger, MultiPassTagger, OrderFreeTagger

__all__ = ["LeftToRightTagger", "MultiPassTagger", "OrderFreeTagger"]
