from crsklearn._engine.decoding.episodes import Actor, Environment
from crsklearn.learners._losses import RankingLoss

class Rollouts:
    def __init__(
        self,
        env: Environment,
        horizon: int,
        farthest: int,
        max_candidates: int,
        follows_oracle: bool,
        seed: int,
    ) -> None: ...

class CRankActor(Actor):
    least_loss: float
    def __init__(
        self,
        env: Environment,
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

class SkippingActor(CRankActor): ...
