from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.walker import Walker

class Outcomes(NamedTuple):
    rewards: NDArray[np.float64]
    losses: NDArray[np.float64]
    n_decisions: NDArray[np.float64]

class Actor:
    def __init__(self, walker: Walker, heads: Iterable[int] = ()) -> None: ...

class Expert(Actor): ...

class SiteActors(Actor):
    def __init__(self, walker: Walker, actors: Iterable[Actor]) -> None: ...

def run(actor: Actor, examples: NDArray[np.int64]) -> Outcomes: ...
