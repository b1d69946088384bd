from collections.abc import Iterable

class KeyLikeness:
    def __init__(self, keys: Iterable[str]) -> None: ...
