"""Which label may follow which, in memory that grows only with the number of labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Transitions:
    """A label may follow another if `between` says so of their groups, or if `pairs` has them.

    The index after the last label stands for the edge of the sequence.
    """

    groups: NDArray[np.int32]  # by label
    between: NDArray[np.bool_]
    pairs: NDArray[np.int32]  # a (label, next label) row each

    @classmethod
    def of(cls, groups: ArrayLike, between: ArrayLike, pairs: ArrayLike = ()) -> Self:
        rows = np.array(pairs, np.int32).reshape(-1, 2)
        return cls(np.array(groups, np.int32), np.array(between, bool), rows)

    @classmethod
    def unrestricted(cls, n_labels: int) -> Self:
        return cls.of(np.zeros(n_labels + 1), [[True]])
