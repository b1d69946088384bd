import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.task import Task
from crsklearn.trees._extraction import Extraction
from crsklearn.trees._grammar import Grammar
from crsklearn.trees._problem import TreeProblem, Truth

class TreeTask(Task):
    def __init__(
        self,
        problem: TreeProblem,
        extraction: Extraction,
        grammar: Grammar,
        n_features: int,
        truth: Truth | None = None,
        counts: tuple[NDArray[np.int64], int] | None = None,
    ) -> None: ...
    def output(self, document: int) -> NDArray[np.int32]: ...
    def situation(self) -> tuple[dict[str, int], list[dict[str, int]], list[int], int]: ...
