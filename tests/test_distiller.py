import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from crsklearn import DependencyParser, Distiller, LeftToRightTagger, SpanExtractor, compact
from crsklearn.baselines import CRFTagger
from crsklearn.features import TokenFeatures
from crsklearn.inspection import compare, top_features
from crsklearn.metrics import span_f1_scorer
from tests.parsing.treebanks import clauses
from tests.spans.notes import notes
from tests.toys import entities


def parity(word):
    return [str(int(word) % 2)]


def numbers(n_sequences, seed=0):
    """Only a tagger that is told a word's parity knows the label of a new one."""
    X = np.random.default_rng(seed).integers(100, size=(n_sequences, 5))
    return X.astype(str).tolist(), np.where(X % 2, "odd", "even").tolist()


def tagger(word_features=None, **params):
    features = TokenFeatures(window=0, affixes=0, word_features=word_features)
    return make_pipeline(features, LeftToRightTagger(random_state=0, **params))


def hidden(y, n_labelled):
    return y[:n_labelled] + [None] * (len(y) - n_labelled)


class Noting(BaseEstimator):
    """Says "even" for every token, and notes what it is given."""

    calls = None

    def fit(self, X, y, sample_weight=None):
        self.calls.append((X, y, sample_weight))
        return self

    def predict(self, X):
        self.calls.append(sum(map(len, X)))
        return [["even"] * len(words) for words in X]


@pytest.fixture
def calls(monkeypatch):
    monkeypatch.setattr(Noting, "calls", [])
    return Noting.calls


@pytest.mark.parametrize("is_routed", [False, True])
def test_the_student_learns_what_only_the_teacher_can_see(is_routed):
    (X, y), test = numbers(300), numbers(50, seed=1)
    with sklearn.config_context(enable_metadata_routing=is_routed):
        model = Distiller(tagger(parity), tagger()).fit(X, hidden(y, 10))
        assert model.score(*test) > 0.98
    assert tagger().fit(X[:10], y[:10]).score(*test) < 0.8
    assert model.classes_.tolist() == ["even", "odd"]
    assert not hasattr(model, "extract")
    assert not hasattr(model.teacher[-1], "classes_")
    assert str(top_features(model)) == str(top_features(model.student_))
    size = len(pickle.dumps(model))
    assert len(pickle.dumps(compact(model))) < size
    assert model.score(*test) > 0.98


@pytest.mark.parametrize("teacher", [LeftToRightTagger(random_state=0), CRFTagger(max_iter=5)])
def test_the_student_gets_true_labels_as_they_are_and_the_others_by_confidence(teacher, calls):
    X, y = entities(40)
    y[0][0], weights = None, np.arange(1.0, 41)
    given = [[None] * len(y[i]) if i == 5 else None if i % 2 else y[i] for i in range(40)]
    Distiller(teacher, Noting()).fit(iter(X), pd.Series(given), weights)
    ((found_X, found_y, found_weights),) = calls
    fitted = clone(teacher).fit(X[::2], y[::2], weights[::2])
    assert (found_X, found_y[::2], found_weights[::2]) == (X, y[::2], list(weights[::2]))
    assert found_y[1::2] == fitted.predict(X[1::2])
    for i in range(1, 40, 2):
        columns = np.searchsorted(fitted.classes_, found_y[i])
        sureness = fitted.predict_proba([X[i]])[0][range(len(columns)), columns]
        np.testing.assert_allclose(found_weights[i], weights[i] * sureness**2)


def test_the_teacher_labels_in_batches(calls):
    X, y = numbers(10_000)
    Distiller(Noting(), tagger(max_iter=1)).fit(X, hidden(y, 10))
    assert calls == [(X[:10], y[:10], None), 20_000, 20_000, 9_950]


def test_a_frozen_teacher_needs_no_labels_and_is_not_stored():
    X, y = numbers(300)
    teacher = FrozenEstimator(tagger(parity).fit(X[:10], y[:10]))
    model = Distiller(teacher, tagger()).fit(X)
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.predict(X) == y
    assert (model.teacher, loaded.teacher) == (teacher, None)
    with pytest.raises(ValueError, match=r"set_params\(teacher="):
        clone(loaded).fit(X)
    assert pickle.loads(pickle.dumps(clone(model))).fit(X).predict(X) == y


def test_a_pickle_keeps_only_those_parameters_of_a_teacher_that_load_anywhere():
    X, y = numbers(30)
    search = GridSearchCV(tagger(), {"tokenfeatures__word_features": [parity, lambda _: []]}, cv=2)
    for teacher, is_kept in [(tagger().fit(X, y), True), (tagger(parity), False), (search, False)]:
        stored = pickle.dumps(Distiller(teacher, tagger()).fit(X, hidden(y, 10)))
        assert b"parity" not in stored
        kept = pickle.loads(stored).teacher
        assert (kept is not None) == is_kept
        assert not (kept and hasattr(kept[-1], "classes_"))


@pytest.mark.parametrize("early_stopping", [False, True])
def test_a_student_that_copies_a_wrong_teacher_is_not_sure(early_stopping):
    X, y = numbers(2000)
    wrong = [["odd" if int(word) < 60 else "even" for word in words] for words in X]
    teacher = FrozenEstimator(tagger().fit(X, wrong))
    model = Distiller(teacher, tagger(early_stopping=early_stopping)).fit(X, hidden(y, 100))
    stated = np.concatenate(model.predict_proba(X)).max(axis=1).mean()
    assert stated == pytest.approx(model.score(X, y), abs=0.12)


def test_span_extractors_are_calibrated_on_true_spans():
    X, y = notes(500)
    wrong = [[(start, end, "PER") for start, end, _ in spans] for spans in y]
    teacher = FrozenEstimator(SpanExtractor(random_state=0).fit(X[:60], wrong[:60]))
    model = Distiller(teacher, SpanExtractor(random_state=0)).fit(X, hidden(y, 60))
    texts, spans = notes(100, seed=1)
    pairs = zip(model.extract(texts), spans, strict=True)
    found = [(span.confidence, span[:3] in true) for own, true in pairs for span in own]
    stated, right = np.mean(found, axis=0)
    assert right < 0.7
    assert stated == pytest.approx(right, abs=0.1)
    assert str(compare(model, texts, spans)) == str(compare(model.student_, texts, spans))


def test_a_greedy_parser_learns_from_one_with_a_beam():
    X, y = clauses(200)
    teacher, student = (DependencyParser(beam_size=size, random_state=0) for size in (4, 1))
    model = Distiller(teacher, student).fit(X, hidden(y, 20))
    assert model.predict(X[20:]) == clone(teacher).fit(X[:20], y[:20]).predict(X[20:])
    assert not hasattr(model, "predict_proba")


def test_a_parser_stops_early_on_true_trees():
    X, y = clauses(100)
    chains = [[(t, "next") for t in range(len(words))] for words in X]
    teacher = FrozenEstimator(DependencyParser(random_state=0).fit(X, chains))
    student = DependencyParser(early_stopping=True, random_state=0)
    history = Distiller(teacher, student).fit(X, hidden(y, 5)).student_.history_
    assert history[-1]["validation_score"] < 0.5 < history[-1]["train_score"]


def test_a_scorer_skips_examples_that_have_none_for_each_token():
    X, y = entities(60)
    y = y[:30] + [[None] * len(labels) for labels in y[30:]]
    model = Distiller(LeftToRightTagger(random_state=0), LeftToRightTagger(random_state=0)).fit(
        X, y
    )
    assert span_f1_scorer(model, X, y) == span_f1_scorer(model, X[:30], y[:30]) > 0.5


def test_a_grid_search_scores_only_the_labelled_examples():
    X, y = numbers(300)
    grid = {"distiller__teacher__learner__dropout": [0.0, 0.999]}
    distiller = Distiller(LeftToRightTagger(random_state=0), LeftToRightTagger(random_state=0))
    model = make_pipeline(TokenFeatures(word_features=parity), distiller)
    search = GridSearchCV(model, grid, cv=KFold(2, shuffle=True, random_state=0))
    assert search.fit(X, hidden(y, 40)).best_params_ == dict.fromkeys(grid, 0.0)
    assert search.best_score_ > 0.95


@pytest.mark.parametrize(
    ("y", "message"),
    [(None, "FrozenEstimator"), ([["a"]], "X has 2 examples, but y has 1")],
)
def test_missing_targets_are_named(y, message):
    with pytest.raises(ValueError, match=message):
        Distiller(tagger(), tagger()).fit([["1"], ["2"]], y)


def test_a_bad_example_is_found_from_the_error():
    with pytest.raises(TypeError, match=r"Example 1 has -1 in y.*None"):
        Distiller(tagger(), tagger()).fit([["1"], ["2"]], [["odd"], -1])
    with pytest.raises(ValueError, match=r"(?s)1 tokens, but 2 weights.*example 1 of X"):
        Distiller(tagger(), tagger()).fit([["1"], ["2"]], [["odd"], None], [1, [1, 1]])
    with pytest.raises(TypeError, match=r"(?s)Sequence 1, token 0.*from number 1 of X"):
        Distiller(tagger(), tagger()).fit([["1"], ["2"], [3]], [["odd"], None, None])


def test_it_warns_if_the_teacher_has_nothing_to_label():
    with pytest.warns(UserWarning, match="teacher is not used"):
        Distiller(tagger(), tagger()).fit(*numbers(5))
