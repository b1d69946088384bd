from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.keys import KeyTable

PADDING: int
MAX_WIDTH: int

class WeightMatrix:
    width: int
    n_inputs: int
    n_features: int
    keys: KeyTable
    def __init__(
        self,
        width: int,
        keys: KeyTable,
        starts: NDArray[np.uint32],
        cells: NDArray[np.float32],
        columns: NDArray[np.uint16],
    ) -> None: ...

def merge_rows(
    whole: WeightMatrix, part: WeightMatrix, inputs: NDArray[np.int32], n_inputs: int
) -> dict[str, Any]: ...
