"""What the searches share: fitting, predicting, and the learned heuristic."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from crsklearn._engine.learner import Examples
from crsklearn._engine.rows import Rows
from crsklearn._params import check_integer
from crsklearn._parts import in_processes
from crsklearn._ragged import Predictions, relative_weights
from crsklearn._user_code.estimator import UserCodeEstimator
from crsklearn._user_code.examples import read_examples, read_weights
from crsklearn._user_code.lexicon import Lexicon
from crsklearn._user_code.shards import NamingShard, only
from crsklearn.search._narrator import SearchNarrator
from crsklearn.search._problem import SearchProblem
from crsklearn.search._results import SearchResult
from crsklearn.search._space import Space, check_problem
from crsklearn.search._task import SearchTask
from crsklearn.search._tree import Tree

_MOST_NODES = 2**31 - 2


class Search(UserCodeEstimator):
    _narrator = SearchNarrator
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
        self.problem = problem
        self.max_nodes = max_nodes
        self.n_solutions = n_solutions
        self.learner = learner
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.n_shards = n_shards
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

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
        self._check_engine_params(y)
        starts = read_examples(X, "X")
        weights = relative_weights(read_weights(sample_weight, len(starts)))
        lexicon = self._lexicon.copy() if self._resumes() else Lexicon()
        space = Space(self.problem, starts, weights, lexicon, is_training=True)
        make_task, shards = self._task_maker(), []

        def cut(examples: Examples) -> NamingShard:
            part = replace(space, starts=only(starts, examples))
            shards.append(NamingShard(examples, make_task, part))
            return shards[-1]

        task = make_task(space)
        self._train_naming(task, cut, lexicon)
        if not (task.has_solved or any(shard.has_solved for shard in shards)):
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
        return Predictions(in_processes(self, self._results, read_examples(X, "X")))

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
        return float(np.average(in_processes(self, self._rewards, starts), weights=weights))

    def get_heuristic(self) -> Callable[[Any], float]:
        """Return the learned heuristic, for use in a search of your own.

        Returns
        -------
        callable
            A function from a node to a number: the lower, the sooner it is opened. It only orders
            nodes, and is no estimate of a distance. It pickles, and later fits do not change it.
        """
        self._linear_policy("get_heuristic")
        return Heuristic(copy(self))

    def _fitted_space(self, starts: list[Any]) -> Space:
        check_is_fitted(self)
        weights: NDArray[np.float32] = np.ones(len(starts), np.float32)
        return Space(self.problem, starts, weights, self._lexicon, is_training=False)

    def _results(self, starts: list[Any], first: int) -> list[SearchResult]:
        """Search from `starts`, which errors are to number from `first`."""
        task = self._task(self._fitted_space([None] * first + starts))
        self._play(task, first)
        return [task.results[example] for example in range(first, task.n_examples)]

    def _rewards(self, starts: list[Any], first: int) -> list[float]:
        task = self._task(self._fitted_space([None] * first + starts))
        return list(self._play(task, first).rewards)

    def _task(self, space: Space) -> SearchTask:
        return self._task_maker()(space)

    def _task_maker(self) -> Callable[[Space], SearchTask]:
        check_problem(self.problem, type(self).__name__)
        check_integer(self, "max_nodes", 1, _MOST_NODES)
        if self.n_solutions is not None:
            check_integer(self, "n_solutions", 1, _MOST_NODES)
        n_solutions = int(self.n_solutions or _MOST_NODES)
        return partial(self._task_type, max_nodes=int(self.max_nodes), n_solutions=n_solutions)


class Heuristic:
    """Minus the score of a node. Calls share no scratch space, so threads may share one."""

    def __init__(self, search: Search) -> None:
        self._search, self._space = search, search._fitted_space([])
        policy = search._linear_policy("get_heuristic")
        policy._walker(search._task(self._space))  # which refuses damaged weights
        self._heads = policy.heads

    def __call__(self, node: Any) -> float:
        return -Tree(self._space).score(node, Rows(self._heads))

    def __reduce__(self) -> tuple[Any, ...]:
        return methodcaller("get_heuristic"), (self._search,)
