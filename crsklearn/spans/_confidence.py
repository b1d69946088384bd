"""The probability that a span is right, by a logistic regression on spans of unseen texts."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from crsklearn._labelling.calibration import fit_logistic

Floats = NDArray[np.float64]

#: The columns of evidence. The first three are of the tagger's probabilities for the span's tokens.
LEAST, PRODUCT, LEAST_AROUND, KIND, IS_AGREED, IS_OUTER, LENGTH = range(7)
#: The weights before any span is known, and last the intercept.
_PRIOR = np.array([0.25, 0.25, 0.1, 0.2, 0, 0, 0, -0.5])
_SAMPLE_SIZE = 4000
_SUREST = 1 - 1e-4


class Calibration(NamedTuple):
    weights: Floats
    #: The latest spans that were found before their texts were learned, for further training.
    evidence: Floats
    is_right: NDArray[np.bool_]

    @classmethod
    def empty(cls, weights: Floats = _PRIOR) -> Self:
        return cls(weights, np.empty((0, LENGTH + 1)), np.empty(0, bool))

    def extended(self, evidence: Floats, is_right: NDArray[np.bool_]) -> "Calibration":
        evidence = np.concatenate([self.evidence, evidence])[-_SAMPLE_SIZE:].copy()
        is_right = np.append(self.is_right, is_right)[-_SAMPLE_SIZE:].copy()
        # More evidence never lowers a confidence, whatever a few examples suggest.
        weights = fit_logistic(_inputs(evidence), is_right, 1.0, _PRIOR, n_rising=KIND + 1)
        return Calibration(weights, evidence, is_right)

    def confidences(self, evidence: Floats) -> Floats:
        found: Floats = expit((_inputs(evidence) * self.weights).sum(axis=1))
        return found

    def to_state(self) -> dict[str, Any]:
        return self._asdict()

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(**state)


def _inputs(evidence: Floats) -> Floats:
    odds = logit(np.clip(evidence[:, : KIND + 1], 1 - _SUREST, _SUREST))
    flags, lengths = evidence[:, [IS_AGREED, IS_OUTER]], np.log(evidence[:, LENGTH])
    return np.column_stack([odds, flags, lengths, np.ones(len(evidence))])
