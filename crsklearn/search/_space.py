"""A problem with its instances, and the checks on what it answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from math import inf
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._user_code.examples import only
from crsklearn._user_code.symbols import SymbolTable
from crsklearn.features._checks import InputError, as_csr
from crsklearn.search._problem import SearchProblem

#: The key of the dense block that a bare array stands for.
_BLOCK = "features"


@dataclass
class SearchSpace:
    """What a task shares with its copies."""

    problem: SearchProblem
    starts: list[Any]
    weights: NDArray[np.float32]
    symbols: SymbolTable
    is_training: bool
    counts: bytearray = field(default_factory=bytearray)  # an int64 for each feature, for dropout
    counted: set[int] = field(default_factory=set)  # the instances that they cover

    def part(self, examples: NDArray[np.int64]) -> SearchSpace:
        return replace(self, starts=only(self.starts, examples))

    def successors(self, node: Any) -> list[Any]:
        answer = self.problem.successors(node)
        if isinstance(answer, str | bytes | Mapping) or not isinstance(answer, Iterable):
            expected = "return a list of nodes, empty at a dead end, or yield them"
            raise TypeError(self._mistake("successors", expected, node, answer))
        return list(answer)

    def quality(self, node: Any) -> float:
        """Return 0 for a node that is no goal."""
        is_goal = self.problem.is_goal(node)
        if not isinstance(is_goal, bool | np.bool_):
            raise TypeError(self._mistake("is_goal", "return True or False", node, is_goal))
        if not is_goal:
            return 0.0
        quality = self.problem.quality(node)
        if not (isinstance(quality, Real) and 0 < float(quality) < inf):
            expected = "return a finite number above 0"
            raise ValueError(self._mistake("quality", expected, node, quality))
        return float(quality)

    def features(self, nodes: list[Any]) -> list[Any]:
        """Return a dict or a list of names for each node."""
        batch = self.problem.batch_features(nodes)
        method = f"{type(self.problem).__name__}.batch_features"
        if sparse.issparse(batch) and batch.ndim == 2:
            batch = self._name_columns(batch, nodes)
        if not (isinstance(batch, list | tuple) or getattr(batch, "ndim", None) == 2):
            raise TypeError(
                f"{method} must return a list with the features of each node, or a matrix with a "
                f"row for each. It gave {batch!r:.60}."
            )
        rows = batch if isinstance(batch, list | tuple) else np.asarray(batch)
        if len(rows) != len(nodes):
            raise ValueError(f"{method} was given {len(nodes)} nodes, but described {len(rows)}.")
        return [{_BLOCK: row} if isinstance(row, np.ndarray) else row for row in rows]

    def bad_features(self, node: Any, error: InputError) -> Exception:
        key = "" if error.key is None else f", key {error.key!r}"
        return error.kind(f"In the features of the node {node!r:.60}{key}: {error.problem}.")

    def bad_key(self, node: Any) -> Exception:
        return TypeError(
            f"The node {node!r:.60} has no hashable key, so repeated states cannot be detected. "
            f"Use tuples for nodes, or let {type(self.problem).__name__}.key(node) return a "
            "hashable value, or None if states never repeat."
        )

    def _name_columns(self, matrix: Any, nodes: Sequence[Any]) -> list[dict[str, float]]:
        """Name them as those of a dense block, so that the two forms mean the same."""
        try:
            matrix = as_csr(matrix)
        except InputError as error:
            raise self.bad_features(nodes[min(error.token or 0, len(nodes) - 1)], error) from None
        names = [f"{_BLOCK}[{column}]" for column in matrix.indices.tolist()]
        items = list(zip(names, matrix.data.tolist(), strict=True))
        return [dict(items[start:end]) for start, end in pairwise(matrix.indptr.tolist())]

    def _mistake(self, method: str, expected: str, node: Any, answer: Any) -> str:
        return (
            f"{type(self.problem).__name__}.{method} must {expected}. For the node {node!r:.60} it "
            f"gave {answer!r:.60}."
        )


def check_problem(problem: object, owner: str) -> None:
    """Refuse anything but a `SearchProblem` that has the methods that it needs."""
    if not isinstance(problem, SearchProblem):
        is_class = isinstance(problem, type) and issubclass(problem, SearchProblem)
        raise TypeError(
            f"The 'problem' parameter of {owner} must be an instance of a subclass of "
            f"crsklearn.search.SearchProblem. Got {problem!r} instead."
            + (" Call the class to make one." if is_class else "")
        )
    for names in ["successors"], ["is_goal"], ["features", "batch_features"]:
        methods = [getattr(getattr(problem, name), "__func__", None) for name in names]
        if methods == [getattr(SearchProblem, name) for name in names]:
            raise TypeError(f"{type(problem).__name__} must define {' or '.join(names)}.")
    for name in "successors", "is_goal", "features", "batch_features", "key", "quality":
        if not callable(value := getattr(problem, name)):
            raise TypeError(
                f"{type(problem).__name__}.{name} must be a method, but it is {value!r:.60}. If "
                "that is a parameter, give it another name."
            )
