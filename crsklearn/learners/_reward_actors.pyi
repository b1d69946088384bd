from crsklearn._engine.episodes import Actor
from crsklearn._engine.walker import Walker

class RewardActor(Actor):
    def __init__(
        self,
        walker: Walker,
        heads: range,
        *,
        discount: float,
        temperature: float,
        epsilon: float,
        defers_rewards: bool,
        seed: int,
    ) -> None: ...

class TemporalDifferenceActor(RewardActor):
    is_off_policy: bool

class MonteCarloActor(RewardActor): ...

class PolicyGradientActor(RewardActor):
    uses_baseline: bool
    entropy: float
