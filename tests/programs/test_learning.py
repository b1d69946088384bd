import itertools

import numpy as np
import pytest

from crsklearn import LeftToRightTagger, ProgramEstimator, choose, learners, reward
from crsklearn.learners import OLPOMDP, Chain, CRank, Sarsa
from tests.programs.toys import TAGS, WORDS, tag, tag_by_rewards, two_sites
from tests.reference import tagging
from tests.toys import assert_same_weights, dense, noisy_chain


def fit(program, X, y=None, sample_weight=None, **params):
    return ProgramEstimator(program, random_state=0, **params).fit(X, y, sample_weight)


def joined_weights(model, n_choices):
    """Name the weights of a program with one site, whose choices came in the order 0, 1, ..."""
    names = ["bias", *model._fitted_model.symbols.vocabulary]
    matrix, keys = dense(model._fitted_model.policy.heads[0])
    named = {}
    for (_, band, feature, _), row in zip(keys.tolist(), matrix, strict=True):
        named.setdefault(names[feature], np.zeros(64))[16 * band : 16 * band + 16] = row
    return {name: row[:n_choices] for name, row in named.items()}


# A program keeps an AdaGrad sum for each 16 choices, where a tagger has one for all.
@pytest.mark.parametrize(
    ("n_labels", "optimizer"), [(3, "adagrad"), (16, "adagrad"), (35, "constant")]
)
@pytest.mark.parametrize("loss", ["hinge", "softmax"])
def test_a_tagging_program_learns_the_weights_of_the_tagger(n_labels, optimizer, loss):
    def program(x, y):
        labels = [None] * len(x)
        for t in range(len(x)):
            found = tagging.features(x, labels, t, 2, 0, sees_right=False)
            features = {str(name): value for name, value in found if name != (0, "bias")}
            labels[t] = yield choose(range(n_labels), features=features, oracle=y[t])

    X, y = noisy_chain(12, n_labels)
    learner = CRank(loss=loss, optimizer=optimizer, learning_rate=0.12, dropout=0, rare_dropout=0)
    params = {"learner": learner, "max_iter": 3}
    tagger = LeftToRightTagger(2, random_state=0, **params).fit(X, y)
    expected = {str(name): row for name, row in tagging.learned_weights(tagger).items()}
    expected["bias"] = expected.pop(str((0, "bias")))
    assert_same_weights(joined_weights(fit(program, X, y, **params), n_labels), expected)


@pytest.mark.parametrize(
    ("name", "beam_size"),
    [(name, 1) for name in learners.__all__]
    + [(name, 3) for name in ["CRank", "IncrementalPerceptron", "LaSO", "OLPOMDP"]],
)
def test_every_learner_learns(name, beam_size):
    learner = (
        Chain([(CRank(), 5), (OLPOMDP(), 5)]) if name == "Chain" else getattr(learners, name)()
    )
    model = fit(
        tag,
        WORDS,
        TAGS,
        learner=learner,
        max_iter=5 if name == "Searn" else 100,
        beam_size=beam_size,
    )
    assert model.score(WORDS, TAGS) >= 3.6


@pytest.mark.parametrize("learner", [None, Sarsa(), OLPOMDP()])
def test_rewards_alone_are_enough(learner):
    assert fit(tag_by_rewards, WORDS, TAGS, learner=learner, max_iter=40).score(WORDS, TAGS) >= 3.6


# With equal states merged, a place in the beam for each label is as good as one for each path.
@pytest.mark.parametrize(
    ("beam_size", "merges", "is_exact"), [(81, False, True), (3, True, True), (3, False, False)]
)
def test_a_wide_beam_finds_what_brute_force_does(beam_size, merges, is_exact):
    def features(word, before):
        return [f"word={word}", f"before={before}"]

    def program(words, labels=None):
        out = [None]
        for t, word in enumerate(words):
            truth = labels and labels[t]
            names, state = features(word, out[-1]), out[-1] if merges else None
            out.append((yield choose(range(3), features=names, oracle=truth, state=state)))
        return tuple(out[1:])

    def score(words, labels):
        steps = zip(words, (None, *labels), labels, strict=False)
        return sum(
            weights[name][label]
            for word, before, label in steps
            for name in ["bias", *features(word, before)]
        )

    random = np.random.default_rng(0)
    X, y = random.integers(5, size=(30, 4)).tolist(), random.integers(3, size=(30, 4)).tolist()
    model = fit(program, X, y, beam_size=beam_size, max_iter=2)
    weights = joined_weights(model, 3)
    found = list(map(score, X, model.predict(X)))
    paths = list(itertools.product(range(3), repeat=4))
    best = [max(score(words, labels) for labels in paths) for words in X]
    assert (found == pytest.approx(best, abs=1e-5)) == is_exact


def test_equal_states_at_different_sites_are_not_merged():
    def program(x):
        first = yield choose("ab", oracle="a")
        yield choose("ab", oracle="a", site=first, state=0, features=lambda: reached.add(first))

    reached = set()
    model = fit(program, [0], beam_size=2)
    reached.clear()
    model.predict([0])
    assert reached == {"a", "b"}


def test_choices_that_change_in_place_are_read_anew():
    def program(x, y=None):
        choices, out = ["a", "b", "c"], []
        for _ in range(3):
            out.append((yield choose(choices, oracle=y)))
            choices.append(choices.pop(0))
        return out

    assert fit(program, [0] * 3, ["c"] * 3).predict([0]) == [["c"] * 3]


@pytest.mark.parametrize("learner", [None, {"word": None, "size": Sarsa()}])
def test_forgetting_unused_features_changes_no_prediction(learner, monkeypatch):
    def program(x, y=None):
        names = [f"n={x % 7}", f"only={x}"]
        word = yield choose(range(20), features=names, oracle=y, site="word")
        described = [[f"{size} {x % 2}"] for size in range(3)]
        size = yield choose(range(3), choice_features=described, site="size")
        yield reward(size == x % 2)
        return word, size

    X, y = range(200), [3 * (x % 7) for x in range(200)]
    small = fit(program, X, y, learner=learner)
    monkeypatch.setattr("crsklearn._user_code.estimator.forget_unused", lambda *both: both)
    whole = fit(program, X, y, learner=learner)
    assert len(small._fitted_model.symbols.vocabulary) < len(whole._fitted_model.symbols.vocabulary)
    assert small.predict(range(300)) == whole.predict(range(300))


def test_sites_that_share_features_keep_their_weights_when_those_are_renumbered(monkeypatch):
    def program(x):
        found = []
        for step, site in enumerate("abcab"):
            names = [f"all {x % 5}", f"{site} {x % 3}", f"{'ac' if site != 'b' else 'b'} {x % 7}"]
            right = (x + step) % 5
            found.append((yield choose(range(5), features=names, site=site, oracle=right)))
        return found

    renumbered = fit(program, range(100), max_iter=2)
    monkeypatch.setattr("crsklearn._user_code.estimator.forget_unused", lambda *both: both)
    assert renumbered.predict(range(300)) == fit(program, range(100), max_iter=2).predict(
        range(300)
    )


@pytest.mark.parametrize("learner", [None, {"same": None, "other": Sarsa()}])
def test_sites_have_their_own_weights_and_learners(learner):
    model = fit(two_sites, [0, 1] * 20, [0, 1] * 20, learner=learner)
    assert model.predict([0, 1]) == [(0, 1), (1, 0)]


@pytest.mark.parametrize("beam_size", [1, 2])
def test_programs_nest_and_recurse(beam_size):
    def side(low, high, number):
        middle = (low + high) // 2
        features = {"is_above": str(number >= middle)}
        is_above = yield choose([False, True], features=features, oracle=number >= middle)
        return (middle, high) if is_above else (low, middle)

    def bisect(number, low=0, high=64):
        if high - low == 1:
            return low
        return (yield from bisect(number, *(yield from side(low, high, number))))

    assert fit(bisect, [5, 40, 22], beam_size=beam_size).predict(range(64)) == list(range(64))


@pytest.mark.parametrize(
    "form", [lambda c, f: f, lambda c, f: [*map(f, c)], lambda c, f: {k: f(k) for k in c}]
)
def test_costs_and_choice_features_come_in_three_forms(form):
    def largest(numbers):
        described = form(numbers, lambda number: {"size": number / 10})
        cost = form(numbers, lambda number: -number)
        return (yield choose(numbers, choice_features=described, cost=cost))

    model = fit(largest, [[1, 5, 2], [7, 3], [4, 6]] * 3)
    assert model.predict([[30, 90, 60]]) == [90]
    assert model._fitted_model.symbols.choices == [{}]


def test_choices_may_be_unhashable_and_made_anew_by_each_replay():
    class Box:
        def __init__(self, size):
            self.size = size

    def program(sizes):
        for make, read in [(Box, lambda box: box.size), (lambda n: np.full(2, n), np.max)]:
            choices = [make(size) for size in sizes]
            taken = yield choose(choices, choice_features=[{"size": size} for size in sizes])
            yield reward(read(taken))

    assert fit(program, [[1, 2], [3, 1]] * 3).score([[4, 9, 2]]) == 18


def test_names_are_numbered_alike_as_strings_and_as_bytes():
    """Training remembers strings by their hashes, and reads bytes in full each time."""

    def learn(form):
        def program(x, y):
            # "ab" and "\u6261" have the same hash.
            names = [
                f"n={x}",
                "",
                "ab",
                "\u6261",
                f"n={x}",
                *(f"{x % 9} {k}" for k in range(x % 40)),
            ]
            yield choose(range(3), features=[form(name) for name in names], oracle=y)

        return joined_weights(fit(program, range(200), [x % 3 for x in range(200)]), 3)

    expected = learn(str.encode)
    for form in [str, lambda name: name.encode() if name == "n=7" else name]:
        found = learn(form)
        assert list(found) == list(expected)
        assert_same_weights(found, expected)


def test_dense_blocks_are_features():
    def program(x, y=None):
        return (yield choose(range(3), features={"x": x}, oracle=y))

    assert fit(program, [*np.eye(3)] * 5, [0, 1, 2] * 5).predict(np.eye(3)) == [0, 1, 2]


def test_with_an_oracle_the_generator_runs_once_an_episode():
    steps = []

    def program(length):
        for step in range(length):
            steps.append(step)
            yield choose("ab", features={"odd": step % 2}, oracle="ab"[step % 2])

    fit(program, [600], learner=CRank(shrinking=False), max_iter=2)
    assert steps == [*range(501), *range(600), *range(600)]  # first a survey of its features


@pytest.mark.parametrize("n_features", [1, 3, 30])
@pytest.mark.parametrize("of", ["features", "choice_features"])
def test_the_default_rate_suits_the_number_of_features(n_features, of):
    def program(x, y):
        names = [f"{i}:{x}" for i in range(n_features)]
        of_choices = [[choice + name for name in names] for choice in "ab"]
        yield choose("ab", oracle=y, **{of: names if of == "features" else of_choices})

    rate = 0.12 * max(20 / n_features, 1) ** (2 / 3)
    by_default, by_hand = (
        fit(program, range(60), [*"ab"] * 30, learner=CRank(learning_rate=given), max_iter=2)
        for given in ("auto", rate)
    )
    assert by_default.history_ == by_hand.history_
    assert by_default.history_[1]["loss"] < by_default.history_[0]["loss"]


def test_replays_do_not_evaluate_lazy_features():
    steps, described = [], []

    def program(length):
        for step in range(length):
            steps.append(step)
            yield choose("ab", features=lambda step=step: described.append(step))

    with pytest.warns(match="Nothing was learned"):
        fit(program, [5], learner=CRank(horizon=0, learning_rate=0.1), max_iter=1)
    assert len(steps) > 5
    assert described == [*range(5)]


@pytest.mark.parametrize("beam_size", [1, 2])
@pytest.mark.parametrize(("by_cost", "expected"), [(False, [2, 1]), (True, [0, -3])])
def test_a_program_without_rewards_is_scored_by_its_oracle(beam_size, by_cost, expected):
    def program(words, labels):
        for word, label in zip(words, labels, strict=True):
            advice = {"cost": [3 * (c != label) for c in "ab"]} if by_cost else {"oracle": label}
            yield choose("ab", features=[word], **advice)

    model = fit(program, ["xy"] * 20, ["ab"] * 20, beam_size=beam_size, early_stopping=True)
    assert [model.score(["xy"], [labels]) for labels in ("ab", "aa")] == expected
    assert model.history_[-1]["validation_score"] == expected[0]


@pytest.mark.parametrize(("before", "after", "wage"), [(0, 30, 0), (25, 60, 0), (0, 40, 0.1)])
def test_a_reward_that_comes_long_after_its_choice_is_learned(before, after, wage):
    def program(x):
        for step in range(before + 1 + after):
            if step == before:
                answer = yield choose("ab", features=[x])
            else:
                yield reward(wage * (yield choose([0, 1], features=["pad"])))
        yield reward(answer == x)
        return answer

    assert fit(program, ["a", "b"] * 3).predict(["a", "b"]) == ["a", "b"]


def test_many_small_late_rewards_outweigh_an_early_one():
    def program(x):
        is_patient = yield choose([False, True], features=["start"])
        yield reward(not is_patient)
        for step in range(70):
            yield choose(["wait"], site="later")
            yield reward(is_patient and step > 25)

    assert fit(program, [0] * 6).score([0]) == 44


@pytest.mark.parametrize(("if_right", "if_wrong"), [([1], []), ([], [-1])])
def test_a_run_without_a_reward_is_not_scored_by_the_oracle_if_others_have_one(if_right, if_wrong):
    def program(words, labels):
        found = ""
        for word, label in zip(words, labels, strict=True):
            found += yield choose("ab", features=[word], oracle=label)
        yield from map(reward, if_right if found == labels else if_wrong)

    model = fit(program, ["xyx"] * 9, ["aba"] * 9)
    assert [model.score(["xyx"], [y]) for y in ("aba", "abb")] == [sum(if_right), sum(if_wrong)]


def test_sample_weight_settles_a_conflict():
    def program(x, y=None):
        return (yield choose("ab", oracle=y))

    for weights, winner in [([9, 1], "a"), ([1, 9], "b")]:
        assert fit(program, [0, 0], ["a", "b"], weights).predict([0]) == [winner]


@pytest.mark.parametrize("learner", [Sarsa(), OLPOMDP(), CRank(supervision="rollout")])
@pytest.mark.parametrize("advice", [{"oracle": "z"}, {"cost": {}}, {"cost": lambda _: 1 / 0}])
def test_learning_from_rewards_needs_no_sound_oracle_or_costs(learner, advice):
    def program(x):
        choice = yield choose("ab", features=["f"], **advice)
        yield reward(choice == "b")
        return choice

    assert fit(program, range(50), learner=learner).predict([0]) == ["b"]
