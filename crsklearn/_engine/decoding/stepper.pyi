from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task
from crsklearn._engine.model.matrix import WeightMatrix

BY_CANDIDATE: int

class FeatureIndex:
    def __init__(
        self, keys: NDArray[np.uint32] | None = None, features: NDArray[np.uint32] | None = None
    ) -> None: ...
    def __len__(self) -> int: ...
    def to_state(self) -> list[NDArray[np.uint32]]: ...

class DecisionFeatures:
    group: int
    subject: int
    kind: int
    n_valid: int
    valid: NDArray[np.bool_]
    costs: NDArray[np.float64] | None
    sizes: NDArray[np.int64]
    indices: NDArray[np.int32]
    values: NDArray[np.float32]
    scores: NDArray[np.float64]
    scored_by: object

class Stepper:
    reward_unit: float
    def __init__(
        self,
        task: Task,
        heads: Sequence[WeightMatrix],
        index: FeatureIndex,
        is_training: bool = False,
        forks: bool = False,
    ) -> None: ...
    def start(self, example: int) -> int: ...
    def is_final(self, state: int) -> bool: ...
    def key(self, state: int) -> int: ...
    def progress(self, state: int) -> int: ...
    def describe(self, state: int, user: str | None = None) -> list[DecisionFeatures]: ...
    def step(self, state: int, group: int, column: int) -> tuple[int, float]: ...
    def replay(self, example: int, actions: Iterable[tuple[int, int]]) -> float: ...
