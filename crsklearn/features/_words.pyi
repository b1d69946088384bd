from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMS: tuple[str, ...]

class Column:
    @property
    def words(self) -> list[str]: ...
    def codes(self) -> NDArray[np.int32]: ...

def read_words(X: Any, widths: list[int] | None) -> tuple[NDArray[np.int64], list[Any]]: ...
