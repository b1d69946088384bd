from collections.abc import Callable, Sequence

from crsklearn._engine.decoding.beam import BeamSearch
from crsklearn._engine.decoding.decisions import Decisions, Key, ScoredGroup
from crsklearn._engine.decoding.episodes import Actor, Environment

class DecisionLog:
    def decisions(self) -> Decisions: ...

class Recorder(Actor):
    log: DecisionLog

class BeamRecorder(BeamSearch):
    log: DecisionLog

class Tracer(Actor):
    def __init__(
        self,
        env: Environment,
        hook: Callable[[Tracer, int, int], None],
        actions: Sequence[tuple[int, int]] | None = None,
    ) -> None: ...
    def open_groups(self) -> dict[int, float]: ...
    def offer(self, group: int) -> ScoredGroup: ...
    def contributions(self, column: int) -> list[tuple[int, int | Key, float]]: ...

def winning_actions(search: BeamSearch) -> list[tuple[int, int]]: ...
