from typing import Any

from crsklearn._engine.decoding.rows import Rows
from crsklearn.search._space import SearchSpace

class SearchTree:
    def __init__(self, space: SearchSpace) -> None: ...
    def score(self, value: Any, rows: Rows) -> float: ...
