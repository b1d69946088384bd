"""What a user says about a search space."""

from collections.abc import Hashable, Iterable
from typing import Any

from sklearn.base import BaseEstimator


class SearchProblem(BaseEstimator):
    """The rules of a kind of problem. Subclass it.

    Define `successors`, `is_goal`, and either `features` or `batch_features`. `key` and `quality`
    are optional.

    A node is any object. It holds all that is particular to its instance, such as the target to
    reach, so an instance is just a start node. The methods must not change a node, and must give
    the same answer whenever they get the same one.

    Arguments of ``__init__`` that are stored under their own names, as a dataclass does, are
    parameters in scikit-learn's sense: a grid search sets them as ``problem__NAME``.

    Examples
    --------
    >>> from crsklearn.search import BestFirstSearch, SearchProblem
    >>> class ReachOne(SearchProblem):
    ...     def successors(self, n):
    ...         return [n + 1, n - 1] if n % 2 else [n + 1, n - 1, n // 2]
    ...     def is_goal(self, n):
    ...         return n == 1
    ...     def features(self, n):
    ...         return {"bits": n.bit_length(), "odd": n % 2}
    >>> search = BestFirstSearch(ReachOne(), random_state=0).fit(range(2, 40))
    >>> search.predict([64])[0].best.path
    [64, 32, 16, 8, 4, 2, 1]
    """

    def successors(self, node: Any) -> Iterable[Any]:
        """Return or yield the nodes that are one move from `node`.

        Of nodes that score the same, the earlier one is opened first.
        """
        raise NotImplementedError

    def is_goal(self, node: Any) -> bool:
        """Tell whether `node` is a solution. Training also asks about unopened nodes."""
        raise NotImplementedError

    def features(self, node: Any) -> Any:
        """Describe `node` by a feature dict, a list of feature names or a 1-D array."""
        raise NotImplementedError

    def batch_features(self, nodes: list[Any]) -> Any:
        """Describe the new successors of a node together, where that is faster.

        Return a list of what `features` would give, or a 2-D array or sparse matrix with a row for
        each node.
        """
        return [self.features(node) for node in nodes]

    def key(self, node: Any) -> Hashable:
        """Return a value that is equal for nodes in the same state, of which only one is opened.

        By default it is the node itself. None is like no other state.
        """
        key: Hashable = node
        return key

    def quality(self, node: Any) -> float:
        """Grade a goal by a number above 0. Higher is better, and by default all have 1."""
        return 1.0
