"""The two orders of search."""

from crsklearn.search._base import Search
from crsklearn.search._frontiers import BestFirstTask, DepthFirstTask


class BestFirstSearch(Search):
    """Open the most promising node of the whole frontier, by a heuristic that is learned.

    A step takes logarithmic time in the size of the frontier. A node in a state that has entered
    the frontier before is dropped. Before training all nodes score the same, and the search is
    breadth-first.

    The method is from Francis Maes, "Choose-Reward Algorithms: Learning the Inference Procedure".

    Parameters
    ----------
    problem : SearchProblem
        Gives the successors, goal test and features of nodes.
    max_nodes : int, default=1000
        The most nodes that a search opens, with the start. A node is tested as a goal when it is
        opened.
    n_solutions : int or None, default=1
        How many goals end a search. None goes on to `max_nodes`.
    learner : learner, default=None
        None is ``CRank()``, which after each search ranks the nodes on the way to its goals above
        those that vied with them. Learners that need only rewards work too; those that need an
        oracle do not.
    max_iter : int, default=10
        The number of epochs.
    early_stopping : bool, default=False
        Hold some instances out, stop when their score stalls, and keep the best epoch.
    validation_fraction : float, default=0.1
        The share of instances that `early_stopping` holds out.
    n_iter_no_change : int, default=5
        How many epochs without a gain `early_stopping` waits.
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, for instance with harder problems.
    n_shards : int, default=1
        Into how many parts `fit` divides the instances, to learn from at once and mix each epoch.
    n_jobs : int, default=None
        How many processes `predict` and `score` use, and how many shards run at once. -1 is every
        processor. It never changes a result.
    random_state : int, RandomState or None, default=None
        Seeds the shuffling, dropout and exploration. The same integer gives the same model.
    verbose : int, default=0
        Show a progress bar if not 0.

    Attributes
    ----------
    history_ : list of dict
        For each epoch its number ("epoch"), the "loss" for each node opened, the `score` of its
        searches ("train_score") and, under `early_stopping`, that of the held-out instances
        ("validation_score").
    n_iter_ : int
        The number of epochs that were run.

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


class DepthFirstSearch(Search):
    """Open the most promising successor of the latest node, and backtrack at a dead end.

    The order of successors is learned. One in a state that has been opened before is skipped.
    Backtracking opens nothing. Every branch must end well within `max_nodes`, or the search cannot
    come back from a wrong turn.

    The method is from Francis Maes, "Choose-Reward Algorithms: Learning the Inference Procedure".

    Parameters
    ----------
    problem : SearchProblem
        Gives the successors, goal test and features of nodes.
    max_nodes : int, default=1000
        The most nodes that a search opens, with the start. A node is tested as a goal when it is
        opened.
    n_solutions : int or None, default=1
        How many goals end a search. None goes on to `max_nodes`.
    learner : learner, default=None
        None is ``CRank()``, which after each search ranks the nodes on the way to its goals above
        those that vied with them. Learners that need only rewards work too; those that need an
        oracle do not.
    max_iter : int, default=10
        The number of epochs.
    early_stopping : bool, default=False
        Hold some instances out, stop when their score stalls, and keep the best epoch.
    validation_fraction : float, default=0.1
        The share of instances that `early_stopping` holds out.
    n_iter_no_change : int, default=5
        How many epochs without a gain `early_stopping` waits.
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, for instance with harder problems.
    n_shards : int, default=1
        Into how many parts `fit` divides the instances, to learn from at once and mix each epoch.
    n_jobs : int, default=None
        How many processes `predict` and `score` use, and how many shards run at once. -1 is every
        processor. It never changes a result.
    random_state : int, RandomState or None, default=None
        Seeds the shuffling, dropout and exploration. The same integer gives the same model.
    verbose : int, default=0
        Show a progress bar if not 0.

    Attributes
    ----------
    history_ : list of dict
        For each epoch its number ("epoch"), the "loss" for each node opened, the `score` of its
        searches ("train_score") and, under `early_stopping`, that of the held-out instances
        ("validation_score").
    n_iter_ : int
        The number of epochs that were run.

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
