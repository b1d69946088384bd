import numpy as np
import pytest

from crsklearn import LeftToRightTagger, ProgramEstimator, choose, reward
from crsklearn.learners import OLPOMDP, MonteCarloControl, QLearning, Sarsa
from tests.reference import rewards, tagging
from tests.toys import assert_same_weights, noisy_chain


def assert_learns_like(update, learner):
    X, y = noisy_chain(10)
    learner.rare_dropout, learner.learning_rate = 0, 0.2
    name = "beta" if isinstance(learner, OLPOMDP) else "discount"
    if getattr(learner, name) == "auto":
        learner.set_params(**{name: 0.4})
    fitted = LeftToRightTagger(2, learner=learner, max_iter=3, random_state=7).fit(X, y)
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
        *(each(discount=1, temperature=1) for each in (Sarsa, QLearning, MonteCarloControl)),
    ],
    ids=repr,
)
def test_the_total_counts_however_many_decisions_it_takes(learner, sign):
    model = ProgramEstimator(walk_or_stop, learner=learner, max_iter=20, random_state=0)
    assert model.fit([sign] * 50).predict([sign]) == ["walk" if sign > 0 else "stop"]
