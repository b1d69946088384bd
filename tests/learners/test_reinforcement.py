import random
from functools import partial

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from crsklearn import LeftToRightTagger, ProgramEstimator, TreeTransformer, choose, reward
from crsklearn.learners import (
    OLPOMDP,
    Chain,
    CRank,
    MonteCarloControl,
    PolicyGradient,
    QLearning,
    Sarsa,
)
from tests.reference import rewards, tagging
from tests.toys import assert_same_weights, noisy_chain


def assert_learns_like(update, learner):
    X, y = noisy_chain(10)
    learner.rare_dropout, learner.learning_rate = 0, 0.2
    name = "beta" if isinstance(learner, OLPOMDP) else "discount"
    if getattr(learner, name) == "auto":
        learner.set_params(**{name: 0.4})
    fitted = LeftToRightTagger(2, learner=learner, max_iter=3, random_state=7).fit(X, y)
    spread = "entropy" if isinstance(learner, OLPOMDP) else "temperature"
    if getattr(learner, spread) == "auto":
        learner.set_params(**{spread: 0.15})
    model = rewards.train(update, X, y, learner, max_iter=3, seed=7, context=2)
    assert_same_weights(tagging.learned_weights(fitted), model.final())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"exploration": "epsilon_greedy", "epsilon": 0.5},
        {"rewards": "per_episode", "discount": 0.9},
        {"optimizer": "constant", "average": False},
    ],
    ids=str,
)
@pytest.mark.parametrize("learner", [Sarsa, QLearning, MonteCarloControl])
def test_values_follow_the_reference(learner, settings):
    update = rewards.monte_carlo if learner is MonteCarloControl else rewards.temporal_difference
    assert_learns_like(update, learner(**settings))


@pytest.mark.parametrize(
    "settings",
    [{}, {"baseline": False, "entropy": 0, "beta": 0.7}, {"rewards": "per_episode", "beta": 1}],
    ids=str,
)
def test_olpomdp_follows_the_eligibility_trace(settings):
    assert_learns_like(rewards.policy_gradient, OLPOMDP(**settings))


@pytest.mark.parametrize("learner", [Sarsa, QLearning, MonteCarloControl, OLPOMDP])
def test_too_high_a_rate_leaves_the_weights_finite(learner):
    tagger = LeftToRightTagger(learner=learner(optimizer="constant", learning_rate=1e6))
    weights = tagger.set_params(random_state=0).fit(*noisy_chain(30))._fitted_model.policy.heads[0]
    assert np.isfinite(weights.to_coo().toarray()).all()


@pytest.mark.parametrize(
    ("learner", "setting"),
    [
        (Sarsa, {"discount": 1.5}),
        (Sarsa, {"temperature": 0}),
        (QLearning, {"exploration": "predicted"}),
        (MonteCarloControl, {"rewards": "late"}),
        (OLPOMDP, {"beta": -1}),
        (OLPOMDP, {"entropy": None}),
        (PolicyGradient, {"n_samples": 1}),
        (PolicyGradient, {"entropy": -1}),
    ],
)
def test_a_bad_parameter_is_named(learner, setting):
    with pytest.raises(
        ValueError, match=f"'{next(iter(setting))}' parameter of {learner.__name__}"
    ):
        LeftToRightTagger(learner=learner(**setting)).fit(*noisy_chain(3))


def walk_or_stop(x):
    """Stopping earns more for each decision, and walking more in all."""
    if (yield choose(["stop", "walk"])) == "stop":
        yield reward(x)
        return "stop"
    for step in range(6):
        yield choose(["on"], features=[str(step)], site="road")
        yield reward(x / 4)
    return "walk"


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "learner",
    [
        OLPOMDP(beta=1),
        PolicyGradient(),
        *(each(discount=1, temperature=1) for each in (Sarsa, QLearning, MonteCarloControl)),
    ],
    ids=repr,
)
def test_the_total_counts_however_many_decisions_it_takes(learner, sign):
    model = ProgramEstimator(walk_or_stop, learner=learner, max_iter=20, random_state=0)
    assert model.fit([sign] * 50).predict([sign]) == ["walk" if sign > 0 else "stop"]


class OnTotals(PolicyGradient):
    """Treats a tagger as it treats a program."""

    judges_episodes = True

    def _judges_decisions(self, task):
        return False


@pytest.mark.parametrize("kind", [PolicyGradient, OnTotals])
@pytest.mark.parametrize(
    "settings", [{}, {"n_samples": 3, "entropy": 0}, {"optimizer": "constant"}], ids=str
)
def test_policy_gradient_follows_the_reference(kind, settings):
    X, y = noisy_chain(10)
    weights = np.random.default_rng(0).uniform(0.5, 2, 10)
    learner = kind(learning_rate=1, rare_dropout=0, **settings)
    fitted = LeftToRightTagger(2, learner=learner, max_iter=3, random_state=7).fit(X, y, weights)
    weights /= np.average(weights, weights=list(map(len, y)))
    model = rewards.train(rewards.compare_samples, X, y, learner, 3, 7, 2, weights)
    assert_same_weights(tagging.learned_weights(fitted), model.final())


def queue(times, *, unit=1):
    """Short jobs should go first. What a choice costs shows only in the later rewards."""
    left, now, order = list(times), 0, []
    while left:
        order.append((yield choose(left, choice_features=lambda time: {"time": time / 20})))
        yield reward(-unit * now)
        left.remove(order[-1])
        now += order[-1]
    return order


JOBS = np.random.default_rng(0).integers(1, 20, (60, 12)).tolist()


def weights_of(model):
    return np.concatenate([head.to_coo().data for head in model._fitted_model.policy.heads])


@pytest.mark.filterwarnings("ignore:Learning from rewards has made the model worse")
@pytest.mark.parametrize("learner", [PolicyGradient, OLPOMDP, MonteCarloControl, Sarsa, QLearning])
def test_the_unit_of_a_programs_rewards_changes_nothing(learner):
    usual, *others = (
        ProgramEstimator(partial(queue, unit=unit), learner=learner(), max_iter=2, random_state=0)
        for unit in (1, 1e-7, 3e9)
    )
    assert weights_of(usual.fit(JOBS)).any()
    for other in others:
        np.testing.assert_allclose(weights_of(other.fit(JOBS)), weights_of(usual), rtol=1e-4)


@pytest.mark.parametrize("n_shards", [1, 2])
@pytest.mark.parametrize("learner", [PolicyGradient, OLPOMDP, MonteCarloControl])
def test_late_costs_are_learned_at_the_defaults(learner, n_shards):
    model = ProgramEstimator(queue, learner=learner(), n_shards=n_shards, random_state=0)
    assert model.fit(JOBS).predict(JOBS) == list(map(sorted, JOBS))


def test_policy_gradient_runs_a_program_once_a_sample_even_if_it_draws_random_numbers():
    chance, n_steps = random.Random(0), []

    def gamble(length):
        for _ in range(length):
            odds = yield choose(chance.sample(range(9), 3), choice_features=lambda k: {"odds": k})
            n_steps.append(1)
            yield reward(chance.random() < odds / 9)
        return (yield choose([2, 7, 4], choice_features=lambda k: {"odds": k}))

    learner = PolicyGradient(n_samples=5, learning_rate=1)
    model = ProgramEstimator(gamble, learner=learner, max_iter=1, random_state=0)
    for _ in range(3):
        model.partial_fit([300] * 4)
    assert len(n_steps) == 3 * 4 * 5 * 300
    assert model.predict([0]) == [7]


@pytest.mark.parametrize("how", ["from nothing", "warm", "chain"])
def test_a_fit_that_makes_the_policy_worse_warns(how):
    def invest(x):
        """Without foresight, the second choice looks better."""
        first = yield choose(["save", "spend"], oracle="save")
        yield reward(first == "spend")
        yield choose(["wait"], oracle="wait", site="later")
        yield reward(5 * (first == "save"))

    model, myopic = ProgramEstimator(invest, random_state=0), OLPOMDP(beta=0)
    if how == "warm":
        model.fit([0] * 20).set_params(warm_start=True)
    model.set_params(learner=Chain([(CRank(), 1), (myopic, 30)]) if how == "chain" else myopic)
    with pytest.warns(
        ConvergenceWarning, match=r"earns 1 an example, and earned 5 .*PolicyGradient"
    ):
        model.fit([0] * 20)
    assert model.score([0]) == (1 if how == "from nothing" else 5)


@pytest.mark.parametrize("later", [(OLPOMDP(), 20), (PolicyGradient(), 3)], ids=repr)
def test_the_documented_chains_improve_on_their_first_step(later):
    train, test = noisy_chain(100, 12, noise=0.25), noisy_chain(300, 12, noise=0.25, seed=1)
    first, both = (
        LeftToRightTagger(learner=Chain(steps), random_state=0).fit(*train).score(*test)
        for steps in ([(CRank(), 10)], [(CRank(), 10), later])
    )
    assert both > first + 0.01


@pytest.mark.parametrize("learner", [OLPOMDP(), Sarsa()], ids=repr)
def test_a_value_after_a_long_menu_is_still_rewarded(learner):
    menu = "".join(f"<li>Section {k}</li>" for k in range(80))
    X = [f"<ul>{menu}</ul><h1>Book {i}</h1><p>By Writer {i}</p><b>{i}7</b>" for i in range(25)]
    y = [f"<book><title>Book {i}</title><price>{i}7</price></book>" for i in range(25)]
    model = TreeTransformer(collapsed=True, learner=learner, max_iter=20, random_state=0)
    assert model.fit(X[:20], y[:20]).score(X[20:], y[20:]) == 1
