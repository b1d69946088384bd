from typing import Any

from crsklearn.features._vocabulary import Vocabulary

LARGEST_OFFSET: int

class Templates:
    def __init__(
        self,
        rows: list[Any],
        vocabulary: Vocabulary,
        words: Vocabulary,
        original: Templates | None = None,
    ) -> None: ...
