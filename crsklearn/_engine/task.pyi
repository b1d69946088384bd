from typing import Self

import numpy as np
from numpy.typing import NDArray

class Task:
    n_examples: int
    heads: tuple[tuple[int, int], ...]
    knows_every_state: bool
    sites: tuple[str | None, ...]
    always_has_costs: bool
    def twin(self) -> Self: ...
    def name_decision(self) -> str: ...
    def best_rewards(self) -> NDArray[np.float64] | None: ...
    def input_counts(self) -> tuple[NDArray[np.int64], int]: ...
