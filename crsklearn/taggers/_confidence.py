"""Keeping a tagger's temperature calibrated as it learns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import are_new
from crsklearn._engine.decoding.task import Task
from crsklearn._engine.policy import Policy
from crsklearn._estimator.trainer import LARGEST_HOLDOUT
from crsklearn._estimator.training import Holdout
from crsklearn._labelling.problem import LabellingProblem
from crsklearn._labelling.temperature import Scores, fit_temperature, score_spread

SAMPLE_SIZE = 4096  # the latest tokens that the temperature is fitted on
N_RIVALS = 64  # the best scores that are kept of each
N_FINGERPRINTS = 1024
FEWEST_OF_A_KIND = 30  # tokens that get a temperature of their own


@dataclass(frozen=True)
class CalibrationSample:
    """The scores of the latest tokens that the model met before it had learned from them.

    Scores spread out as training goes on, and the best temperature grows with about the root of
    their spread. So each is stored divided by that root, and stays of use to later weights.
    """

    scores: NDArray[np.float32]  # best first
    is_right: NDArray[np.bool_]
    top_labels: NDArray[np.int32]
    #: The lowest fingerprints of all sequences learned from. They tell which of a fair sample of
    #: later ones are new, and which are only back for another epoch.
    fingerprints: NDArray[np.uint32]

    @classmethod
    def empty(cls) -> Self:
        return cls(
            np.empty((0, 0), np.float32),
            *(np.empty(0, each) for each in (bool, np.int32, np.uint32)),
        )

    def are_new(self, fingerprints: NDArray[np.uint32]) -> NDArray[np.bool_]:
        return are_new(fingerprints, self.fingerprints, N_FINGERPRINTS)

    def extended(
        self, scores: Scores, truth: NDArray[np.int32], fingerprints: NDArray[np.uint32]
    ) -> CalibrationSample:
        best = -np.sort(-scores, axis=1)[:, :N_RIVALS] / np.sqrt(score_spread(scores) or 1)
        n_new_labels = best.shape[1] - self.scores.shape[1]
        earlier = np.pad(self.scores, [(0, 0), (0, n_new_labels)], constant_values=-np.inf)
        return CalibrationSample(
            np.concatenate([earlier, best], dtype=np.float32)[-SAMPLE_SIZE:].copy(),
            np.append(self.is_right, scores.argmax(axis=1) == truth)[-SAMPLE_SIZE:].copy(),
            np.append(self.top_labels, scores.argmax(axis=1))[-SAMPLE_SIZE:].astype(np.int32),
            np.union1d(self.fingerprints, fingerprints)[:N_FINGERPRINTS].copy(),
        )

    def temperatures(self, scores: Scores, background: int, earlier: Any) -> tuple[float, float]:
        """Return those for tokens that get the `background` label, and for the others.

        They are for a model that now gives `scores`, and that goes on from an `earlier` one. The
        few tokens of other labels are wrong far more often, which one temperature would hide.
        """
        is_rare = self.top_labels != background
        is_split = min(is_rare.sum(), (~is_rare).sum()) >= FEWEST_OF_A_KIND
        truth, root = np.where(self.is_right, 0, -1), np.sqrt(score_spread(scores) or 1)
        parts = (~is_rare, is_rare) if is_split else [slice(None)]
        found = np.resize([root * fit_temperature(self.scores[at], truth[at]) for at in parts], 2)
        if earlier is not None:
            # The spread of a few tokens says little.
            share = len(scores) / (len(scores) + 100)
            before = earlier.temperature_, earlier.rare_temperature
            found = share * found + (1 - share) * np.array(before)
        return float(found[0]), float(found[1])

    def check_stored(self) -> None:
        lengths = {self.scores.shape[:-1], self.is_right.shape, self.top_labels.shape}
        if len(lengths) > 1 or (self.scores.ndim, self.fingerprints.ndim) != (2, 1):
            raise ValueError("its arrays do not fit together")


class CalibrationScores(NamedTuple):
    """The scores from one fit that the temperature is calibrated on."""

    #: Of tokens that were new to the holdout's policy, with their true labels.
    first_scores: Scores
    truth: NDArray[np.int32]
    fingerprints: NDArray[np.uint32]
    #: Of the final policy.
    scores: Scores

    @classmethod
    def gather(
        cls,
        problem: LabellingProblem,
        task: Task,
        policy: Policy,
        holdout: Holdout,
        *,
        sample: CalibrationSample,
        beam_size: int,
        most: int = LARGEST_HOLDOUT,
    ) -> Self:
        assert problem.truth is not None
        fingerprints = fingerprint_pieces(problem)
        new = holdout.examples[sample.are_new(fingerprints[holdout.examples])]
        (tokens, first_scores), (_, scores) = (
            each.record(task, examples[:most], beam_size).last_scores(problem.n_labels)
            for each, examples in [(holdout.policy, new), (policy, holdout.examples)]
        )
        truth, lowest = problem.truth[tokens], np.unique(fingerprints)[:N_FINGERPRINTS]
        return cls(first_scores[truth >= 0], truth[truth >= 0], lowest, scores)


def fingerprint_pieces(problem: LabellingProblem) -> NDArray[np.uint32]:
    """Hash each piece's sparse features and its first dense row."""
    tokens, (starts, ends) = problem.tokens, problem.pieces[:, :2].T
    entries = tokens.indptr[starts].tolist(), tokens.indptr[ends].tolist()
    fingerprints = [0] * len(starts)
    # A list of that many slices would keep the cycle collector busy.
    parts: list[tuple[Any, Iterable[Any]]] = [
        (tokens.dense, starts.tolist()),
        (tokens.values, map(slice, *entries)),
        (tokens.indices, map(slice, *entries)),
    ]
    for array, places in parts:
        if array is not None and array.size:
            fingerprints = list(map(crc32, map(array.__getitem__, places), fingerprints))
    return np.array(fingerprints, np.uint32)
