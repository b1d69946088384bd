import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.task import Task

LARGEST_CONTEXT: int

class TaggingTask(Task):
    def labels(self) -> NDArray[np.int32]: ...
