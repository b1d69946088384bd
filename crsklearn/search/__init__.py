"""Searches that learn which node to open next, from problems alone."""

from crsklearn.search._estimators import BestFirstSearch, DepthFirstSearch
from crsklearn.search._problem import SearchProblem
from crsklearn.search._results import SearchResult, Solution

__all__ = ["BestFirstSearch", "DepthFirstSearch", "SearchProblem", "SearchResult", "Solution"]
