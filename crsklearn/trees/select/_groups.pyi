from typing import Any

from crsklearn.trees.select._candidates import CandidateTexts

class Grouping:
    table: Any
    def __init__(self, candidates: CandidateTexts) -> None: ...
