from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.matrix import WeightMatrix

class Rows:
    def __init__(
        self,
        policy: Iterable[WeightMatrix],
        drop_rates: NDArray[np.float64] | None = None,
        dropouts: Iterable[tuple[float, float]] = (),
        seed: int = 0,
    ) -> None: ...
