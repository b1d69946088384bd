import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn.features._buffers import Names
from crsklearn.trees.build._markup import MarkupProfile

BAGS: dict[int, str]
COLUMNS: tuple[str, ...]

class LeafDescriptions:
    spelled: Names
    leaf_paths: list[str]
    cells: NDArray[np.int32]
    bagged: NDArray[np.int32]
    owners: NDArray[np.int32]
    leaf_nodes: NDArray[np.int32]
    nodes: NDArray[np.int32]
    neighbours: NDArray[np.int32]
    is_boilerplate: NDArray[np.bool_]
    def __init__(
        self,
        source: Source,
        markup: MarkupProfile,
        fixed_widths: dict[str, int],
        boilerplate: dict[str, frozenset[str]],
    ) -> None: ...

def tokens_of(attributes: tuple[tuple[str, str], ...]) -> list[str]: ...
def short_paths(source: Source, naming_tokens: frozenset[str], length: int) -> list[str]: ...
def signatures(source: Source, naming_tokens: frozenset[str]) -> list[str]: ...
