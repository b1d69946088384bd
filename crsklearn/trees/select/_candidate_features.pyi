import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.select._candidates import Runs

COLUMNS: tuple[str, ...]
BAGS: dict[int, str]

class RunAtoms:
    atoms: list[str]
    run_owners: NDArray[np.int32]
    node_owners: NDArray[np.int32]
    table: NDArray[np.int32]
    def __init__(self, runs: Runs, describes_page: bool) -> None: ...
