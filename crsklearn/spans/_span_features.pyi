import numpy as np
from numpy.typing import NDArray

from crsklearn.features._buffers import Names
from crsklearn.spans._words import Words

def describe_spans(words: Words, places: NDArray[np.int32]) -> tuple[Names, NDArray[np.int64]]: ...
