from crsklearn._engine.decoding.beam import BeamSearch
from crsklearn._engine.decoding.episodes import Environment
from crsklearn.learners._losses import RankingLoss

class ViolationActor(BeamSearch):
    def __init__(
        self,
        env: Environment,
        heads: range,
        width: int,
        loss: RankingLoss,
        *,
        margin: float,
        is_early: bool,
        user: str,
    ) -> None: ...

class LaSOActor(BeamSearch):
    def __init__(self, env: Environment, heads: range, width: int, *, margin: float) -> None: ...

class LatticeActor(BeamSearch):
    skips: bool
    def __init__(
        self, env: Environment, heads: range, width: int, *, user: str, skips: bool
    ) -> None: ...
