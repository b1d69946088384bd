"""Structured prediction by choose/reward algorithms, for scikit-learn."""

from crsklearn import _built  # noqa: F401
from crsklearn._compact import compact
from crsklearn._compat import format1 as _format1  # noqa: F401
from crsklearn._compat import format2_spans as _format2_spans  # noqa: F401
from crsklearn._compat import migrations as _migrations
from crsklearn._distiller import Distiller
from crsklearn._public import publish as _publish
from crsklearn.graphs._labeler import GraphLabeler
from crsklearn.parsing._parser import DependencyParser
from crsklearn.programs._estimator import ProgramEstimator
from crsklearn.programs._requests import choose, reward
from crsklearn.relations._extractor import RelationExtractor
from crsklearn.relations._model import ExtractedRelation
from crsklearn.spans._extractor import SpanExtractor
from crsklearn.spans._model import ExtractedSpan
from crsklearn.taggers._estimators import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.trees._model import ExtractedValue
from crsklearn.trees._transformer import TreeTransformer

__version__ = "0.2.0"

_migrations.register_moved_classes()

__all__ = [
    "DependencyParser",
    "Distiller",
    "ExtractedRelation",
    "ExtractedSpan",
    "ExtractedValue",
    "GraphLabeler",
    "LeftToRightTagger",
    "MultiPassTagger",
    "OrderFreeTagger",
    "ProgramEstimator",
    "RelationExtractor",
    "SpanExtractor",
    "TreeTransformer",
    "choose",
    "compact",
    "reward",
]
_publish(globals())
