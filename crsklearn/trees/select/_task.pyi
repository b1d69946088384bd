from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task

CANDIDATES: int
CONTEXT: int
MOST_ANCHORS: int
UNKNOWN: int
TAKE: int
ANCHOR: int
IN_ANCHOR: int
BESIDE_ANCHOR: int
AWAY: int
NOTHING: int
VOTES: int
RESULT_LENGTH: int
LIKENESS: int
DISTANCE: int
NESTING: int
GAP: int
GAP_LIKENESS: int
REPEAT: int

class SelectionTask(Task):
    def __init__(
        self,
        pages: list[Any],
        first_columns: NDArray[np.int32],
        n_rules: NDArray[np.int32],
        n_features: int,
        truths: list[Any] | None = None,
        n_layouts: NDArray[np.int64] | None = None,
    ) -> None: ...
    def output(self, example: int) -> list[tuple[int, int, int]]: ...
    def snapshot(self, state: int) -> tuple[int, int, range]: ...
