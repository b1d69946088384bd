import numpy as np
from numpy.typing import NDArray

PUT_TEXT: int
PUT_NOTHING: int

class Grammar:
    def __init__(
        self,
        *,
        tags: list[int],
        roots: list[int],
        moves: list[list[tuple[int, ...]]],
        unique: NDArray[np.uint8],
        ranks: NDArray[np.int32],
        joining: list[bool],
        max_depth: int,
    ) -> None: ...
