from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._vocabulary import Vocabulary

LARGEST_OFFSET: int

class Templates:
    def __init__(
        self,
        rows: list[Any],
        vocabulary: Vocabulary,
        words: Vocabulary,
        original: Templates | None = None,
    ) -> None: ...
    def fill(
        self, offsets: NDArray[np.int64], columns: list[Any], *, grow: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
