import numpy as np
from numpy.typing import NDArray

from crsklearn.baselines._examples import LabelledTokens
from crsklearn.baselines._weights import ChainWeights

class Likelihood:
    def __init__(
        self, examples: LabelledTokens, weights: ChainWeights, places: NDArray[np.int64]
    ) -> None: ...
    def __call__(self, x: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]: ...

class PathLearner:
    def __init__(
        self, examples: LabelledTokens, weights: ChainWeights, pieces: NDArray[np.int64]
    ) -> None: ...
    def epoch(self, order: NDArray[np.int64]) -> float: ...
    def average(self) -> NDArray[np.float64]: ...

class Perceptron(PathLearner): ...

class FrankWolfe(PathLearner):
    def __init__(
        self, examples: LabelledTokens, weights: ChainWeights, pieces: NDArray[np.int64], C: float
    ) -> None: ...
