from collections.abc import Iterable
from typing import Any

from crsklearn._engine.decoding.episodes import Actor, Environment

class BeamSearch(Actor):
    def __init__(
        self,
        env: Environment,
        width: int,
        normalises: bool = False,
        heads: Iterable[int] = (),
        max_lag: float = ...,
    ) -> None: ...
    def lag_in_prediction(self) -> float: ...

class NBestSearch(BeamSearch):
    def __init__(
        self,
        env: Environment,
        width: int,
        normalises: bool,
        n: int,
        max_lag: float,
        fills_up: bool = True,
    ) -> None: ...
    def paths_found(self) -> tuple[Any, Any, Any, Any]: ...
    def scores(self) -> list[dict[int, float]]: ...

class Replay(Actor):
    def __init__(self, env: Environment, search: NBestSearch, place: int) -> None: ...
