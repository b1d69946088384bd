from collections.abc import Callable, Sequence

from crsklearn._engine.beam import BeamSearch
from crsklearn._engine.decisions import Decisions, Key, Offer
from crsklearn._engine.episodes import Actor
from crsklearn._engine.walker import Walker

class Log:
    def decisions(self) -> Decisions: ...

class Recorder(Actor):
    log: Log

class BeamRecorder(BeamSearch):
    log: Log

class Tracer(Actor):
    def __init__(
        self,
        walker: Walker,
        watch: Callable[[Tracer, int, int], None],
        actions: Sequence[tuple[int, int]] | None = None,
    ) -> None: ...
    def open_groups(self) -> dict[int, float]: ...
    def offer(self, group: int) -> Offer: ...
    def contributions(self, column: int) -> list[tuple[int, int | Key, float]]: ...

def winning_actions(search: BeamSearch) -> list[tuple[int, int]]: ...
