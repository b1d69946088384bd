import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task
from crsklearn.parsing._problem import ParsingProblem

NOTHING: int
ROOT: int
UNKNOWN: int
PLACES: tuple[str, ...]
ATTRIBUTES: tuple[str, ...]
MOVES: dict[int, str]

class ParsingTask(Task):
    def __init__(self, problem: ParsingProblem) -> None: ...
    def arcs(self) -> NDArray[np.int32]: ...
