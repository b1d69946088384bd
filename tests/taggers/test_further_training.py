import pickle

import numpy as np
import pytest

from crsklearn import LeftToRightTagger, MultiPassTagger
from crsklearn.learners import Chain, CRank, Searn
from tests.reference import tagging
from tests.toys import TAGGERS, assert_same_weights, entities, noisy_chain

PLAIN = {"rare_dropout": 0, "shrinking": False}


def reloaded(model):
    return pickle.loads(pickle.dumps(model))


@pytest.mark.parametrize("tagger", TAGGERS)
@pytest.mark.parametrize("n_labels", [3, 40])
def test_epochs_in_separate_calls_learn_what_one_fit_does(tagger, n_labels):
    X, y = (side[:1] for side in noisy_chain(1, n_labels))  # one sequence has one order
    learner = CRank(dropout=0.0, **PLAIN)
    whole = tagger(learner=learner, max_iter=6).fit(X, y)
    parts = tagger(learner=learner, max_iter=2, warm_start=True)
    parts = reloaded(parts.partial_fit(X, y)).partial_fit(X, y)
    parts = reloaded(reloaded(parts).fit(X, y)).fit(X, y)
    assert_same_weights(tagging.learned_weights(parts), tagging.learned_weights(whole))
    assert [figures["epoch"] for figures in parts.history_] == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("tagger", TAGGERS)
@pytest.mark.parametrize("n_corrections", [1, 30])
def test_one_batch_of_corrections_is_learned_and_nothing_is_forgotten(tagger, n_corrections):
    def batch(numbers, labels):
        X = [[{"word": f"w{n}", "bias": 1}] for n in numbers]
        return X, [[labels[n % len(labels)]] for n in numbers]

    known, corrections = batch(range(900), "aab"), batch(range(900, 900 + n_corrections), "ba")
    model = tagger(random_state=0).fit(*known)
    assert model.score(*corrections) < 0.6
    model = reloaded(model).partial_fit(*corrections)
    assert model.score(*corrections) == 1
    assert model.score(*known) > 0.99


@pytest.mark.parametrize("tagger", TAGGERS)
@pytest.mark.parametrize("n_new", [2, 50])
def test_later_batches_bring_new_labels_and_features(tagger, n_new):
    def batch(names):
        return [[{"word": name}] for name in names] * 10, [[name.upper()] for name in names] * 10

    first, second = batch("xyz"), batch([f"a{i}" for i in range(n_new)])
    model = tagger(random_state=0).fit(*first)
    for _ in range(3):
        model = reloaded(model).partial_fit(*second)
    assert model.classes_.tolist() == sorted({label for (label,) in first[1] + second[1]})
    assert model.score(*second) == 1
    assert model.score(*first) > 0.3  # chance would give a fifth at best
    assert model.partial_fit(*first).partial_fit(*first).score(*first) == 1


def test_the_scheme_is_recognised_across_batches():
    model = LeftToRightTagger().partial_fit([[{}, {}]], [["B-X", "I-X"]])
    model.partial_fit([[{}]], [["O"]])
    with pytest.raises(ValueError, match="cannot be labelled"):
        model.predict([[{}, {}]], known=[["O", "I-X"]])


def test_a_refused_batch_leaves_the_model_as_it_was():
    X, y = entities(30)
    model = LeftToRightTagger(random_state=0).partial_fit(X, y)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match="token 1"):
        model.partial_fit([[{"new": 1}, {"bad": np.nan}]], [["NEW", "O"]])
    assert pickle.dumps(model) == before


def test_the_weights_of_later_batches_count_against_the_first():
    def after(weight):
        model = LeftToRightTagger(learner=CRank(**PLAIN)).fit(
            [[{}], [{}], [{}]], [["a"], ["a"], ["b"]]
        )
        return model.partial_fit([[{}]] * 200, [["b"]] * 200, [weight] * 200).predict([[{}]])

    assert (after(1e-3), after(1)) == ([["a"]], [["b"]])


def test_what_cannot_go_on_says_why():
    X, y = noisy_chain(10)
    with pytest.raises(TypeError, match="partial_fit needs linear weights"):
        LeftToRightTagger(learner=Searn(), max_iter=1).fit(X, y).partial_fit(X, y)
    with pytest.raises(TypeError, match="Searn cannot go on"):
        LeftToRightTagger().fit(X, y).set_params(learner=Searn(), warm_start=True).fit(X, y)
    with pytest.raises(TypeError, match="cannot follow a Chain"):
        LeftToRightTagger(learner=Chain([(CRank(), 1)])).partial_fit(X, y)
    with pytest.raises(ValueError, match=r"compact\(\) has dropped"):
        LeftToRightTagger().fit(X, y).compact().partial_fit(X, y)
    with pytest.raises(ValueError, match="was fitted with"):
        MultiPassTagger().fit(X, y).set_params(n_passes=2).partial_fit(X, y)
    with pytest.raises(ValueError, match="needs all labels at once"):
        LeftToRightTagger(class_weight="balanced").partial_fit(X, y)


@pytest.mark.parametrize("tagger", TAGGERS)
@pytest.mark.parametrize(
    "data", [entities, noisy_chain, lambda n, seed: noisy_chain(n, 40, 0.1, seed)]
)
def test_compact_shrinks_the_model_and_keeps_its_accuracy(tagger, data):
    model = tagger(max_iter=10, random_state=0).fit(*data(250, seed=0))
    X, y = data(300, seed=1)
    size, before = len(pickle.dumps(model)), model.score(X, y)
    model = reloaded(model.compact().compact())
    assert len(pickle.dumps(model)) < 0.6 * size
    assert model.score(X, y) > before - 0.01


def test_compact_forgets_the_names_of_unused_features():
    X, y = entities(300)
    X = [[token | {"rare": f"{i}/{t}"} for t, token in enumerate(x)] for i, x in enumerate(X)]
    model = LeftToRightTagger(joined_features=["word"], random_state=0).fit(X, y)
    n_features, before = model._fitted_model.encoder.n_features, model.predict(X)
    assert model.compact()._fitted_model.encoder.n_features < 0.7 * n_features
    assert model.score(X, before) > 0.99


def test_a_stream_keeps_only_the_latest_history(monkeypatch):
    monkeypatch.setattr("crsklearn._estimator.trainer.LONGEST_HISTORY", 3)
    tagger = LeftToRightTagger()
    for _ in range(5):
        tagger.partial_fit([[{"word": "a"}, {"word": "b"}]], [["x", "y"]])
    assert [entry["epoch"] for entry in tagger.history_] == [3, 4, 5]
    assert tagger.n_iter_ == 5


@pytest.mark.parametrize(
    "batch", [([], []), ([[]], [[]]), ([[{"new": 1}]], [[None]]), ([[{"new": 1}]], [["NEW"]], [0])]
)
def test_a_batch_with_nothing_to_learn_does_not_end_a_stream(batch):
    with pytest.raises(ValueError, match="no token to learn from"):
        LeftToRightTagger().partial_fit(*batch)
    model = LeftToRightTagger(warm_start=True).partial_fit(*entities(5))
    before = pickle.dumps(model)
    assert pickle.dumps(model.partial_fit(*batch)) == before
    with pytest.raises(ValueError, match="no token to learn from"):
        model.fit(*batch)
