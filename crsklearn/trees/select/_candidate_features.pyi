import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.select._candidates import CandidateTexts
from crsklearn.trees.select._groups import Grouping

COLUMNS: tuple[str, ...]
BAGS: dict[int, str]
ROWS_BAG: int

class CandidateDescriptions:
    values: list[str]
    candidate_owners: NDArray[np.int32]
    node_owners: NDArray[np.int32]
    def __init__(
        self, candidates: CandidateTexts, grouping: Grouping, describes_page: bool
    ) -> None: ...
