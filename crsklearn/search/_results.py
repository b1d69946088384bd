"""What a search returns."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Solution:
    """A goal that a search has reached.

    Attributes
    ----------
    path : list
        The nodes from the start to the goal, with both.
    quality : float
        The problem's grade for the goal.
    n_opened : int
        How many nodes had been opened when it was found, with the start and the goal.

    Examples
    --------
    >>> from crsklearn.search import Solution
    >>> Solution(path=[4, 2, 1], quality=1.0, n_opened=5).goal
    1
    """

    path: list[Any]
    quality: float
    n_opened: int

    @property
    def goal(self) -> Any:
        """The last node of the path."""
        return self.path[-1]


@dataclass(frozen=True, repr=False)
class SearchResult:
    """The outcome of the search from one start node.

    Attributes
    ----------
    solutions : list of Solution
        By falling quality, and then in the order in which they were found.
    opened : list
        The nodes that were opened, in that order.

    Examples
    --------
    >>> from crsklearn.search import SearchResult
    >>> result = SearchResult(solutions=[], opened=[4, 5, 3])
    >>> result, result.best
    (SearchResult(solutions=[], opened=<3 nodes>), None)
    """

    solutions: list[Solution]
    opened: list[Any]

    @property
    def best(self) -> Solution | None:
        """The first of `solutions`, or None if there is none."""
        return self.solutions[0] if self.solutions else None

    def __repr__(self) -> str:
        return f"SearchResult(solutions={self.solutions!r}, opened=<{len(self.opened)} nodes>)"
