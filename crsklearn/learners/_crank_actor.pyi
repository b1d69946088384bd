from crsklearn._engine.episodes import Actor
from crsklearn._engine.losses import RankingLoss
from crsklearn._engine.rows import Rows

class CRankActor(Actor):
    def __init__(
        self, rows: Rows, loss: RankingLoss, follows_oracle: bool, epsilon: float, seed: int
    ) -> None: ...
