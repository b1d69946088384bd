import numpy as np
from numpy.typing import NDArray

DISCRIMINANTS: dict[str, int]
DECOMPOSITIONS: dict[str, int]

class RankingLoss:
    def __init__(self, loss: str, decomposition: str) -> None: ...
    def __call__(
        self, scores: NDArray[np.float32], costs: NDArray[np.float32]
    ) -> tuple[float, NDArray[np.float32]]: ...
