from typing import Any

import numpy as np
from numpy.typing import NDArray

N_PADDING_CELLS: int

class Weights:
    width: int
    n_inputs: int
    def to_state(self) -> dict[str, Any]: ...
    @staticmethod
    def from_state(state: dict[str, Any]) -> Weights: ...
    def progress(self) -> dict[str, Any]: ...
    def to_dense(self) -> tuple[NDArray[np.float32], NDArray[np.uint32]]: ...
