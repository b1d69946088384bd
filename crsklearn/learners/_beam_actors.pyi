from crsklearn._engine.beam import BeamSearch
from crsklearn._engine.losses import RankingLoss
from crsklearn._engine.walker import Walker

class ViolationActor(BeamSearch):
    def __init__(
        self,
        walker: Walker,
        heads: range,
        width: int,
        loss: RankingLoss,
        *,
        margin: float,
        is_early: bool,
        user: str,
    ) -> None: ...

class LaSOActor(BeamSearch):
    def __init__(self, walker: Walker, heads: range, width: int, *, margin: float) -> None: ...
