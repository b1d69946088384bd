from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.task import Task
from crsklearn.features._tokens import Tokens

CONSTANT: int
EDGE: int
JOINED: int
MAX_CONTEXT: int

def whole_sequences(offsets: NDArray[np.int64]) -> NDArray[np.int64]: ...

class LabellingTask(Task):
    def turn_to(self, tokens: Tokens, pieces: NDArray[np.int64]) -> None: ...
    def labels(self) -> NDArray[np.int32]: ...
    def named_labels(self, names: list[Any]) -> list[list[Any]]: ...
