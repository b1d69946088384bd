from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

class OWLQN:
    def __init__(
        self,
        loss: Callable[[NDArray[np.float64]], tuple[float, NDArray[np.float64]]],
        size: int,
        l1: float,
        l2: float,
    ) -> None: ...
    @property
    def value(self) -> float: ...
    @property
    def x(self) -> NDArray[np.float64]: ...
    def step(self) -> bool: ...
