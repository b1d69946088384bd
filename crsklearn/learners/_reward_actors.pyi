from crsklearn._engine.decoding.episodes import Actor, Environment

class RewardActor(Actor):
    def __init__(
        self,
        env: Environment,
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
