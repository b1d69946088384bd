from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._vocabulary import Vocabulary

ANCHORS: tuple[str, ...]

class Column:
    def words(self) -> list[str]: ...
    def add_to(self, known: Vocabulary) -> None: ...
    def codes(self) -> NDArray[np.int32]: ...

def read_words(X: Any, widths: list[int] | None) -> tuple[NDArray[np.int64], list[Any]]: ...
