import numpy as np
from numpy.typing import NDArray

class Task:
    n_examples: int
    n_inputs: int
    widths: tuple[int, ...]
    def best_rewards(self) -> NDArray[np.float64]: ...
    def input_counts(self) -> NDArray[np.int64]: ...
