from collections.abc import Iterable

from crsklearn._engine.episodes import Actor
from crsklearn._engine.walker import Walker

class BeamSearch(Actor):
    def __init__(
        self, walker: Walker, width: int, normalises: bool = False, heads: Iterable[int] = ()
    ) -> None: ...

class NBestSearch(BeamSearch):
    def __init__(self, walker: Walker, width: int, normalises: bool, n: int) -> None: ...
    def scores(self) -> list[dict[int, float]]: ...

class Replay(Actor):
    def __init__(self, walker: Walker, search: NBestSearch, place: int) -> None: ...
