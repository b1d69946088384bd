"""The learners that need nothing but rewards."""

from math import inf
from typing import Any, TypeVar

from crsklearn._engine.decoding.episodes import Environment
from crsklearn._engine.decoding.task import Task
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.params import check_flag, check_option, check_real, store_params
from crsklearn.learners._gradient import RewardLearner
from crsklearn.learners._returns import UsualReturns
from crsklearn.learners._reward_actors import (
    EligibilityActor,
    MonteCarloActor,
    RewardActor,
    TemporalDifferenceActor,
)
from crsklearn.learners._reward_scale import RewardScale

A = TypeVar("A", bound=RewardActor)

#: An entropy bonus of this weight makes a policy draw as a softmax of this temperature does.
_AUTO_TEMPERATURE = 0.15


class ValueLearner(RewardLearner):
    """Scores are estimates of the discounted reward that follows each candidate.

    Parameters
    ----------
    discount : float or "auto", default="auto"
        What a reward is worth for each decision that it lies ahead. "auto" is 0.3 for the
        taggers, which reward a label at once, and 0.8 elsewhere. It is nearly 1 for a program in
        which a choice changes the rewards of later ones.
    exploration : {"softmax", "epsilon_greedy"}, default="softmax"
        Draw candidates in proportion to ``exp(value / temperature)``, or take the best one but
        for a random share `epsilon`.
    temperature : float or "auto", default="auto"
        How evenly "softmax" draws, in the units of the rewards. "auto" is 0.15, and first divides
        a program's rewards by what a good decision earns there, as random episodes show it.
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
        temperature: float | str = "auto",
        epsilon: float = 0.1,
        rewards: str = "per_decision",
        optimizer: str = "adagrad",
        learning_rate: float | str = "auto",
        average: bool = True,
    ) -> None:
        store_params(locals())

    def _value_actor(self, kind: type[A], env: Environment, heads: range, seed: int) -> A:
        check_option(self, "exploration", ["softmax", "epsilon_greedy"])
        check_real(self, "epsilon", 0, 1, "[]")
        temperature = _number(self, "temperature", _AUTO_TEMPERATURE, ends="()")
        return kind(
            env,
            heads,
            temperature=temperature if self.exploration == "softmax" else 0,
            epsilon=self.epsilon,
            seed=seed,
            **_reward_options(self, env.task, "discount", "temperature", if_immediate=0.3),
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

    The weights change after every episode. On a program, ``temperature="auto"`` also takes the
    usual return from that place in an episode off each value, so that scores only rank the choices.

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
        actor = self._value_actor(MonteCarloActor, env, heads, seed)
        if (self.exploration, self.temperature) == ("softmax", "auto") and env.task.reward_probes():
            actor.usual = UsualReturns()
        return actor


@inherit_docs
class OLPOMDP(RewardLearner):
    """Draw candidates by the softmax of their scores, and climb the gradient of the reward.

    The method is from Baxter, Bartlett and Weaver, "Experiments with Infinite-Horizon,
    Policy-Gradient Estimation". The weights change after every episode, or part of a long one.

    Parameters
    ----------
    beta : float or "auto", default="auto"
        The credit that a decision gets for a reward, for each decision that lies between them.
        "auto" is 0.1 for the taggers, which reward a label at once, and 0.8 elsewhere. It is nearly
        1 for a program in which a choice changes the rewards of later ones.
    baseline : bool, default=True
        Subtract from each decision's return the recent mean at that place in an episode, which
        makes the gradient less noisy.
    entropy : float or "auto", default="auto"
        A bonus for each decision's entropy, in the units of the rewards. Without it the policy
        soon stops trying candidates that are only right now and then. "auto" is 0.15, and first
        divides a program's rewards by what a good decision earns there, as random episodes show it.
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
    _draws_by_softmax = True

    def __init__(
        self,
        *,
        beta: float | str = "auto",
        baseline: bool = True,
        entropy: float | str = "auto",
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
        entropy = _number(self, "entropy", _AUTO_TEMPERATURE)
        options = _reward_options(self, env.task, "beta", "entropy", if_immediate=0.1)
        actor = EligibilityActor(env, heads, seed=seed, **options)
        actor.uses_baseline, actor.entropy = self.baseline, entropy
        return actor


def _reward_options(
    learner: ValueLearner | OLPOMDP, task: Task, discount: str, spread: str, if_immediate: float
) -> dict[str, Any]:
    """Say how an actor takes rewards. `discount` and `spread` name the learner's parameters."""
    check_option(learner, "rewards", ["per_decision", "per_episode"])
    defers = learner.rewards == "per_episode"
    scales, chooses = (getattr(learner, name) == "auto" for name in (spread, discount))
    found = RewardScale.measure(task) if scales or chooses else RewardScale()
    usual = if_immediate if task.traits.rewards_at_once and not defers else 0.8
    if found.reach:
        usual = max(usual, 1 - 0.5 / found.reach)
    return {
        "discount": _number(learner, discount, usual, high=1, ends="[]"),
        "scale": found.unit if scales else 1,
        "defers_rewards": defers,
    }


def _number(learner: object, name: str, auto: float, high: float = inf, ends: str = "[)") -> float:
    if getattr(learner, name) == "auto":
        return auto
    check_real(learner, name, 0, high, ends)
    return float(getattr(learner, name))
