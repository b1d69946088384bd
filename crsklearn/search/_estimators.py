"""The two orders of search."""

from crsklearn._estimator.docstrings import inherit_docs
from crsklearn.search._base import BaseSearch
from crsklearn.search._frontiers import BestFirstTask, DepthFirstTask


@inherit_docs
class BestFirstSearch(BaseSearch):
    """Open the most promising node of the whole frontier, by a heuristic that is learned.

    A step takes logarithmic time in the size of the frontier. A node in a state that has entered
    the frontier before is dropped. Before training all nodes score the same, and the search is
    breadth-first.

    The method is from Francis Maes, "Choose-Reward Algorithms: Learning the Inference Procedure".

    Examples
    --------
    >>> from crsklearn.search import BestFirstSearch, SearchProblem
    >>> class WalkHome(SearchProblem):
    ...     def successors(self, node):
    ...         x, y = node
    ...         return [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]
    ...     def is_goal(self, node):
    ...         return node == (0, 0)
    ...     def features(self, node):
    ...         return {"across": abs(node[0]), "up": abs(node[1])}
    >>> search = BestFirstSearch(WalkHome(), random_state=0).fit([(2, 1), (-1, 3), (0, -2)])
    >>> (result,) = search.predict([(30, -40)])
    >>> result.best.goal, len(result.best.path), len(result.opened)
    ((0, 0), 71, 71)
    """

    _task_type = BestFirstTask


@inherit_docs
class DepthFirstSearch(BaseSearch):
    """Open the most promising successor of the latest node, and backtrack at a dead end.

    The order of successors is learned. One in a state that has been opened before is skipped.
    Backtracking opens nothing. Every branch must end well within `max_nodes`, or the search cannot
    come back from a wrong turn.

    The method is from Francis Maes, "Choose-Reward Algorithms: Learning the Inference Procedure".

    Examples
    --------
    >>> from crsklearn.search import DepthFirstSearch, SearchProblem
    >>> class Spell(SearchProblem):
    ...     def successors(self, node):
    ...         word, typed = node
    ...         return [(word, typed + c) for c in "abc" if len(typed) < len(word)]
    ...     def is_goal(self, node):
    ...         return node[0] == node[1]
    ...     def features(self, node):
    ...         word, typed = node
    ...         return [word[len(typed) - 1] + typed[-1]]
    >>> search = DepthFirstSearch(Spell(), random_state=0).fit([("cab", ""), ("bca", "")])
    >>> [typed for _, typed in search.predict([("abba", "")])[0].opened]
    ['', 'a', 'ab', 'abb', 'abba']
    """

    _task_type = DepthFirstTask
