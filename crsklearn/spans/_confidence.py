"""The probability that a span is right, by logistic regressions on spans of unseen texts.

One gives the probability that its offsets are right, and the other that its label then is.
"""

from math import log
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from crsklearn._labelling.calibration import are_new, fit_logistic

Floats = NDArray[np.float64]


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


class Evidence(NamedTuple):
    tagger: TaggerEvidence
    kind: float  # the classifier's probability for its label
    is_agreed: bool  # whether that is the tagger's label too
    is_outer: bool
    touches_another: bool
    n_tokens: int


#: The weights of `_inputs` before any span is known: for the offsets, and for the label.
_PRIORS = np.array(
    [
        [0.0, 0.0, 0.2, 0.2, 0.1, 0.1, 0.0, 0, 0, 0, 0, 0],
        [0.2, 0.2, 0.0, 0.0, 0.0, 0.0, 0.3, 0, 0, 0, 0, 0.5],
    ]
)
_N_PROBABILITIES = len(TaggerEvidence._fields) + 1
_SAMPLE_SIZE, _N_FINGERPRINTS = 4000, 20_000
_SUREST = 1 - 1e-4


class Calibration(NamedTuple):
    weights: Floats
    #: The latest spans that were found before their texts were learned, for further training.
    inputs: Floats
    #: For each, whether its offsets are right, and whether its label is too.
    outcomes: NDArray[np.bool_]
    #: The lowest hashes of the sequences learned from, which tell a fair sample of new ones.
    fingerprints: NDArray[np.uint32]

    @classmethod
    def empty(cls, weights: Floats = _PRIORS) -> Self:
        return cls(weights, _inputs([]), np.empty((0, 2), bool), np.empty(0, np.uint32))

    def are_new(self, fingerprints: NDArray[np.uint32]) -> NDArray[np.bool_]:
        return are_new(fingerprints, self.fingerprints, _N_FINGERPRINTS)

    def after_learning(self, fingerprints: NDArray[np.uint32]) -> "Calibration":
        lowest = np.union1d(self.fingerprints, fingerprints)[:_N_FINGERPRINTS].copy()
        return self._replace(fingerprints=lowest)

    def extended(self, evidence: list[Evidence], outcomes: NDArray[np.bool_]) -> "Calibration":
        inputs = np.concatenate([self.inputs, _inputs(evidence)])[-_SAMPLE_SIZE:].copy()
        outcomes = np.concatenate([self.outcomes, outcomes])[-_SAMPLE_SIZE:].copy()
        is_placed, is_right = outcomes.T
        # More evidence never lowers a confidence, whatever a few examples suggest.
        weights = [
            fit_logistic(inputs, is_placed, 1.0, _PRIORS[0], _N_PROBABILITIES),
            fit_logistic(inputs[is_placed], is_right[is_placed], 1.0, _PRIORS[1], _N_PROBABILITIES),
        ]
        return Calibration(np.array(weights), inputs, outcomes, self.fingerprints)

    def confidences(self, evidence: list[Evidence]) -> list[float]:
        # Not by a matrix product, whose last bit would depend on the other spans.
        sums = (_inputs(evidence)[:, None] * self.weights).sum(axis=2)
        return list(map(float, expit(sums).prod(axis=1)))

    def to_state(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


def _inputs(evidence: list[Evidence]) -> Floats:
    rows = [[*each.tagger, *each[1:-1], log(each.n_tokens), 1] for each in evidence]
    table = np.array(rows, float).reshape(-1, _PRIORS.shape[1])
    probabilities = table[:, :_N_PROBABILITIES]
    probabilities[:] = logit(np.clip(probabilities, 1 - _SUREST, _SUREST))
    return table
