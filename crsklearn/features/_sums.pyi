import numpy as np
from numpy.typing import NDArray

from crsklearn.features._templates import Templates

class WordSums:
    def __init__(self, plan: Templates, width: int, inputs: NDArray[np.int32] | None) -> None: ...
