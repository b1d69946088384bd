import numpy as np
from numpy.typing import NDArray

from crsklearn.features._buffers import Names
from crsklearn.trees.select._candidates import CandidateTexts
from crsklearn.trees.select._groups import Grouping

COLUMNS: tuple[str, ...]
BAGS: dict[int, str]
ROWS_BAG: int

class CandidateDescriptions:
    spelled: Names
    cells: NDArray[np.int32]
    bags_of_candidates: tuple[NDArray[np.int32], NDArray[np.int32]]
    bags_of_nodes: tuple[NDArray[np.int32], NDArray[np.int32]]
    def __init__(
        self, candidates: CandidateTexts, grouping: Grouping, describes_page: bool
    ) -> None: ...
