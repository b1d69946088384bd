"""A second opinion on a span, from all its words at once: its label, or that it is none.

A tagger must settle the label at the first token, though it often shows only at the last.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import Floats
from crsklearn._input.ragged import split_at
from crsklearn.learners import CRank
from crsklearn.spans._span_features import describe_spans
from crsklearn.spans._words import Words
from crsklearn.taggers._base import at_temperature
from crsklearn.taggers._estimators import LeftToRightTagger

#: The label of a candidate that is no span. The text of a real one is never so.
NONE = "\0"
#: A row for each span: a sequence, a start and an end in it, and a layer.
Places = NDArray[np.int32]


def make_classifier(seed: int) -> LeftToRightTagger:
    """It tags sequences of one token, which stands for a span."""
    learner = CRank(loss="softmax", dropout=0.4)
    return LeftToRightTagger(0, transitions=None, learner=learner, max_iter=8, random_state=seed)


def as_places(rows: Any) -> Places:
    return np.array(rows, np.int32).reshape(-1, 4)


def as_sequences(words: Words, places: Places) -> list[list[list[str]]]:
    """Describe spans for the classifier to learn from."""
    names, bounds = describe_spans(words, places)
    return [[each] for each in split_at(list(names), bounds)]


def classify(classifier: Any, words: Words, places: Places) -> Floats:
    """Give each place a probability for each of the classifier's classes."""
    batch = classifier._current_model().encoder.batch_of(*describe_spans(words, places))
    rows = at_temperature(classifier, 1.0).predict_proba(batch)
    return np.concatenate([np.empty((0, len(classifier.classes_))), *rows])
