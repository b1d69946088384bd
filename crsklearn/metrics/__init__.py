"""Scores for structured predictions.

Each score is a function of ``(y_true, y_pred)`` that returns a fraction, and has a
``NAME_scorer`` to pass as ``scoring=`` in scikit-learn's model selection.
"""

from crsklearn._public import publish as _publish
from crsklearn.metrics._accuracy import (
    sequence_accuracy,
    sequence_accuracy_scorer,
    token_accuracy,
    token_accuracy_scorer,
)
from crsklearn.metrics._attachment import las, las_scorer, uas, uas_scorer
from crsklearn.metrics._fields import field_report
from crsklearn.metrics._relations import relation_f1, relation_f1_scorer, relation_report
from crsklearn.metrics._spans import (
    span_f1,
    span_f1_scorer,
    span_precision,
    span_precision_scorer,
    span_recall,
    span_recall_scorer,
    span_report,
)
from crsklearn.metrics._trees import (
    content_f1,
    content_f1_scorer,
    path_f1,
    path_f1_scorer,
    structure_f1,
    structure_f1_scorer,
)

__all__ = [
    "content_f1",
    "content_f1_scorer",
    "field_report",
    "las",
    "las_scorer",
    "path_f1",
    "path_f1_scorer",
    "relation_f1",
    "relation_f1_scorer",
    "relation_report",
    "sequence_accuracy",
    "sequence_accuracy_scorer",
    "span_f1",
    "span_f1_scorer",
    "span_precision",
    "span_precision_scorer",
    "span_recall",
    "span_recall_scorer",
    "span_report",
    "structure_f1",
    "structure_f1_scorer",
    "token_accuracy",
    "token_accuracy_scorer",
    "uas",
    "uas_scorer",
]
_publish(globals())
