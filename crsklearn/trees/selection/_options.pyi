from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.reading._source import Source

def list_options(
    runs: Source, slots: list[tuple[str, str]], rules_by_field: list[dict[tuple[str, str], Any]]
) -> tuple[NDArray[np.int32], NDArray[np.int32], list[str]]: ...
