import pickle
import random
from collections import Counter
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import pytest

from crsklearn import choose
from crsklearn.baselines import IndependentTagger
from crsklearn.datasets import load_digit_codes
from crsklearn.metrics import token_accuracy
from examples.reproductions import tagger_variants
from examples.reproductions.tagger_variants.drafts import describe

pytestmark = pytest.mark.filterwarnings("ignore:scipy.optimize:DeprecationWarning")

X_TRAIN, X_TEST, Y_TRAIN, Y_TEST = (part[:150] for part in load_digit_codes())
X_TEST, Y_TEST = X_TEST[:60], Y_TEST[:60]
CONTEXT = 2
EPOCHS = {"two_step": 8, "relabelling": 2, "voting": 3, "stacking": 4}


def build(variant, labels, context):
    model = getattr(tagger_variants, f"{variant}_tagger")(labels, context)
    return model.set_params(max_iter=EPOCHS[variant], random_state=0)


@cache
def fitted(variant):
    return build(variant, range(10), CONTEXT).fit(X_TRAIN, Y_TRAIN)


@cache
def accuracy_without_context():
    return IndependentTagger().fit(X_TRAIN, Y_TRAIN).score(X_TEST, Y_TEST)


class Decision(NamedTuple):
    asked: dict[str, Any]  # the keyword arguments of `choose`
    answer: Any


def watch(variant, model, tokens):
    """Return a prediction, and the decisions that led to it."""
    program, asked, answers = model.program, [], []

    def spy(choices, **arguments):
        asked.append(arguments)
        return choose(choices, **arguments)

    def relay(tokens):
        run, answer = program(tokens), None
        try:
            while True:
                answer = yield run.send(answer)
                if len(answers) < len(asked):
                    answers.append(answer)
        except StopIteration as end:
            return end.value

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(getattr(tagger_variants, variant), "choose", spy)
        patch.setattr(model, "program", relay)
        (labels,) = model.predict([tokens])
    return labels, list(map(Decision, asked, answers))


def seen_labels(features):
    return {key: value for key, value in features.items() if key != "token"}


@pytest.mark.parametrize("variant", EPOCHS)
def test_it_learns_and_beats_tagging_without_label_context(variant):
    model = fitted(variant)
    assert model.history_[-1]["train_score"] > model.history_[0]["train_score"]
    assert token_accuracy(Y_TEST, model.predict(X_TEST)) > accuracy_without_context() + 0.04


@pytest.mark.parametrize("variant", EPOCHS)
def test_its_reward_is_the_number_of_correct_labels(variant):
    model, X, y = fitted(variant), X_TEST[:10], Y_TEST[:10]
    n_correct = token_accuracy(y, model.predict(X)) * sum(map(len, y))
    assert model.score(X, y) == pytest.approx(n_correct / 10)


@pytest.mark.parametrize("context", [0, 1])
@pytest.mark.parametrize("variant", EPOCHS)
def test_it_takes_named_features_and_any_length_and_pickles(variant, context):
    dogs, bark = {"word": "dogs"}, ["word:bark"]
    X, y = [[dogs, bark], [bark], [], [dogs]], [["noun", "verb"], ["verb"], [], ["noun"]]
    model = build(variant, ["noun", "verb"], context).fit(X * 10, y * 10)
    assert pickle.loads(pickle.dumps(model)).predict(X) == y


def test_two_step_learns_from_rewards_to_start_at_the_legible_token():
    # All the labels of a sequence are equal, and only one token shows which they are.
    rng = random.Random(0)
    starts = [rng.randrange(4) for _ in range(250)]
    y = [[rng.choice("abc")] * 4 for _ in starts]
    X = [
        [{"shows": label if t == start else "nothing"} for t, label in enumerate(labels)]
        for start, labels in zip(starts, y, strict=True)
    ]
    model = build("two_step", "abc", 3).fit(X[:200], y[:200])
    for tokens, truth, start in zip(X[200:], y[200:], starts[200:], strict=True):
        labels, decisions = watch("two_step", model, tokens)
        assert [asked["site"] for asked, _ in decisions] == ["position", "label"] * 4
        assert decisions[0].asked.keys().isdisjoint({"oracle", "cost"})
        assert (decisions[0].answer, labels) == (start, truth)


def test_relabelling_starts_anywhere_and_can_mend_its_own_mistakes():
    first_guesses, last_guesses, starts = [], [], set()
    for tokens in X_TEST:
        labels, decisions = watch("relabelling", fitted("relabelling"), tokens)
        moves = [answer for _, answer in decisions]
        assert max(Counter(t for t, _ in moves).values()) <= 3
        assert dict(moves) == dict(enumerate(labels))
        starts.add(moves[0][0])
        first_guesses.append([label for _, label in sorted(dict(reversed(moves)).items())])
        last_guesses.append(labels)
    assert len(starts) > 3
    tokens = zip(*map(chain.from_iterable, (first_guesses, last_guesses, Y_TEST)), strict=True)
    assert any(first != last == truth for first, last, truth in tokens)


def test_voting_elects_the_commonest_label_of_shuffled_sweeps():
    n_overruled = 0
    for images in load_digit_codes()[1][:300]:  # the last sweep is seldom outvoted
        tokens = list(images)
        labels, decisions = watch("voting", fitted("voting"), tokens)
        place = {id(token): t for t, token in enumerate(tokens)}
        votes = [(place[id(asked["features"]["token"])], label) for asked, label in decisions]
        assert [t for t, _ in votes] != [*range(len(tokens))] * 5
        for t, label in enumerate(labels):
            ballot = [vote for position, vote in votes if position == t]
            assert len(ballot) == 5
            assert ballot.count(label) == max(map(ballot.count, ballot))
            n_overruled += label != ballot[-1]
    assert n_overruled > 0


def test_a_stacked_layer_sees_only_the_one_below_and_improves_on_it():
    layers = [], [], []
    for tokens in X_TEST:
        labels, decisions = watch("stacking", fitted("stacking"), tokens)
        below = [None] * len(tokens)
        for depth, drafts in enumerate(layers):
            layer = [each for each in decisions if each.asked["site"] == f"layer {depth}"]
            for t, (asked, _) in enumerate(layer):
                expected = describe(tokens, below, t, CONTEXT)
                assert seen_labels(asked["features"]) == seen_labels(expected)
            drafts.append(below := [label for _, label in layer])
        assert labels == below
    assert token_accuracy(Y_TEST, layers[-1]) > token_accuracy(Y_TEST, layers[0]) + 0.05
