from typing import Any

from crsklearn._engine.rows import Rows
from crsklearn.search._space import Space

class Tree:
    def __init__(self, space: Space) -> None: ...
    def score(self, value: Any, rows: Rows) -> float: ...
