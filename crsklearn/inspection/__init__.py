"""Seeing why: a model's weights, the decisions of one prediction, and how training went."""

from crsklearn._public import publish as _publish
from crsklearn.inspection._compare import compare
from crsklearn.inspection._comparison import Comparison
from crsklearn.inspection._history import HistoryDisplay
from crsklearn.inspection._records import Candidate, Decision
from crsklearn.inspection._top_features import top_features
from crsklearn.inspection._trace import Trace, trace

__all__ = [
    "Candidate",
    "Comparison",
    "Decision",
    "HistoryDisplay",
    "Trace",
    "compare",
    "top_features",
    "trace",
]
_publish(globals())
