import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from crsklearn.baselines import IndependentTagger

# scikit-learn 1.6 passes L-BFGS options that recent SciPy deprecates.
pytestmark = pytest.mark.filterwarnings("ignore:scipy.optimize:DeprecationWarning")


def blobs(lengths=(3, 1, 5, 2) * 15):
    rng = np.random.default_rng(0)
    y = [rng.integers(3, size=n).tolist() for n in lengths]
    noise = [rng.normal(scale=0.4, size=(n, 3)) for n in lengths]
    X = [(np.eye(3)[labels] + e).astype(np.float32) for labels, e in zip(y, noise, strict=True)]
    return X, y


def as_dicts(sequence):
    return [dict(zip("abc", row, strict=True)) for row in sequence.tolist()]


@pytest.mark.parametrize("classifier", [LogisticRegression(), LinearSVC(), GaussianNB()], ids=repr)
@pytest.mark.parametrize("convert", [np.array, sparse.csr_array, pd.DataFrame, as_dicts])
def test_equals_its_classifier_on_flattened_tokens(classifier, convert):
    X, y = blobs()
    tagger = IndependentTagger(classifier).fit(map(convert, X), iter(y))
    expected = classifier.fit(np.vstack(X), np.concatenate(y)).predict(np.vstack(X))
    assert np.array_equal(np.concatenate(tagger.predict(map(convert, X))), expected)
    assert hasattr(tagger, "predict_proba") == hasattr(classifier, "predict_proba")


def test_weights_reach_the_classifier_and_unknown_labels_do_not():
    X, y = blobs()
    weights = np.arange(len(X)) % 3
    tagger = IndependentTagger().fit(X, [[None] * 3, *y[1:]], sample_weight=weights + 1)
    spread = (weights + 1).repeat(list(map(len, y)))
    expected = LogisticRegression().fit(np.vstack(X[1:]), np.concatenate(y[1:]), spread[3:])
    probabilities = np.vstack(tagger.predict_proba(X))
    assert probabilities == pytest.approx(expected.predict_proba(np.vstack(X)), abs=1e-3)


@pytest.mark.parametrize("params", [{}, {"estimator__tol": 1e-6}])
def test_a_huge_feature_does_not_wreck_learning(params):
    X, y = blobs()
    rng = np.random.default_rng(1)
    noisy = [np.column_stack([x, 1e6 * rng.random(len(x))]) for x in X]
    tagger = IndependentTagger().set_params(**params)
    assert tagger.fit(noisy, y).score(noisy, y) > tagger.fit(X, y).score(X, y) - 0.03


def test_sparse_input_stays_sparse():
    X = [[{"word": word} for word in "abcdef"]]
    with pytest.raises(TypeError, match=r"[Ss]parse"):
        IndependentTagger(GaussianNB()).fit(X, [list("xyxyxy")])


@pytest.mark.parametrize("token", [{"word": "a"}, {}])
def test_a_single_label_and_empty_sequences(token):
    tagger = IndependentTagger().fit([[token], []], [["O"], []])
    assert tagger.predict([[], [{"unseen": 1}]]) == [[], ["O"]]
    assert tagger.predict([]) == []
    assert tagger.predict_proba([[token]])[0].tolist() == [[1]]
    assert tagger.predict_proba([[]])[0].shape == (0, 1)


@pytest.mark.parametrize("lengths", [(3, 1, 5, 2) * 15, (4,) * 60, (1,) * 60])
def test_model_selection(lengths):
    X, y = blobs(lengths)
    grid = {"independenttagger__estimator__tol": [1e6, 1e-4]}
    search = GridSearchCV(make_pipeline(IndependentTagger()), grid, cv=3).fit(X, y)
    assert search.best_params_ == {"independenttagger__estimator__tol": 1e-4}
    assert list(map(len, cross_val_predict(IndependentTagger(), X, y, cv=3))) == list(lengths)
    assert IndependentTagger().estimator is None


def test_survives_pickling_and_predicts_plain_data():
    X, y = blobs()
    tagger = IndependentTagger().fit(X, y)
    restored = pickle.loads(pickle.dumps(tagger))
    assert json.loads(json.dumps(restored.predict(X))) == tagger.predict(X)
    assert restored.classes_.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([[None, None]], "no token to learn from"),
        ([["a", 1]], "mixes strings and integers"),
        ([["a"]], "In sequence 0"),
    ],
)
def test_a_refused_fit_leaves_it_unfitted(y, message):
    tagger, X = IndependentTagger(), [np.eye(2)]
    with pytest.raises((TypeError, ValueError), match=message):
        tagger.fit(X, y)
    with pytest.raises(NotFittedError):
        tagger.predict(X)
