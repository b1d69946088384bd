"""From scores to probabilities, by a temperature.

That is from Guo, Pleiss, Sun and Weinberger, "On Calibration of Modern Neural Networks".
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import softmax

#: Scores with a row for each token and a column for each label; minus infinity rules one out.
Scores = NDArray[np.floating[Any]]


def probabilities(scores: Scores, temperature: ArrayLike) -> NDArray[np.float64]:
    result: NDArray[np.float64] = softmax(np.divide(scores, temperature, dtype=float), axis=1)
    return result


def fit_temperature(scores: Scores, truth: NDArray[np.integer[Any]]) -> float:
    """Find the temperature with the least log loss on the question "is the top label right?".

    That loss stays finite where the truth was ruled out. As in Platt's scaling, the targets fall
    just short of 0 and 1, so that a few tokens without a mistake do not promise certainty.
    """
    unit = score_spread(scores)
    if unit == 0:
        return 1.0
    is_open = np.isfinite(scores).sum(axis=1) > 1
    gaps, truth = _gaps(scores[is_open]), truth[is_open]
    doubt = 1 / (len(gaps) + 2)
    targets = np.where(gaps.argmax(axis=1) == truth, 1 - doubt, doubt)

    def loss(log_temperature: float) -> float:
        odds_against = np.exp(gaps / (unit * np.exp(log_temperature))).sum(axis=1, dtype=float) - 1
        return float((np.log1p(odds_against) - (1 - targets) * np.log(odds_against + 1e-9)).sum())

    best = minimize_scalar(loss, bounds=(-6, 3), method="bounded", options={"xatol": 0.01})
    return unit * float(np.exp(best.x))


def score_spread(scores: Scores) -> float:
    """Return how far a score lies below its token's best, on average."""
    gaps = _gaps(scores)
    gaps = gaps[np.isfinite(gaps) & (gaps < 0)]
    return -float(gaps.mean(dtype=float)) if len(gaps) else 0.0


def _gaps(scores: Scores) -> Scores:
    gaps: Scores = scores - scores.max(axis=1, keepdims=True, initial=-np.inf)
    return gaps
