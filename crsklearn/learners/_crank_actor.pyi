from crsklearn._engine.episodes import Actor
from crsklearn._engine.losses import RankingLoss
from crsklearn._engine.rollouts import Rollouts
from crsklearn._engine.walker import Walker

class CRankActor(Actor):
    def __init__(
        self,
        walker: Walker,
        heads: range,
        loss: RankingLoss,
        *,
        rollouts: Rollouts | None,
        asks_task: bool,
        looks_back: bool,
        is_binary: bool,
        follows_costs: bool,
        epsilon: float,
        seed: int,
    ) -> None: ...

class RestingActor(CRankActor): ...
