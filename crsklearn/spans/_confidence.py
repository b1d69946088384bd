"""The probability that a span is right, by logistic regressions on spans of unseen texts.

One gives the probability that its offsets are right, and the other that its label then is.
"""

from dataclasses import dataclass, field, replace
from math import log
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import Calibrator, Fingerprints, Floats, are_new, log_odds


class TaggerEvidence(NamedTuple):
    """A tagger's probabilities around a span. The defaults are for a tagger that gives none."""

    least_label: float = 0.5
    all_labels: float = 0.5
    #: The same for the labels' prefixes, whatever their kind.
    least_prefix: float = 0.5
    all_prefixes: float = 0.5
    #: That no span goes on across its start, and across its end.
    open_start: float = 0.5
    open_end: float = 0.5


class SpanEvidence(NamedTuple):
    tagger: TaggerEvidence
    kind: float  # the classifier's probability for its label
    is_agreed: bool  # whether that is the tagger's label too
    is_outer: bool
    touches_another: bool
    n_tokens: int


#: The weights of `_inputs` before any span is known.
_OF_OFFSETS = Calibrator(np.array([0.0, 0.0, 0.2, 0.2, 0.1, 0.1, 0.0, 0, 0, 0, 0, 0]))
_OF_LABEL = Calibrator(np.array([0.2, 0.2, 0.0, 0.0, 0.0, 0.0, 0.3, 0, 0, 0, 0, 0.5]))
_N_PROBABILITIES = len(TaggerEvidence._fields) + 1
_SAMPLE_SIZE, _N_FINGERPRINTS = 4000, 20_000
_SUREST = 1 - 1e-4


@dataclass(frozen=True)
class SpanConfidence:
    of_offsets: Calibrator = _OF_OFFSETS
    of_label: Calibrator = _OF_LABEL
    #: The latest spans that were found before their texts were learned, for further training.
    inputs: Floats = field(default_factory=lambda: _inputs([]))
    #: For each, whether its offsets are right, and whether its label is too.
    outcomes: NDArray[np.bool_] = field(default_factory=lambda: np.empty((0, 2), bool))
    fingerprints: Fingerprints = field(default_factory=lambda: np.empty(0, np.uint32))

    def are_new(self, fingerprints: Fingerprints) -> NDArray[np.bool_]:
        return are_new(fingerprints, self.fingerprints, _N_FINGERPRINTS)

    def after_learning(self, fingerprints: Fingerprints) -> Self:
        lowest = np.union1d(self.fingerprints, fingerprints)[:_N_FINGERPRINTS].copy()
        return replace(self, fingerprints=lowest)

    def extended(self, evidence: list[SpanEvidence], outcomes: NDArray[np.bool_]) -> Self:
        inputs = np.concatenate([self.inputs, _inputs(evidence)])[-_SAMPLE_SIZE:].copy()
        outcomes = np.concatenate([self.outcomes, outcomes])[-_SAMPLE_SIZE:].copy()
        is_placed, is_right = outcomes.T
        of_offsets = _OF_OFFSETS.fit(inputs, is_placed, n_rising=_N_PROBABILITIES)
        of_label = _OF_LABEL.fit(inputs[is_placed], is_right[is_placed], n_rising=_N_PROBABILITIES)
        return type(self)(of_offsets, of_label, inputs, outcomes, self.fingerprints)

    def confidences(self, evidence: list[SpanEvidence]) -> Floats:
        inputs = _inputs(evidence)
        return self.of_offsets.confidences(inputs) * self.of_label.confidences(inputs)


def _inputs(evidence: list[SpanEvidence]) -> Floats:
    rows = [[*each.tagger, *each[1:-1], log(each.n_tokens), 1] for each in evidence]
    table = np.array(rows, float).reshape(-1, len(_OF_LABEL.weights))
    table[:, :_N_PROBABILITIES] = log_odds(table[:, :_N_PROBABILITIES], _SUREST)
    return table
