import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decisions import Decisions
from crsklearn._engine.episodes import Actor

class Recorder(Actor):
    def record(self, examples: NDArray[np.int64]) -> Decisions: ...
