"""The global models, as their users meet them."""

import _thread
import json
import pickle
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from crsklearn.baselines import (
    CRFTagger,
    IndependentTagger,
    StructuredPerceptronTagger,
    StructuredSVMTagger,
)
from crsklearn.features import TokenFeatures
from tests.stored.damage import forge
from tests.toys import entities, noisy_chain

MODELS = [
    CRFTagger(),
    StructuredPerceptronTagger(random_state=0),
    StructuredSVMTagger(random_state=0),
]


@pytest.fixture(params=MODELS, ids=lambda model: type(model).__name__)
def tagger(request):
    return clone(request.param)


def probabilities(tagger, X):
    return np.vstack(tagger.predict_proba(X))


def test_neighbouring_labels_help(tagger):
    train, test = noisy_chain(150), noisy_chain(150, seed=1)
    assert tagger.fit(*train).score(*test) > IndependentTagger().fit(*train).score(*test) + 0.1


def test_probabilities_are_calibrated(tagger):
    X, y = entities(1000, seed=1)
    found = probabilities(tagger.fit(*entities(1500)), X)
    np.testing.assert_allclose(found.sum(axis=1), 1)
    is_right = tagger.classes_[found.argmax(axis=1)] == np.concatenate(y)
    assert found.max(axis=1).mean() == pytest.approx(is_right.mean(), abs=0.03)
    assert is_right.mean() < 0.9


def test_the_form_of_the_input_does_not_matter(tagger):
    X, y = noisy_chain(40)
    frames = [pd.DataFrame(x, columns=list("abc")) for x in X]
    blocks = [[{"vector": row} for row in x] for x in X]
    for first, second in [(X, list(map(sparse.csr_array, X))), (frames, blocks)]:
        expected = probabilities(tagger.fit(first, y), first)
        found = probabilities(tagger.fit(iter(second), iter(y)), second)
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_columns_get_an_intercept(tagger):
    X = [np.array([[value]]) for value in np.linspace(1, 2, 40)]
    y = [[int(x[0, 0] > 1.5)] for x in X]
    assert tagger.fit(X * 10, y * 10).score(X, y) > 0.85


def test_a_huge_feature_does_not_wreck_learning(tagger):
    X, y = noisy_chain(150)
    random = np.random.default_rng(1)
    noisy = [np.column_stack([x, 1e6 * random.random(len(x))]) for x in X]
    assert tagger.fit(noisy, y).score(noisy, y) > tagger.fit(X, y).score(X, y) - 0.03
    np.testing.assert_allclose(probabilities(tagger, [3e38 * x for x in X]).sum(axis=1), 1)


def test_a_label_without_weight_is_not_known(tagger):
    X, y = noisy_chain(150)
    random = np.random.default_rng(1)
    weights = [random.random(len(labels)) < 0.7 for labels in y]
    partial = [np.where(w, labels, None) for w, labels in zip(weights, y, strict=True)]
    wrong = [np.where(w, labels, 7) for w, labels in zip(weights, y, strict=True)]
    expected = probabilities(tagger.fit(X, partial), X)
    np.testing.assert_array_equal(probabilities(tagger.fit(X, wrong, weights), X), expected)
    assert tagger.score(X, y) > 0.88


@pytest.mark.parametrize(("weights", "label"), [([5, 1], "a"), ([1, 5], "b")])
def test_the_heavier_sequence_wins(tagger, weights, label):
    tagger.fit([[["same"]]] * 20, [["a"], ["b"]] * 10, sample_weight=weights * 10)
    assert tagger.predict([[["same"]]]) == [[label]]


def test_a_crf_counts_a_weight_of_two_as_two_sequences():
    X, y = noisy_chain(20)
    weighted = CRFTagger(tol=0).fit(X, y, sample_weight=[2] * 5 + [1] * 15)
    repeated = CRFTagger(tol=0).fit(X + X[:5], y + y[:5])
    np.testing.assert_allclose(probabilities(weighted, X), probabilities(repeated, X), atol=1e-4)


@pytest.mark.parametrize("model", [*MODELS, IndependentTagger()], ids=repr)
def test_constraints(model):
    model = clone(model).fit(*noisy_chain(100))
    X = [np.array([[0.9, 0, 0.4], [0, 0.1, 0]]), np.empty((0, 3))]
    assert model.predict(X, known=[[None, None], []]) == model.predict(X) == [[0, 1], []]
    assert model.predict(X, allowed=[[{1, 2}, None], []])[0][0] == 2
    follower = 1 if isinstance(model, IndependentTagger) else 0
    assert model.predict(X, known=[[2, None], []]) == [[2, follower], []]
    with pytest.raises(ValueError, match="Sequence 0, token 1"):
        model.predict(X, known=[[None, 0], []], allowed=[[None, {1}], []])


@pytest.mark.parametrize("token", [{"word": "a"}, {}])
def test_a_single_label_and_empty_sequences(tagger, token):
    tagger.fit([[], [token], []], [[], ["O"], []])
    assert tagger.predict([[], [{"unseen": 1}]]) == [[], ["O"]]
    assert tagger.predict([]) == tagger.predict_proba([]) == []
    assert [p.tolist() for p in tagger.predict_proba([[token], []])] == [[[1]], []]


def test_one_long_sequence_is_learned(tagger):
    X, y = noisy_chain(1000)
    X, y = [np.vstack(X)], [np.hstack(y)]
    assert tagger.fit(X, y).score(X, y) > 0.8
    np.testing.assert_allclose(probabilities(tagger, X).sum(axis=1), 1)


def test_many_labels_take_no_matrix_of_features_by_labels(tagger):
    X = [[[f"{label} {i}" for i in range(20)]] for label in range(300)]
    y = [[label] for label in range(300)]
    tagger.set_params(max_iter=2).fit(X, y)
    assert tagger.score(X, y) > 0.9
    assert len(tagger._fitted_model.weights.cells) <= 300 * 20


def test_model_selection(tagger):
    X, y = entities(40)
    words = [[token["word"] for token in x] for x in X]
    key = f"{type(tagger).__name__.lower()}__max_iter"
    search = GridSearchCV(make_pipeline(TokenFeatures(), tagger), {key: [1, 10]}, cv=2)
    assert search.fit(words, y).best_params_ == {key: 10}
    assert list(map(len, cross_val_predict(tagger, X, y, cv=2))) == list(map(len, y))
    for check in ("no_attributes_set_in_init", "set_params", "mixin_order", "valid_tag_types"):
        getattr(estimator_checks, f"check_{check}")(type(tagger).__name__, tagger)


def test_a_memory_mapped_model_serves_several_threads(tagger, tmp_path):
    X, y = entities(100)
    expected = json.loads(json.dumps(tagger.fit(X, y).predict(X)))
    assert b"ChainWeights" not in pickle.dumps(tagger)
    joblib.dump(tagger, tmp_path / "model")
    loaded = joblib.load(tmp_path / "model", mmap_mode="r")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(loaded.predict, [X] * 8)) == [expected] * 8
        for found in pool.map(probabilities, [loaded] * 8, [X] * 8):
            np.testing.assert_array_equal(found, probabilities(tagger, X))


def test_damage_is_refused_on_loading():
    state = CRFTagger().fit(*entities(20)).__getstate__()
    weights = state["_weights"]
    changes = [{"classes_": state["classes_"][1:]}, {"_weights": weights | {"n_labels": 4}}]
    changes.append({"_encoder": CRFTagger().fit(*entities(1)).__getstate__()["_encoder"]})
    for name in ("starts", "labels", "parameters"):
        array = weights[name]
        bad = np.nan if name == "parameters" else -1
        damaged = [array[:0], array[:-1], array[None], array.astype("f4"), np.full_like(array, bad)]
        changes += [{"_weights": weights | {name: value}} for value in [*damaged, None]]
    for change in changes:
        with pytest.raises(ValueError, match="damaged"):
            CRFTagger().__setstate__(forge(state | change))


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "requires y"),
        ([[None, None]], "no token to learn from"),
        ([["a", 1]], "mixes strings and integers"),
        ([["a"]], "In sequence 0"),
    ],
)
def test_a_refused_fit_leaves_it_unfitted(tagger, y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tagger.fit([np.eye(2)], y)
    with pytest.raises(NotFittedError):
        tagger.predict([np.eye(2)])


def test_bad_parameters_are_named(tagger):
    for name in tagger.get_params().keys() - {"random_state", "verbose"}:
        with pytest.raises(ValueError, match=f"'{name}' parameter"):
            clone(tagger).set_params(**{name: -1}).fit(*entities(2))


def interrupt_a_long_call_in_a_pass():
    places = []
    while len(places) < 4 or len(set(places[-4:])) > 1:
        time.sleep(0.01)
        frame = sys._current_frames()[threading.main_thread().ident]
        if any(each.f_code.co_name == "iterate" for each, _ in traceback.walk_stack(frame)):
            places.append((frame.f_code, frame.f_lasti))
    _thread.interrupt_main()


def test_ctrl_c_stops_a_pass_and_keeps_the_model(tagger):
    X, y = entities(20)
    before = tagger.fit(X, y).predict(X)
    threading.Thread(target=interrupt_a_long_call_in_a_pass, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as raised:
        tagger.fit([[["a"]] * 4000], [list(range(1000)) * 4])
    # Compiled code that did not look for it would have ended first.
    assert any(str(entry.path).endswith(".pyx") for entry in raised.traceback)
    assert tagger.predict(X) == before


@pytest.mark.parametrize("kind", [CRFTagger, StructuredPerceptronTagger, StructuredSVMTagger])
def test_too_many_labels_are_refused_before_their_pairs_are_allocated(kind):
    with pytest.raises(ValueError, match="50,000 distinct labels, and the limit is 46,340"):
        kind().fit([[{"a": 1}] * 50_000], [range(50_000)])
