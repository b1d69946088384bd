"""Timing a tagger, setting up its peer, and printing the results."""

import gc
import pickle
from collections.abc import Callable, Iterable
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from sklearn_crfsuite import CRF
from threadpoolctl import threadpool_limits

from benchmarks.sequences.tasks import Corpus

CRFSUITE_SETTINGS: dict[str, dict[str, Any]] = {
    "ap": {"max_iterations": 10},
    "lbfgs": {"max_iterations": 100, "c1": 0.1, "c2": 0.1},
}


class Result(NamedTuple):
    score: float
    fit_seconds: float
    predict_seconds: float
    n_bytes: float


def crfsuite(algorithm: str) -> CRF:
    return CRF(algorithm=algorithm, all_possible_transitions=True, **CRFSUITE_SETTINGS[algorithm])


def measure(model: Any, train: Corpus, test: Corpus, metric: Callable[[Any, Any], float]) -> Result:
    """Fit and test a model on one thread. Times are CPU seconds, and include reading the input."""
    with threadpool_limits(1):
        fit_seconds = seconds(model.fit, train.X, train.y)
        # The first prediction goes untimed, since CRFsuite loads its model in it.
        score = metric(test.y, model.predict(test.X))
        predict_seconds = min(seconds(model.predict, test.X) for _ in range(3))
    return Result(score, fit_seconds, predict_seconds, len(pickle.dumps(model)))


def calibration_error(confidences: Any, is_right: Any, n_bins: int = 10) -> float:
    """Return the mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum(confidences * n_bins, n_bins - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidences - is_right)).sum() / len(bins))


def print_header(*titles: str) -> None:
    """Start a Markdown table."""
    print()
    print_row(titles)
    print_row("---" for _ in titles)


def print_row(cells: Iterable[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def seconds(function: Callable[..., Any], *args: Any) -> float:
    gc.collect()
    start = process_time()
    function(*args)
    return process_time() - start
