"""The probability that a selected value is right.

The decisions' own probabilities are too high, since a model fits its examples closely. For each
field, a logistic regression corrects them by how they held on pages that a model had not seen.
Those show nothing of weaker evidence than their own, so that is discounted.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from crsklearn._documents.layouts import Layouts
from crsklearn._labelling.calibration import fit_logistic
from crsklearn.trees.select._values import Evidence, Floats

#: The weights of `_inputs` for a field of which nothing is known. Data must pull them away.
_PRIOR = np.array([0.5, 0, 0.5, 0, 0])
_SUREST = 1 - 1e-3
#: A page is doubted if its margin is clearly below that of this share of the examples.
_LOW_SHARE = 0.05
_SLACK = 0.85


class Outcome(NamedTuple):
    evidence: Evidence
    is_familiar: bool  # whether the model had seen other pages of the layout
    is_right: bool
    weight: float


@dataclass(frozen=True)
class Calibration:
    layouts: Layouts
    weights: Floats  # a row for each field
    usual_margins: Floats  # by field
    least_margins: Floats  # by field: the lowest that a right value had
    low_page_margin: float

    @classmethod
    def fit(
        cls, layouts: Layouts, outcomes: Sequence[Sequence[Outcome]], page_margins: Sequence[float]
    ) -> Self:
        """`outcomes` has a list for each field."""
        weights = np.tile(_PRIOR, (len(outcomes), 1))
        usual, least = np.zeros((2, len(outcomes)))
        for field, own in enumerate(outcomes):
            if own:
                evidence, is_familiar, is_right, shares = map(np.array, zip(*own, strict=True))
                usual[field] = np.average(evidence[:, 1], weights=shares)
                least[field] = min(evidence[is_right, 1], default=0)
                inputs = _inputs(evidence, is_familiar, usual[field])
                # More evidence never lowers a confidence, whatever a few examples suggest.
                weights[field] = fit_logistic(inputs, is_right, shares, _PRIOR, len(_PRIOR) - 1)
        low = float(np.quantile(page_margins or [0], _LOW_SHARE))
        return cls(layouts, weights, usual, least, low)

    def confidences(
        self, field: int, evidence: Sequence[Evidence], is_familiar: bool, page_margin: float
    ) -> list[float]:
        inputs = _inputs(np.array(evidence), is_familiar, self.usual_margins[field])
        discount = min(
            _discount(evidence[0].margin, self.least_margins[field]),
            _discount(page_margin, self.low_page_margin),
        )
        return list(map(float, discount * expit(inputs @ self.weights[field])))

    def to_state(self) -> dict[str, Any]:
        return vars(self) | {"layouts": self.layouts.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        state = state | {"layouts": Layouts.from_state(state["layouts"])}
        return cls(**state)


def _discount(margin: float, low: float) -> float:
    """Give 1 down to a little below `low`, and a fifth at half of it."""
    return 1.0 if margin >= _SLACK * low else (margin / (_SLACK * low)) ** 3


def _inputs(evidence: Floats, is_familiar: Any, usual_margin: float) -> Floats:
    probability, margin, acceptance = evidence.T
    odds, of_acceptance = logit(np.clip([probability, acceptance], 1 - _SUREST, _SUREST))
    # A field of one value has an acceptance of 1, which must count for nothing.
    of_acceptance -= logit(_SUREST)
    columns = odds, (margin - usual_margin) / 4, of_acceptance, 3.0 * is_familiar, 1.0
    return np.column_stack(np.broadcast_arrays(*columns))
