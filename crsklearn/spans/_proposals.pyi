from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.decisions import Paths

PROPOSAL: np.dtype[Any]

def weigh_spans(
    paths: Paths,
    lengths: Any,
    kinds: Any,
    opens: Any,
    closes: Any,
    temperature: float,
    least: float,
) -> NDArray[Any]: ...
