import numpy as np
from numpy.typing import NDArray

class Domains:
    def __init__(self, allowed: NDArray[np.uint8]) -> None: ...
