from typing import Any

import numpy as np
from numpy.typing import NDArray

def renumber_rows(
    indptr: NDArray[np.int64], indices: NDArray[np.int32], ids: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def stack_alike(arrays: list[Any]) -> tuple[NDArray[np.int64], NDArray[Any]] | None: ...
