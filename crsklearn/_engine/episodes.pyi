from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.rows import Rows
from crsklearn._engine.task import Task

class Outcomes(NamedTuple):
    rewards: NDArray[np.float64]
    losses: NDArray[np.float64]
    n_decisions: NDArray[np.float64]

class Actor:
    def __init__(self, rows: Rows) -> None: ...

class Expert(Actor): ...

def run(task: Task, actor: Actor, examples: NDArray[np.int64]) -> Outcomes: ...
