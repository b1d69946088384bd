"""The parameters of the policy gradient that compares episodes of one example."""

from crsklearn._engine.decoding.episodes import Environment
from crsklearn._engine.decoding.task import Task
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.params import check_integer, check_real, store_params
from crsklearn.learners._gradient import RewardLearner
from crsklearn.learners._reward_actors import GroupActor


@inherit_docs
class PolicyGradient(RewardLearner):
    """Sample several episodes of each example, and make those that earn more likelier.

    Try this first where there are only rewards. It compares the episodes' totals, so neither the
    rewards' scale nor their timing matters. Where a task rewards each decision at once, as a tagger
    does, it compares single decisions. It never replays an episode, so its time is linear in their
    length, and a program may draw random numbers. The method is from Kool, van Hoof and Welling,
    "Buy 4 REINFORCE Samples, Get a Baseline for Free!".

    Parameters
    ----------
    n_samples : int, default=8
        How many episodes of an example one update compares.
    entropy : float, default=2.0
        A bonus for the mean entropy of an episode's decisions, in standard deviations of the
        totals. More keeps the policy trying other choices for longer.
    learning_rate : float or "auto", default="auto"
        The size of a step. "auto" is ``(30 / n) ** 2`` where a choice has n features, but from 0.04
        to 3, or to 5 for weights that all choices share.
    damping : float, default=300.0
        Added to the squared gradients under "adagrad". More of it makes the first steps smaller.

    Examples
    --------
    >>> from crsklearn import ProgramEstimator, choose, reward
    >>> from crsklearn.learners import PolicyGradient
    >>> def buy(prices):
    ...     price = yield choose(prices, choice_features=lambda price: {"price": price})
    ...     yield reward(-price)
    ...     return price
    >>> model = ProgramEstimator(buy, learner=PolicyGradient(), random_state=0)
    >>> model.fit([[300, 120, 250], [90, 400]]).predict([[70, 30, 50]])
    [30]
    """

    _draws_by_softmax = True

    def __init__(
        self,
        *,
        n_samples: int = 8,
        entropy: float = 2.0,
        optimizer: str = "adagrad",
        learning_rate: float | str = "auto",
        damping: float = 300.0,
        average: bool = True,
        dropout: float | str = "auto",
        rare_dropout: float = 1.0,
    ) -> None:
        store_params(locals())

    def _auto_steps(
        self, task: Task, n_active: float, beam_size: int, width: int
    ) -> dict[str, float]:
        # Shared weights act only through small differences between the choices' features.
        highest = 5 if width == 1 else 3
        return {"learning_rate": min(max((30 / (n_active or 30)) ** 2, 0.04), highest)}

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> GroupActor:
        check_integer(self, "n_samples", 2, 2**15)
        check_real(self, "entropy", 0)
        return GroupActor(
            env,
            heads,
            n_samples=self.n_samples,
            entropy=self.entropy,
            by_decision=self._judges_decisions(env.task),
            seed=seed,
        )

    def _judges_decisions(self, task: Task) -> bool:
        return task.traits.rewards_at_once
