from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._vocabulary import Vocabulary

class Templates:
    def __init__(self, definitions: dict[str, Any]) -> None: ...
    def fill(
        self, offsets: NDArray[np.int64], columns: list[Any], vocabulary: Vocabulary, *, grow: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
