"""What `fit` plays besides training must neither fail a fit nor mislead it."""

import random

import pytest
from sklearn.exceptions import ConvergenceWarning

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import OLPOMDP, Chain, CRank, MonteCarloControl, PolicyGradient, Sarsa


@pytest.mark.parametrize("learner", [OLPOMDP(), PolicyGradient(), Sarsa(), MonteCarloControl()])
def test_a_program_may_never_end_under_untrained_weights(learner):
    def walk(goal):
        at = 0
        while at < goal:
            at = max(0, at + (yield choose([-1, 1])))
            yield reward(-1)

    model = ProgramEstimator(walk, learner=learner, max_steps=2000, random_state=0)
    assert model.fit([3, 4] * 10).score([4]) == -4


def test_a_policy_that_has_learned_never_to_end_is_warned_of():
    def linger(x):
        n_steps = 0
        while (yield choose(["stop", "go"])) == "go":
            yield reward((n_steps := n_steps + 1) < 3)

    model = ProgramEstimator(linger, learner=PolicyGradient(), max_steps=10_000, random_state=0)
    with pytest.warns(ConvergenceWarning, match="no longer ends"):
        model.fit([0] * 5)


def test_a_chain_may_imitate_where_chance_never_ends():
    def unlock(code):
        at = 0
        while at < len(code):
            digit = yield choose("abcd", features={"at": str(at)}, oracle=code[at])
            at = at + 1 if digit == code[at] else 0
            yield reward(-1)

    chain = Chain([(CRank(exploration="optimal"), 10), (OLPOMDP(), 1)])
    model = ProgramEstimator(unlock, learner=chain, max_steps=2000, random_state=0)
    assert model.fit(["abcddcbaab"] * 5).score(["abcddcbaab"]) == -10


@pytest.mark.parametrize("disturbance", ["faint noise", "noise", "faint memory"])
def test_a_small_or_random_late_change_does_not_spread_the_credit(disturbance):
    draws = random.Random(0)

    def tag(words):
        total = 0
        for word in words:
            label = yield choose(range(5), features={"word": str(word)})
            total += label
            noise = draws.gauss(0, 0.2 if disturbance == "noise" else 1e-6)
            yield reward((label == word % 5) + (1e-6 * total if "memory" in disturbance else noise))

    X = [[draws.randrange(100) for _ in range(50)] for _ in range(30)]
    assert ProgramEstimator(tag, learner=OLPOMDP(), random_state=0).fit(X).score(X) > 48


def test_luck_on_one_example_is_no_reason_to_warn():
    draws = random.Random(0)

    def pull(x):
        yield reward(draws.gauss((yield choose([0.0, 0.5])), 1))

    for seed in range(10):
        ProgramEstimator(pull, learner=PolicyGradient(), max_iter=30, random_state=seed).fit([0])


@pytest.mark.parametrize("learner", [OLPOMDP(), PolicyGradient()])
@pytest.mark.parametrize("n_choices", range(2, 8))
def test_a_program_without_rewards_learns_nothing_and_says_so(learner, n_choices):
    def forgetful(x):
        reward((yield choose(range(n_choices))))

    with pytest.warns(UserWarning, match="Nothing was learned"):
        ProgramEstimator(forgetful, learner=learner).fit([0, 1])
