"""A record of the decisions that a policy took."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

#: A feature that a task makes on the fly.
Key = tuple[int, int, int, int]


class ScoredGroup(NamedTuple):
    """One group of a decision's candidates."""

    group: int
    #: The part of the input that it is about, as the task numbers them, or -1.
    subject: int
    #: Of the weights that score its row, or -1 for a row of sums.
    head: int
    #: Minus infinity where a column is not valid.
    scores: NDArray[np.float64]


class DecisionPoint(Protocol):
    """An episode that has stopped before a decision."""

    def open_groups(self) -> dict[int, float]:
        """Return the best score of each group that is on offer."""

    def offer(self, group: int) -> ScoredGroup: ...

    def contributions(self, column: int) -> list[tuple[int, int | Key, float]] | None:
        """Split a score of the latest `offer` by (head, input feature or key), if it is a sum."""


#: Sees each decision before it is taken, with the group and the column that are chosen.
DecisionHook = Callable[[DecisionPoint, int, int], None]


class Paths(NamedTuple):
    """Some complete paths, each as the columns that its decisions have taken."""

    examples: NDArray[np.int64]
    scores: NDArray[np.float64]
    firsts: NDArray[np.int64]  # where each starts in `columns`
    columns: NDArray[np.int32]


class Decisions(NamedTuple):
    """The decisions of some episodes, end to end."""

    #: Episode `i` has the decisions from `episodes[i]` up to `episodes[i + 1]`.
    episodes: NDArray[np.int64]
    #: The part of the input that each was about, as the task numbers them, or -1.
    subjects: NDArray[np.int64]
    columns: NDArray[np.int64]
    #: Decision `d` has the scores from `bounds[d]` up to `bounds[d + 1]`, one for each column.
    bounds: NDArray[np.int64]
    #: Minus infinity where a column was not valid.
    scores: NDArray[np.float32]

    @classmethod
    def from_sizes(
        cls,
        n_decisions: ArrayLike,
        subjects: ArrayLike,
        columns: ArrayLike,
        widths: ArrayLike,
        scores: ArrayLike,
    ) -> Self:
        episodes, bounds = (
            np.insert(np.cumsum(sizes, dtype=np.int64), 0, 0) for sizes in (n_decisions, widths)
        )
        subjects, columns = np.array(subjects, np.int64), np.array(columns, np.int64)
        return cls(episodes, subjects, columns, bounds, np.array(scores, np.float32))

    def last_scores(self, width: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """Return the subjects, sorted, and the `width` scores of the last decision on each."""
        latest_first = np.flatnonzero(self.subjects >= 0)[::-1]
        subjects, places = np.unique(self.subjects[latest_first], return_index=True)
        if not len(subjects):
            return subjects, np.empty((0, width), np.float32)
        rows = np.lib.stride_tricks.sliding_window_view(self.scores, width)
        return subjects, rows[self.bounds[latest_first[places]]]
