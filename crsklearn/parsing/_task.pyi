import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.task import Task
from crsklearn.parsing._problem import ParsingProblem

class ParsingTask(Task):
    def __init__(self, problem: ParsingProblem) -> None: ...
    def arcs(self) -> NDArray[np.int32]: ...
