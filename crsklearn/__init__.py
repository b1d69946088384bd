"""Structured prediction by choose/reward algorithms, for scikit-learn."""

from crsklearn.graphs._labeler import GraphLabeler
from crsklearn.parsing import DependencyParser
from crsklearn.programs import ProgramEstimator, choose, reward
from crsklearn.taggers import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.trees._transformer import TreeTransformer

__version__ = "0.1.0"

__all__ = [
    "DependencyParser",
    "GraphLabeler",
    "LeftToRightTagger",
    "MultiPassTagger",
    "OrderFreeTagger",
    "ProgramEstimator",
    "TreeTransformer",
    "choose",
    "reward",
]
