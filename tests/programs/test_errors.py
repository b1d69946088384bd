import itertools
import math
import traceback

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import OLPOMDP, CRank, LaSO, Sarsa
from tests.programs.toys import tag, two_sites


def fit(program, **params):
    return ProgramEstimator(program, max_iter=2, random_state=0, **params).fit([0])


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"choices": []}, ValueError, "at least one choice"),
        ({"oracle": "z"}, ValueError, "oracle 'z' is not among the choices"),
        ({"oracle": "a", "cost": [0, 1]}, ValueError, "not both"),
        ({"site": 3}, TypeError, "must be a string"),
        ({"choices": [[1], [2]]}, TypeError, r"\[1\] is not hashable"),
        ({"state": ["a"]}, TypeError, r"state \['a'\] is not hashable"),
        ({"cost": [0]}, ValueError, "2 choices, but cost has 1"),
        ({"cost": {"a": 0}}, ValueError, "no entry for the choice 'b'"),
        ({"cost": 1}, TypeError, "a callable, a sequence or a mapping"),
        ({"cost": [0, math.nan]}, ValueError, "must be finite"),
        ({"cost": [0, "1"]}, TypeError, "not a number"),
        ({"features": "word"}, TypeError, "a dict or a list of names"),
        ({"features": {"size": math.inf}}, ValueError, "key 'size': inf is NaN, infinite"),
        ({"features": {"v": [1.0, 2.0]}}, TypeError, "ambiguous"),
        ({"choice_features": [["a"]] * 3}, ValueError, "choice_features has 3"),
        ({"choice_features": [{"v": np.ones(n)} for n in (2, 3)]}, ValueError, "had 2 before"),
    ],
)
def test_a_bad_choose_is_refused_with_its_place(arguments, kind, message):
    def program(x):
        yield choose("ab", oracle="a")
        yield choose(**{"choices": "ab"} | arguments)

    with pytest.raises(kind, match=message) as caught:
        fit(program)
    assert "example 0, step 1" in "".join(traceback.format_exception_only(caught.value))


@pytest.mark.parametrize("value", [math.nan, -math.inf])
def test_a_reward_must_be_finite(value):
    with pytest.raises(ValueError, match="reward must be finite"):
        reward(value)


@pytest.mark.parametrize("change", ["choices", "site", "end"])
@pytest.mark.parametrize("step", [0, 1])
def test_a_replay_must_take_the_same_course(change, step):
    calls = itertools.count()

    def program(x):
        is_replay = next(calls) > 0
        for _ in range(step):
            yield choose("ab", oracle="a")
        if not (is_replay and change == "end"):
            choices = "ac" if is_replay and change == "choices" else "ab"
            yield choose(choices, site=str(is_replay and change == "site"))

    with pytest.raises(RuntimeError, match=f"another way at example 0, step {step}"):
        fit(program, learner=CRank(learning_rate=0.1))


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (choose("ab", oracle="a"), "did not end within max_steps=50"),
        (reward(1), "more rewards in a row than the limit of 1,000,000"),
    ],
)
def test_a_program_must_end(request_, message):
    def program(x):
        while True:
            yield request_

    with pytest.raises(RuntimeError, match=message):
        fit(program, max_steps=50)


def test_a_program_may_use_all_of_max_steps():
    ProgramEstimator(tag, max_steps=2).fit([["0", "1"]], [[0, 1]])
    with pytest.raises(RuntimeError, match="max_steps=1"):
        ProgramEstimator(tag, max_steps=1).fit([["0", "1"]], [[0, 1]])


@pytest.mark.parametrize("program", [lambda x: choose("ab"), lambda x: iter([]), None, tag([])])
def test_a_program_must_be_a_generator_function(program):
    with pytest.raises(TypeError, match="must be a generator function"):
        fit(program)


def test_yielding_a_program_points_to_yield_from():
    def program(x):
        yield tag([])

    with pytest.raises(TypeError, match="yield from"):
        fit(program)


@pytest.mark.parametrize("is_lazy", [False, True])
def test_an_exception_keeps_its_own_traceback(is_lazy):
    def broken():
        return {}["missing"]

    def program(x):
        yield choose("ab", features=broken if is_lazy else broken())

    with pytest.raises(KeyError, match="missing") as caught:
        fit(program)
    assert caught.traceback[-1].name == "broken"


def test_a_learner_that_needs_costs_names_the_choose_and_the_others():
    with pytest.raises(ValueError, match=r"example \d, step 1, site 'other' has neither.*Sarsa"):
        ProgramEstimator(two_sites, learner=LaSO()).fit([0, 1], [0, 1])


@pytest.mark.parametrize(
    ("learners", "kind", "message"),
    [
        ({"same": CRank()}, ValueError, "no entry for site 'other'"),
        ({}, ValueError, "an entry for each site"),
        ({"same": LaSO(), "other": CRank()}, TypeError, "single decisions"),
    ],
)
def test_a_dict_of_learners_must_fit_the_sites(learners, kind, message):
    with pytest.raises(kind, match=message):
        ProgramEstimator(two_sites, learner=learners).fit([0, 1], [0, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "at least one example"),
        (("text",), "list of examples"),
        (([["0"]], []), "1 examples, but y has 0"),
        (([["0"]], [[0]], [0]), "above zero"),
    ],
)
def test_bad_data_leaves_the_estimator_unfitted(arguments, message):
    model = ProgramEstimator(tag)
    with pytest.raises((TypeError, ValueError), match=message):
        model.fit(*arguments)
    with pytest.raises(NotFittedError):
        model.predict([])


def drops_its_reward(x, y=None):
    reward((yield choose("ab")) == "b")


def drops_its_choice(x, y=None):
    yield reward(choose("ab") == "b")


def has_only_an_oracle(x, y=None):
    yield choose("ab", oracle=y)


@pytest.mark.parametrize(
    ("program", "y", "learner"),
    [
        (drops_its_reward, ["b"], None),
        (drops_its_choice, ["b"], None),
        (has_only_an_oracle, None, None),
        (has_only_an_oracle, ["b"], Sarsa()),
        (has_only_an_oracle, ["b"], OLPOMDP()),
    ],
)
def test_a_fit_that_learns_nothing_warns(program, y, learner):
    with pytest.warns(ConvergenceWarning, match="Nothing was learned") as caught:
        ProgramEstimator(program, learner=learner, random_state=0).fit([0], y)
    assert ("pass it to fit" in str(caught[0].message)) == (y is None)


def test_a_program_that_uses_up_its_example_is_told_so():
    def order(jobs):
        while jobs:
            jobs.remove((yield choose(jobs, choice_features=lambda job: {"size": job})))
            yield reward(-sum(jobs))

    with pytest.warns(UserWarning, match="changed the examples in X"):
        ProgramEstimator(order, random_state=0).fit([[3, 1, 2], [9, 4, 5]])


def test_a_program_with_the_wrong_arguments_is_told_how_it_is_called():
    def needs_y(x, y):
        yield choose("ab", features={"x": x}, oracle=y)

    def takes_no_y(x):
        yield choose("ab", features={"x": x}, oracle="b")

    model = ProgramEstimator(needs_y).fit([1], ["b"])
    with pytest.raises(TypeError, match=r"called as program\(x\): missing.*y=None"):
        model.predict([1])
    with pytest.raises(TypeError, match=r"called as program\(x, y\): too many"):
        ProgramEstimator(takes_no_y).fit([1], ["b"])
