from crsklearn.features._buffers import Names
from crsklearn.trees._feature_table import Numbers
from crsklearn.trees.select._candidates import CandidateTexts
from crsklearn.trees.select._groups import Grouping

COLUMNS: tuple[str, ...]
BAGS: dict[int, str]
ROWS_BAG: int

class CandidateDescriptions:
    def __init__(
        self, candidates: CandidateTexts, grouping: Grouping, describes_page: bool
    ) -> None: ...
    def of_candidates(self, first: int, end: int) -> tuple[Names, Numbers, Numbers, Numbers]: ...
    def of_nodes(self) -> tuple[Names, Numbers, Numbers]: ...
