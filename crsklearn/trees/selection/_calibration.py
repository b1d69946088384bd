"""The probability that a selected value is right.

The decisions' own probabilities are too high, since a model fits its examples closely. For each
field, a logistic regression corrects them by how they held on pages that a model had not seen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from crsklearn.trees.confidence._layouts import Layouts
from crsklearn.trees.selection._values import Evidence, Floats

#: The weights of `_inputs` for a field of which nothing is known. Data must pull them away.
_PRIOR = np.array([0.5, 0, 0.5, 0, 0])
_SUREST = 1 - 1e-3


class Outcome(NamedTuple):
    evidence: Evidence
    is_familiar: bool  # whether the model had seen other pages of the layout
    is_right: bool
    weight: float


@dataclass(frozen=True)
class Calibration:
    layouts: Layouts
    weights: Floats  # a row for each field
    usual_scores: Floats  # by field

    @classmethod
    def fit(cls, layouts: Layouts, outcomes: Sequence[Sequence[Outcome]]) -> Self:
        """`outcomes` has a list for each field."""
        weights, usual = np.tile(_PRIOR, (len(outcomes), 1)), np.zeros(len(outcomes))
        for field, own in enumerate(outcomes):
            if own:
                evidence, is_familiar, is_right, shares = map(np.array, zip(*own, strict=True))
                usual[field] = np.average(evidence[:, 1], weights=shares)
                weights[field] = _regress(
                    _inputs(evidence, is_familiar, usual[field]), is_right, shares
                )
        return cls(layouts, weights, usual)

    def confidences(
        self, field: int, evidence: Sequence[Evidence], is_familiar: bool
    ) -> list[float]:
        inputs = _inputs(np.array(evidence), is_familiar, self.usual_scores[field])
        return list(map(float, expit(inputs @ self.weights[field])))

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"layouts": self.layouts.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        return cls(Layouts.from_state(state["layouts"]), state["weights"], state["usual_scores"])


def _inputs(evidence: Floats, is_familiar: Any, usual_score: float) -> Floats:
    probability, score, acceptance = evidence.T
    odds, of_acceptance = logit(np.clip([probability, acceptance], 1 - _SUREST, _SUREST))
    # A field of one value has an acceptance of 1, which must count for nothing.
    of_acceptance -= logit(_SUREST)
    columns = odds, (score - usual_score) / 4, of_acceptance, 3.0 * is_familiar, 1.0
    return np.column_stack(np.broadcast_arrays(*columns))


def _regress(inputs: Floats, is_right: Floats, shares: Floats) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        sums, away = inputs @ weights, weights - _PRIOR
        value = shares @ (np.logaddexp(0, sums) - is_right * sums) + away @ away / 2
        return value, inputs.T @ (shares * (expit(sums) - is_right)) + away

    # More evidence never lowers a confidence, whatever a few examples suggest.
    bounds = [(0, None)] * (len(_PRIOR) - 1) + [(None, None)]
    weights: Floats = minimize(loss, _PRIOR, jac=True, bounds=bounds).x
    return weights
