from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source

def list_options(
    runs: Source,
    bounds: NDArray[np.int32],
    slots: list[tuple[str, str]],
    rules_by_field: list[dict[tuple[str, str], Any]],
    is_list: list[bool],
) -> tuple[NDArray[np.int32], NDArray[np.int32], list[str]]: ...
