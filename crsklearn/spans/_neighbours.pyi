from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn.spans._words import Words

def weigh_neighbours(
    words: Words, blocks: Any, places: Any, totals: Any, rows: Any, kinds: Any, votes: Any
) -> NDArray[np.float64]: ...
def take_compatible(places: Any, kinds: Any, order: Any) -> list[int]: ...
