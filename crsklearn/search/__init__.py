"""Searches that learn which node to open next, from problems alone."""

from crsklearn._public import publish as _publish
from crsklearn.search._estimators import BestFirstSearch, DepthFirstSearch
from crsklearn.search._problem import SearchProblem
from crsklearn.search._results import SearchResult, Solution

__all__ = ["BestFirstSearch", "DepthFirstSearch", "SearchProblem", "SearchResult", "Solution"]
_publish(globals())
