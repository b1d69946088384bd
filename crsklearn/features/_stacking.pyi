from typing import Any

import numpy as np
from numpy.typing import NDArray

def stack_alike(arrays: list[Any]) -> tuple[NDArray[np.int64], NDArray[Any]] | None: ...
