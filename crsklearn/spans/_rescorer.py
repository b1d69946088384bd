"""The one model that chooses among the candidates, and says how sure it is of each.

It is a logistic regression, fitted on candidates from texts that the taggers had not seen.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import Calibrator, Fingerprints, Floats, are_new
from crsklearn.spans._evidence import Evidence, Options
from crsklearn.spans._neighbours import take_compatible

#: The weights before any candidate is known.
_WEIGHTS = {
    **{"of_tagger": 0.2, "of_classifier": 0.4, "plain_of_tagger": 2.0, "constant": -0.8},
    **{"rival": -0.5, "rival_by_classifier": -0.5},
    **{"same_kind": 1.0, "first_word": 0.3, "last_word": 0.3, "definition": 0.5},
}
_PRIOR = Calibrator(np.array([_WEIGHTS.get(name, 0.0) for name in Evidence._fields]))
#: The best F1 comes from keeping what is half as likely as that F1.
_LEAST_CONFIDENCE = 0.35
#: Until so many candidates have been right, it cannot choose better than the taggers, nor be sure.
_FEWEST_RIGHT, _SUREST_OF_FEW = 100, 0.9
_SAMPLE_SIZE, _N_FINGERPRINTS = 4000, 20_000


@dataclass(frozen=True)
class Rescorer:
    calibrator: Calibrator = _PRIOR
    chooses: bool = False
    #: For further training, the latest candidates that were met before their texts were learned.
    evidence: Floats = field(default_factory=lambda: np.empty((0, len(Evidence._fields))))
    is_right: NDArray[np.bool_] = field(default_factory=lambda: np.empty(0, bool))
    fingerprints: Fingerprints = field(default_factory=lambda: np.empty(0, np.uint32))

    def choose(self, options: Options) -> tuple[list[int], Floats]:
        """Take the surest first, and each other one that can stand beside those.

        Also give the confidences of those.
        """
        confidences = self.calibrator.confidences(options.evidence)
        is_kept = confidences >= _LEAST_CONFIDENCE
        if not self.chooses:
            confidences *= _SUREST_OF_FEW
            is_kept = options.is_tagged
        order = np.argsort(-confidences, kind="stable")
        chosen = take_compatible(options.places, options.kinds, order[is_kept[order]])
        return chosen, confidences[chosen]

    def extended(self, evidence: Floats, is_right: NDArray[np.bool_]) -> Self:
        evidence, is_right = (
            np.vstack([self.evidence, evidence]),
            np.append(self.is_right, is_right),
        )
        calibrator = _PRIOR.fit(evidence, is_right, n_rising=2)
        chooses = self.chooses or bool(is_right.sum() >= _FEWEST_RIGHT)
        sample = evidence[-_SAMPLE_SIZE:].copy(), is_right[-_SAMPLE_SIZE:].copy()
        return type(self)(calibrator, chooses, *sample, self.fingerprints)

    def are_new(self, fingerprints: Fingerprints) -> NDArray[np.bool_]:
        return are_new(fingerprints, self.fingerprints, _N_FINGERPRINTS)

    def after_learning(self, fingerprints: Fingerprints) -> Self:
        lowest = np.union1d(self.fingerprints, fingerprints)[:_N_FINGERPRINTS].copy()
        return replace(self, fingerprints=lowest)
