from typing import Any

import numpy as np
from numpy.typing import NDArray

def count_ids(indices: NDArray[np.int32], n_ids: int) -> NDArray[np.int64]: ...
def renumber_rows(
    indptr: NDArray[np.int64], indices: NDArray[np.int32], ids: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def stack_alike(arrays: list[Any]) -> tuple[NDArray[np.int64], NDArray[Any]] | None: ...
