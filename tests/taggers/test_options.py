import numpy as np
import pytest

from crsklearn import LeftToRightTagger
from tests.reference import tagging
from tests.toys import TAGGERS, assert_same_weights, noisy_chain


def parities(n_sequences, seed):
    """Each label is the one before, flipped where the word says so: no sum of the two tells."""
    flips = np.random.default_rng(seed).integers(2, size=(n_sequences, 6))
    X = [[{"word": ["keep", "flip"][flip], "other": 1} for flip in row] for row in flips]
    return X, (np.cumsum(flips, axis=1) % 2).tolist()


@pytest.mark.parametrize("tagger", [*TAGGERS, lambda **k: LeftToRightTagger(beam_size=2, **k)])
def test_joined_features_learn_what_a_sum_cannot(tagger):
    train, test = parities(300, 0), parities(50, 1)
    assert tagger(random_state=0).fit(*train).score(*test) < 0.85
    assert tagger(joined_features=["word"], random_state=0).fit(*train).score(*test) == 1


def test_unnamed_columns_are_joined_by_their_names():
    def as_columns(X, y):
        return [np.eye(2)[[int(token["word"] == "flip") for token in x]] for x in X], y

    tagger = LeftToRightTagger(joined_features=["x0", "x1"], random_state=0)
    assert tagger.fit(*as_columns(*parities(300, 0))).score(*as_columns(*parities(50, 1))) == 1


@pytest.mark.parametrize("option", [{0: 3, 2: 0.5}, {0: 3, 1: 1, 2: 0.5, 99: 7}, "balanced"])
def test_class_weight_is_a_sample_weight_by_label(option):
    X, y = noisy_chain(30)
    counts = np.bincount(np.concatenate(y))
    by_label = 1 / counts if option == "balanced" else np.array([3, 1, 0.5])
    weighted = LeftToRightTagger(class_weight=option, random_state=0).fit(X, y)
    expected = LeftToRightTagger(random_state=0).fit(X, y, [by_label[labels] for labels in y])
    assert_same_weights(tagging.learned_weights(weighted), tagging.learned_weights(expected))


def test_a_heavier_class_is_predicted_more():
    X, y = noisy_chain(300, noise=1)
    shares = [
        np.mean(np.concatenate(tagger.set_params(random_state=0).fit(X, y).predict(X)) == 1)
        for tagger in (LeftToRightTagger(0), LeftToRightTagger(0, class_weight={1: 5}))
    ]
    assert shares[1] > shares[0] + 0.1


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"class_weight": "even"}, "'class_weight' parameter"),
        ({"class_weight": {0: -1}}, "'class_weight' parameter"),
        ({"class_weight": {0: 0, 1: 0}}, "no token to learn from"),
        ({"joined_features": "word"}, "'joined_features' parameter"),
        ({"joined_features": ["wrod"]}, "'wrod', but no feature has that key"),
        ({"transitions": iter([(0, 1)])}, "'transitions' parameter"),
        ({"transitions": [(0, 1), (None, 0)]}, "Any label may start"),
        ({"transitions": [(0, [0, 1])]}, "a label is a string or an integer"),
        ({"warm_start": "yes"}, "'warm_start' parameter"),
    ],
)
def test_bad_options_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        LeftToRightTagger(**params).fit(*parities(3, 0))


def test_a_class_weight_that_names_no_label_is_pointed_out():
    X, y = [[{}, {}]], [["B-PER", "O"]]
    tagger = LeftToRightTagger(class_weight={"PER": 5, "O": 1}, max_iter=10)
    with pytest.warns(UserWarning, match=r"\['PER'\], but y has no such label.*\['B-PER'\]"):
        tagger.fit(X, y)
    assert tagger.partial_fit(X, y).n_iter_ == 11  # a later batch may bring it
