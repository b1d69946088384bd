"""From evidence to confidence: the probability that a whole value or span is right."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

Floats = NDArray[np.float64]
#: Hashes of examples. The lowest few of all that a model has learned from are a fair sample.
Fingerprints = NDArray[np.uint32]


@dataclass(frozen=True)
class Calibrator:
    """A logistic regression on rows of evidence."""

    weights: Floats

    def fit(self, evidence: Floats, is_right: Any, shares: Any = 1.0, *, n_rising: int) -> Self:
        """Return the calibrator that these outcomes lead to, with this one as the prior.

        More of the first `n_rising` kinds of evidence never lowers a confidence, whatever a few
        outcomes suggest.
        """

        def loss(weights: Floats) -> tuple[float, Floats]:
            sums, away = evidence @ weights, weights - self.weights
            value = np.sum(shares * (np.logaddexp(0, sums) - is_right * sums)) + away @ away / 2
            return float(value), evidence.T @ (shares * (expit(sums) - is_right)) + away

        bounds = [(0 if index < n_rising else None, None) for index in range(len(self.weights))]
        return type(self)(minimize(loss, self.weights, jac=True, bounds=bounds).x)

    def confidences(self, evidence: Floats) -> Floats:
        # Not by a matrix product, whose last bit would depend on the other rows.
        return np.asarray(expit((evidence * self.weights).sum(axis=1)))


def log_odds(probabilities: ArrayLike, surest: float) -> Floats:
    return np.asarray(logit(np.clip(probabilities, 1 - surest, surest)))


def are_new(fingerprints: Fingerprints, lowest: Fingerprints, most: int) -> NDArray[np.bool_]:
    """Flag the examples that are surely new, given up to `most` of the `lowest` earlier hashes."""
    is_new = ~np.isin(fingerprints, lowest)
    return is_new & (fingerprints < lowest[-1]) if len(lowest) == most else is_new
