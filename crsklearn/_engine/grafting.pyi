import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.weights import Weights

def graft(
    whole: Weights, excerpt: Weights, inputs: NDArray[np.int32], n_inputs: int
) -> Weights: ...
