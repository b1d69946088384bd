import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.keys import KeyTable

def combine(
    table: KeyTable,
    templates: NDArray[np.int32],
    atoms: NDArray[np.int32],
    neighbours: NDArray[np.int32],
    owners: NDArray[np.int32],
    bagged: NDArray[np.int32],
    grow: bool,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]: ...
