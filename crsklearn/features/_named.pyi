from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.features._vocabulary import Vocabulary

class NamedReader:
    def __init__(
        self,
        vocabulary: Vocabulary,
        widths: dict[bytes, int],
        *,
        grow: bool,
        keeps_zeros: bool = False,
    ) -> None: ...
    def read(self, tokens: list[Any]) -> None: ...
    def finish(
        self,
    ) -> tuple[
        NDArray[np.int64],
        NDArray[np.int64],
        NDArray[np.int32],
        NDArray[np.float32] | None,
        dict[bytes, NDArray[np.float32]],
    ]: ...

def column_names(key: bytes, width: int) -> list[bytes]: ...
