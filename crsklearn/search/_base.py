"""What the searches share: fitting, predicting, and the learned heuristic."""

import warnings
from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from operator import methodcaller
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from crsklearn._engine.decoding.episodes import Outcomes
from crsklearn._engine.decoding.rows import Rows
from crsklearn._estimator.params import check_integer, store_params
from crsklearn._input.ragged import Predictions
from crsklearn._input.weights import relative_weights
from crsklearn._parallel.prediction import in_processes
from crsklearn._user_code.estimator import UserCodeEstimator, UserCodeModel, UserCodeTrainingSet
from crsklearn._user_code.examples import read_examples, read_weights
from crsklearn._user_code.symbols import SymbolTable
from crsklearn.search._explainer import SearchExplainer
from crsklearn.search._problem import SearchProblem
from crsklearn.search._results import SearchResult
from crsklearn.search._space import SearchSpace, check_problem
from crsklearn.search._task import SearchTask
from crsklearn.search._tree import SearchTree

_MOST_NODES = 2**31 - 2


class BaseSearch(UserCodeEstimator):
    """A search whose order of opening nodes is learned.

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
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, for instance with harder problems.

    Attributes
    ----------
    history_ : list of dict
        For each epoch its number ("epoch"), the "loss" for each node opened, the `score` of its
        searches ("train_score") and, under `early_stopping`, that of the held-out instances
        ("validation_score").
    """

    _explainer = SearchExplainer
    _task_type: ClassVar[type[SearchTask]]

    def __init__(
        self,
        problem: SearchProblem,
        *,
        max_nodes: int = 1000,
        n_solutions: int | None = 1,
        learner: Any = None,
        max_iter: int = 10,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        n_shards: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        store_params(locals())

    def fit(self, X: Iterable[Any], y: Any = None, sample_weight: Any = None) -> Self:
        """Learn to search, by searching.

        Parameters
        ----------
        X : iterable
            The start node of each instance. A DataFrame gives a dict for each row.
        y : ignored
            There are no answers to give.
        sample_weight : iterable of float, default=None
            Scales each instance's costs and rewards. Only the proportions matter.

        Returns
        -------
        self
        """
        data = self._fit(X, y, sample_weight)
        if not any(each.has_solved for each in [data.task, *data.made_shards]):
            warnings.warn(
                f"No search reached a goal within max_nodes={self.max_nodes}, so none has shown "
                "the way to one. Raise max_nodes, or add easier instances to X.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def predict(self, X: Iterable[Any]) -> Predictions[SearchResult]:
        """Search from each start node.

        `max_nodes` and `n_solutions` are read now, so they may differ from those of `fit`.

        Parameters
        ----------
        X : iterable
            The start node of each instance.

        Returns
        -------
        list of SearchResult
        """
        return Predictions(in_processes(self, copy(self)._results, read_examples(X, "X")))

    def score(self, X: Iterable[Any], y: Any = None, sample_weight: Any = None) -> float:
        """Return the mean reward of a search, which is higher the sooner it finds good solutions.

        Each solution earns its quality times the share of `max_nodes` that was left when its goal
        was chosen. With one solution of quality 1, the score is thus the share of instances that
        are solved, averaged over all budgets from 1 to `max_nodes`.

        Parameters
        ----------
        X : iterable
            The start node of each instance.
        y : ignored
        sample_weight : iterable of float, default=None
            The weight of each instance in the mean.

        Returns
        -------
        float
        """
        starts = read_examples(X, "X")
        weights = read_weights(sample_weight, len(starts))
        return float(np.average(in_processes(self, copy(self)._rewards, starts), weights=weights))

    def get_heuristic(self) -> Callable[[Any], float]:
        """Return the learned heuristic, for use in a search of your own.

        Returns
        -------
        callable
            A function from a node to a number: the lower, the sooner it is opened. It only orders
            nodes, and is no estimate of a distance. It pickles, and later fits do not change it.
        """
        return Heuristic(copy(self))

    def _training_set(
        self, X: Any, y: Any, sample_weight: Any, earlier: UserCodeModel | None
    ) -> UserCodeTrainingSet:
        starts = read_examples(X, "X")
        weights = relative_weights(read_weights(sample_weight, len(starts)))
        symbols = earlier.symbols.copy() if earlier else SymbolTable()
        space = SearchSpace(self.problem, starts, weights, symbols, is_training=True)
        return UserCodeTrainingSet(self._task_maker(), space)

    def _space(self, model: UserCodeModel, starts: list[Any]) -> SearchSpace:
        weights = np.ones(len(starts), np.float32)
        return SearchSpace(self.problem, starts, weights, model.symbols, is_training=False)

    def _search(self, starts: list[Any], first: int) -> tuple[SearchTask, Outcomes]:
        """Search from `starts`, which errors are to number from `first`.

        Callers use a copy of the estimator, so that every part of their input has the same model.
        """
        model = self._current_model()
        task = self._task_maker()(self._space(model, [None] * first + starts))
        return task, model.play(task, first)

    def _results(self, starts: list[Any], first: int) -> list[SearchResult]:
        results = self._search(starts, first)[0].results
        return [results[first + index] for index in range(len(starts))]

    def _rewards(self, starts: list[Any], first: int) -> list[float]:
        return list(self._search(starts, first)[1].rewards)

    def _task_maker(self) -> Callable[[SearchSpace], SearchTask]:
        check_problem(self.problem, type(self).__name__)
        check_integer(self, "max_nodes", 1, _MOST_NODES)
        if self.n_solutions is not None:
            check_integer(self, "n_solutions", 1, _MOST_NODES)
        n_solutions = int(self.n_solutions or _MOST_NODES)
        return partial(self._task_type, max_nodes=int(self.max_nodes), n_solutions=n_solutions)


class Heuristic:
    """Minus the score of a node. Calls share no scratch space, so threads may share one."""

    def __init__(self, search: BaseSearch) -> None:
        model = search._current_model()
        policy = model.linear_policy("get_heuristic")
        self._search, self._space = search, search._space(model, [])
        policy.environment(search._task_maker()(self._space))  # which refuses damaged weights
        self._heads = policy.heads

    def __call__(self, node: Any) -> float:
        return -SearchTree(self._space).score(node, Rows(self._heads))

    def __reduce__(self) -> tuple[Any, ...]:
        return methodcaller("get_heuristic"), (self._search,)
