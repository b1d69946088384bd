from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.task import Task

LARGEST_CONTEXT: int

def whole_sequences(offsets: NDArray[np.int64]) -> NDArray[np.int64]: ...

class TaggingTask(Task):
    def labels(self) -> NDArray[np.int32]: ...
    def named_labels(self, names: list[Any]) -> list[list[Any]]: ...
