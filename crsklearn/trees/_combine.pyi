import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.keys import KeyTable

FIRST_BAG: int
UNSEEN: int
NOTHING: int

def combine(
    table: KeyTable,
    templates: NDArray[np.int32],
    cells: NDArray[np.int32],
    neighbours: NDArray[np.int32],
    owners: NDArray[np.int32],
    bagged: NDArray[np.int32],
    grow: bool,
    is_skipped: NDArray[np.uint8] | None = None,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
