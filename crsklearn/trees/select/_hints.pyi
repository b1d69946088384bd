from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.select._candidates import CandidateTexts
from crsklearn.trees.select._groups import Grouping

HINTS: tuple[str, ...]
N_OF_FORM: int

class Hints:
    def __init__(
        self,
        candidates: CandidateTexts,
        grouping: Grouping,
        keys: list[str],
        has_unit: list[bool],
    ) -> None: ...
    def table(
        self, first_options: NDArray[np.int32], options: Any, fields: Iterable[int]
    ) -> NDArray[np.float32]: ...
