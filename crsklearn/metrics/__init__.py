"""Scores for structured predictions.

Each score is a function of ``(y_true, y_pred)`` that returns a fraction, and has a
``NAME_scorer`` to pass as ``scoring=`` in scikit-learn's model selection.
"""

from crsklearn.metrics._accuracy import (
    sequence_accuracy,
    sequence_accuracy_scorer,
    token_accuracy,
    token_accuracy_scorer,
)
from crsklearn.metrics._spans import (
    span_f1,
    span_f1_scorer,
    span_precision,
    span_precision_scorer,
    span_recall,
    span_recall_scorer,
    span_report,
)

__all__ = [
    "sequence_accuracy",
    "sequence_accuracy_scorer",
    "span_f1",
    "span_f1_scorer",
    "span_precision",
    "span_precision_scorer",
    "span_recall",
    "span_recall_scorer",
    "span_report",
    "token_accuracy",
    "token_accuracy_scorer",
]
