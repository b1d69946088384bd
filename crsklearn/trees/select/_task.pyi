from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task
from crsklearn.trees.select._steps import Step

CANDIDATES: int
CONTEXT: int
MOST_ANCHORS: int
UNKNOWN: int
SINGLE: int
LIST: int
FIRST_IN_ROW: int
IN_ROW: int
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
HINT: int
ROW_HINT: int
FILLED: int
VARIETY: int
PLACE: int
SHARE_OF_ROW: int
COPIES: int
HANDICAP: int

class SelectionTask(Task):
    def __init__(
        self,
        pages: list[Any],
        kinds: NDArray[np.int32],
        first_columns: NDArray[np.int32],
        n_rules: NDArray[np.int32],
        n_features: int,
        pools_copies: bool,
        truths: list[Any] | None = None,
        counts: NDArray[np.int64] | None = None,
    ) -> None: ...
    def output(self, example: int) -> list[Step]: ...
    def snapshot(self, state: int) -> Step: ...
