from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn.trees.select._fields import Field

class Pools: ...

def list_options(
    candidates: Source,
    rows: Any,
    rules_by_field: list[dict[tuple[str, str], Any]],
    fields: list[Field],
) -> tuple[NDArray[np.int32], Any, list[tuple[str, ...]]]: ...
