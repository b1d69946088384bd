import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task
from crsklearn.trees.build.schema._extraction import Extraction
from crsklearn.trees.build.schema._schema import Schema
from crsklearn.trees.build.task._problem import AlignedTargets, Restrictions, TreeProblem

ROOTS: int
OPERATIONS: int
LATER_MOVES: int
LOCAL_MOVES: int
STAYING: int
PARTS: dict[str, tuple[str, ...]]

class TreeTask(Task):
    def __init__(
        self,
        problem: TreeProblem,
        extraction: Extraction,
        schema: Schema,
        restrictions: Restrictions,
        n_features: int,
        truth: AlignedTargets | None = None,
        counts: tuple[NDArray[np.int64], int] | None = None,
    ) -> None: ...
    def output(self, document: int) -> NDArray[np.int32]: ...
    def need(self, leaf: int, is_needed: bool) -> None: ...
    def snapshot(self) -> tuple[dict[str, int], list[dict[str, int]], list[int], int]: ...
