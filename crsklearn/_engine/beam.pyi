from collections.abc import Iterable

from crsklearn._engine.episodes import Actor
from crsklearn._engine.walker import Walker

class BeamSearch(Actor):
    def __init__(
        self, walker: Walker, width: int, normalises: bool = False, heads: Iterable[int] = ()
    ) -> None: ...
