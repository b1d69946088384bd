from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.rows import Rows
from crsklearn._engine.decoding.task import Task

class Environment:
    task: Task
    rows: Rows
    forks: bool
    def __init__(self, task: Task, rows: Rows, is_learning: bool = False) -> None: ...

class Outcomes(NamedTuple):
    rewards: NDArray[np.float64]
    losses: NDArray[np.float64]
    n_decisions: NDArray[np.float64]

class Actor:
    def __init__(self, env: Environment, heads: Iterable[int] = ()) -> None: ...

class Expert(Actor): ...

class SiteActors(Actor):
    def __init__(self, env: Environment, actors: Iterable[Actor]) -> None: ...

def run(actor: Actor, examples: NDArray[np.int64]) -> Outcomes: ...
