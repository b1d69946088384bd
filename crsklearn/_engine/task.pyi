import numpy as np
from numpy.typing import NDArray

class Task:
    n_examples: int
    heads: tuple[tuple[int, int], ...]
    knows_every_state: bool
    def best_rewards(self) -> NDArray[np.float64]: ...
    def input_counts(self) -> tuple[NDArray[np.int64], int]: ...
