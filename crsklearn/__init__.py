"""Structured prediction by choose/reward algorithms, for scikit-learn."""

from crsklearn import _built  # noqa: F401
from crsklearn._compact import compact
from crsklearn._compat import migrations as _migrations
from crsklearn._distiller import Distiller
from crsklearn.graphs._labeler import GraphLabeler
from crsklearn.parsing._parser import DependencyParser
from crsklearn.programs._estimator import ProgramEstimator
from crsklearn.programs._requests import choose, reward
from crsklearn.spans._extractor import SpanExtractor
from crsklearn.taggers._estimators import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.trees._transformer import TreeTransformer

__version__ = "0.1.0"

_migrations.register_moved_modules()

__all__ = [
    "DependencyParser",
    "Distiller",
    "GraphLabeler",
    "LeftToRightTagger",
    "MultiPassTagger",
    "OrderFreeTagger",
    "ProgramEstimator",
    "SpanExtractor",
    "TreeTransformer",
    "choose",
    "compact",
    "reward",
]
