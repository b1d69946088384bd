import numpy as np
from numpy.typing import NDArray

from crsklearn._labelling.task import LabellingTask
from crsklearn.graphs._problem import GraphProblem

GIVEN: int
FARTHER: int
GUESSED: int

class GraphTask(LabellingTask):
    def __init__(self, problem: GraphProblem, n_passes: int) -> None: ...
    def best_rewards(self) -> NDArray[np.float64]: ...
