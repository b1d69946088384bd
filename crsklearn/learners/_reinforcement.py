"""The learners that need nothing but rewards."""

from typing import TypeVar

from crsklearn._engine.decoding.episodes import Environment
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.params import check_flag, check_option, check_real, store_params
from crsklearn.learners._gradient import GradientLearner
from crsklearn.learners._reward_actors import (
    MonteCarloActor,
    PolicyGradientActor,
    RewardActor,
    TemporalDifferenceActor,
)

A = TypeVar("A", bound=RewardActor)

_REWARDS = ["per_decision", "per_episode"]


class ValueLearner(GradientLearner):
    """Scores are estimates of the discounted reward that follows each candidate.

    Parameters
    ----------
    discount : float or "auto", default="auto"
        What a reward is worth for each decision that it lies ahead. "auto" is 0.3 for the
        taggers, which reward a label at once, and 0.8 elsewhere. Late rewards need nearly 1.
    exploration : {"softmax", "epsilon_greedy"}, default="softmax"
        Draw candidates in proportion to ``exp(value / temperature)``, or take the best one but
        for a random share `epsilon`.
    temperature : float, default=0.15
        How evenly "softmax" draws, in the units of the rewards.
    epsilon : float, default=0.1
        The share of random decisions under "epsilon_greedy".
    rewards : {"per_decision", "per_episode"}, default="per_decision"
        Take each reward when it comes, or all of them together at the end.
    learning_rate : float or "auto", default="auto"
        The size of a step. "auto" is 0.1, and less where an input has over 30 features.
    """

    dropout = 0.0
    _auto_rate = 0.1

    def __init__(
        self,
        *,
        discount: float | str = "auto",
        exploration: str = "softmax",
        temperature: float = 0.15,
        epsilon: float = 0.1,
        rewards: str = "per_decision",
        optimizer: str = "adagrad",
        learning_rate: float | str = "auto",
        average: bool = True,
    ) -> None:
        store_params(locals())

    def _value_actor(self, kind: type[A], env: Environment, heads: range, seed: int) -> A:
        check_option(self, "exploration", ["softmax", "epsilon_greedy"])
        check_real(self, "temperature", 0, ends="()")
        check_real(self, "epsilon", 0, 1, "[]")
        check_option(self, "rewards", _REWARDS)
        return kind(
            env,
            heads,
            discount=_discount(self, "discount", env, if_immediate=0.3),
            temperature=self.temperature if self.exploration == "softmax" else 0,
            epsilon=self.epsilon,
            defers_rewards=self.rewards == "per_episode",
            seed=seed,
        )


@inherit_docs
class Sarsa(ValueLearner):
    """Learn the value of each candidate from its reward and the value of the next one taken.

    The weights change after every decision.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import Sarsa
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 20, [["noun", "verb"]] * 20
    >>> tagger = LeftToRightTagger(learner=Sarsa(), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> RewardActor:
        return self._value_actor(TemporalDifferenceActor, env, heads, seed)


@inherit_docs
class QLearning(ValueLearner):
    """Learn the value of each candidate from its reward and the value of the best next one.

    The weights change after every decision.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import QLearning
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 20, [["noun", "verb"]] * 20
    >>> tagger = LeftToRightTagger(learner=QLearning(), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> RewardActor:
        actor = self._value_actor(TemporalDifferenceActor, env, heads, seed)
        actor.is_off_policy = True
        return actor


@inherit_docs
class MonteCarloControl(ValueLearner):
    """Learn the value of each candidate from all the rewards that followed it.

    The weights change after every episode.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import MonteCarloControl
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 20, [["noun", "verb"]] * 20
    >>> tagger = LeftToRightTagger(learner=MonteCarloControl(), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> RewardActor:
        return self._value_actor(MonteCarloActor, env, heads, seed)


@inherit_docs
class OLPOMDP(GradientLearner):
    """Draw candidates by the softmax of their scores, and climb the gradient of the reward.

    The method is from Baxter, Bartlett and Weaver, "Experiments with Infinite-Horizon,
    Policy-Gradient Estimation". The weights change after every episode, or part of a long one.

    Parameters
    ----------
    beta : float or "auto", default="auto"
        The credit that a decision gets for a reward, for each decision that lies between them.
        "auto" is 0.1 for the taggers, which reward a label at once, and 0.8 elsewhere. Late
        rewards need nearly 1.
    baseline : bool, default=True
        Subtract from each decision's return the recent mean at that place in an episode, which
        makes the gradient less noisy.
    entropy : float, default=0.15
        A bonus for each decision's entropy. Without it the policy soon stops trying candidates
        that are only right now and then.
    rewards : {"per_decision", "per_episode"}, default="per_decision"
        Take each reward when it comes, or all of them together at the end.
    learning_rate : float or "auto", default="auto"
        The size of a step. "auto" is 0.5, and less where an input has over 30 features.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.learners import OLPOMDP
    >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 20, [["noun", "verb"]] * 20
    >>> tagger = LeftToRightTagger(learner=OLPOMDP(), random_state=0)
    >>> tagger.fit(X, y).predict(X[:1])
    [['noun', 'verb']]
    """

    _auto_rate = 0.5

    def __init__(
        self,
        *,
        beta: float | str = "auto",
        baseline: bool = True,
        entropy: float = 0.15,
        rewards: str = "per_decision",
        optimizer: str = "adagrad",
        learning_rate: float | str = "auto",
        average: bool = True,
        dropout: float | str = "auto",
        rare_dropout: float = 1.0,
    ) -> None:
        store_params(locals())

    def _make_actor(self, env: Environment, heads: range, beam_size: int, seed: int) -> RewardActor:
        check_flag(self, "baseline")
        check_real(self, "entropy", 0)
        check_option(self, "rewards", _REWARDS)
        actor = PolicyGradientActor(
            env,
            heads,
            discount=_discount(self, "beta", env, if_immediate=0.1),
            temperature=1,
            epsilon=0,
            defers_rewards=self.rewards == "per_episode",
            seed=seed,
        )
        actor.uses_baseline, actor.entropy = self.baseline, self.entropy
        return actor


def _discount(
    learner: ValueLearner | OLPOMDP, name: str, env: Environment, if_immediate: float
) -> float:
    if getattr(learner, name) != "auto":
        check_real(learner, name, 0, 1, "[]")
        return float(getattr(learner, name))
    return (
        0.8
        if not env.task.traits.rewards_at_once or learner.rewards == "per_episode"
        else if_immediate
    )
