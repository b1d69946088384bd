from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._templates import Templates

def fill(
    plan: Templates, offsets: NDArray[np.int64], columns: list[Any], *, grow: bool
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
