from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source

class Pools: ...

def list_options(
    candidates: Source,
    rows: Any,
    rules_by_field: list[dict[tuple[str, str], Any]],
    is_list: list[bool],
) -> tuple[NDArray[np.int32], Any, list[tuple[str, ...]]]: ...
