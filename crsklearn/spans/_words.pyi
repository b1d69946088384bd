from collections.abc import Iterable

class Words:
    def __init__(self, sequences: Iterable[list[str]]) -> None: ...
