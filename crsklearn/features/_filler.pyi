from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.weights import Weights
from crsklearn.features._sums import WordSums
from crsklearn.features._templates import Templates

def fill(
    plan: Templates, offsets: NDArray[np.int64], columns: list[Any], *, grow: bool
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
def score_tokens(
    plan: Templates,
    offsets: NDArray[np.int64],
    columns: list[Any],
    sums: WordSums,
    weights: Weights,
) -> NDArray[np.float32]: ...
