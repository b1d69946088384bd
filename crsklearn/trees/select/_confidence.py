"""The probability that a selected value is right.

The decisions' own probabilities are too high, since a model fits its examples closely. For each
field, a calibrator corrects them by how they held on pages that a model had not seen. It cannot
know how a lower margin than any of those pages had would hold, so such a margin is discounted.

All of a page's confidences also fall with the probability that it is of another kind. That shows in
a low mean margin of its fields, and in little support: the mean of the fields' confidences. A
constant gives no support, so it cannot stand alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit

from crsklearn._calibration import Calibrator, Floats
from crsklearn._documents.layouts import Layouts
from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._evidence import Evidence, as_inputs


class Outcome(NamedTuple):
    evidence: Evidence
    is_known_layout: bool  # whether the model had seen other pages of the layout
    is_right: bool
    weight: float


@dataclass(frozen=True)
class FieldConfidence:
    layouts: Layouts
    calibrators: list[Calibrator]  # by field, like the next two
    usual_margins: Floats
    least_margins: Floats  # the lowest that a right value had
    low_page_margin: float
    usual_support: float = 0.0  # or 0 if it is not known

    @classmethod
    def fit(
        cls, layouts: Layouts, outcomes: Sequence[Sequence[Outcome]], page_margins: Sequence[float]
    ) -> Self:
        """`outcomes` has a list for each field."""
        prior = Calibrator(np.array(settings.PRIOR))
        calibrators, (usual, least) = [prior] * len(outcomes), np.zeros((2, len(outcomes)))
        for field, own in enumerate(outcomes):
            if own:
                evidence, is_known, is_right, shares = map(np.array, zip(*own, strict=True))
                usual[field] = np.average(evidence[:, 1], weights=shares)
                least[field] = _lowest(evidence[is_right, 1], 0)
                inputs = as_inputs(evidence, is_known, usual[field])
                calibrators[field] = prior.fit(
                    inputs, is_right, shares, n_rising=inputs.shape[1] - 1
                )
        return cls(layouts, calibrators, usual, least, _lowest(page_margins, settings.LOW_SHARE))

    def of(
        self, field: int, evidence: Sequence[Evidence], is_known_layout: bool, is_read: bool
    ) -> Floats:
        """Give the confidences of a field's values, on a page of the examples' kind."""
        inputs = as_inputs(np.array(evidence), is_known_layout, self.usual_margins[field])
        discount = _discount(evidence[0].margin, self.least_margins[field]) if is_read else 1
        return discount * self.calibrators[field].confidences(inputs)

    def of_page(self, margin: float, support: float) -> float:
        """Give the probability that a page is of the examples' kind."""
        by_margin = margin / self.low_page_margin - 1 if self.low_page_margin > 0 else 0
        by_margin += settings.SINGLE_FIELD / len(self.calibrators) ** 2
        by_support = support / self.usual_support if self.usual_support else 1
        by_support -= settings.LEAST_SUPPORT
        return float(expit(settings.BY_MARGIN * by_margin + settings.BY_SUPPORT * by_support))


def _lowest(margins: Any, share: float) -> float:
    """Give a low quantile, and less for few margins, since new ones will often be lower."""
    size = len(margins)
    return float(np.quantile(margins, share)) * size / (size + settings.FEW_MARGINS) if size else 0


def _discount(margin: float, low: float) -> float:
    enough = settings.SLACK * low
    if margin >= min(enough, low):
        return 1.0
    return float((margin / enough) ** settings.DISCOUNT_POWER) if margin > 0 else 0.0
