import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import product
from random import Random

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import ExtraTreeClassifier

from crsklearn import (
    LeftToRightTagger,
    OrderFreeTagger,
    ProgramEstimator,
    TreeTransformer,
    choose,
    reward,
)
from crsklearn.inspection import trace
from crsklearn.learners import Searn
from crsklearn.learners._searn_training import Mixture, SearnTraining
from crsklearn.taggers._base import at_temperature
from tests.toys import TAGGERS, entities, noisy_chain


class NearestMean(ClassifierMixin, BaseEstimator):
    """Takes no weights and no sparse input, and gives no scores."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = np.array([X[y == label].mean(axis=0) for label in self.classes_])
        return self

    def predict(self, X):
        return self.classes_[((X[:, None] - self.means_) ** 2).sum(axis=2).argmin(axis=1)]


class Recorder(LogisticRegression):
    def fit(self, X, y, sample_weight=None):
        self.seen_ = X.toarray() if sparse.issparse(X) else X, y, sample_weight
        return super().fit(X, y, sample_weight)


def tag(words, labels=None):
    tags = []
    for t, word in enumerate(words):
        oracle = None if labels is None else labels[t]
        tags.append((yield choose("ABC", features={"word": word}, oracle=oracle)))
        if labels is not None:
            yield reward(tags[-1] == labels[t])
    return tags


def tag_for_a_late_reward(words, labels=None):
    tags = []
    for word in words:
        tags.append((yield choose("ABC", features={"word": word})))
    if labels is not None:
        yield reward(sum(map(str.__eq__, tags, labels)))
    return tags


def fit(X, y, learner=None, tagger=LeftToRightTagger, sample_weight=None, **params):
    params = {"max_iter": 3, "random_state": 0} | params
    return tagger(learner=learner or Searn(), **params).fit(X, y, sample_weight)


def classifier_of(model):
    (scorer,) = model._fitted_model.policy.scorers.values()
    return scorer.classifier


@pytest.mark.parametrize("tagger", TAGGERS)
def test_taggers_learn_from_context(tagger):
    train, test = noisy_chain(150), noisy_chain(100, seed=1)
    with_context, without = (fit(*train, tagger=tagger, context=n).score(*test) for n in (1, 0))
    assert with_context > without + 0.03 > 0.7


@pytest.mark.parametrize("tagger", [LeftToRightTagger, OrderFreeTagger])
def test_taggers_learn_from_rollouts(tagger):
    model = fit(*noisy_chain(40, noise=0.2), Searn(supervision="rollout", horizon=3), tagger)
    assert model.score(*noisy_chain(40, noise=0.2, seed=1)) > 0.9


@pytest.mark.parametrize("supervision", ["oracle", "rollout"])
@pytest.mark.parametrize("collapsed", [False, True])
def test_trees(collapsed, supervision):
    page = "<html><h1>item {0}</h1><p>Free delivery</p><b>{0}1</b><i>shop {0}</i></html>".format
    pages = [page(i) for i in range(12)]
    records = [
        {"name": f"item {i}", "offer": {"price": f"{i}1", "seller": f"shop {i}"}} for i in range(12)
    ]
    learner = Searn(supervision=supervision)
    model = TreeTransformer(collapsed=collapsed, learner=learner, max_iter=2, random_state=0)
    model = pickle.loads(pickle.dumps(model.fit(pages[:10], records[:10])))
    assert model.predict(pages[10:]) == records[10:]


@pytest.mark.parametrize("program", [tag, tag_for_a_late_reward])
def test_programs(program):
    X = np.random.default_rng(0).choice(list("abc"), (30, 3)).tolist()
    y = [[word.upper() for word in words] for words in X]
    model = ProgramEstimator(program, learner=Searn(), max_iter=2, random_state=0).fit(X, y)
    assert model.predict([list("cabba")]) == [list("CABBA")]


def test_a_missing_oracle_is_named():
    model = ProgramEstimator(tag_for_a_late_reward, learner=Searn(supervision="oracle"))
    with pytest.raises(ValueError, match=r"Searn.*needs an oracle"):
        model.fit([["a"]], [["A"]])


def test_the_first_iteration_fits_the_gold_contexts():
    X, y = noisy_chain(30)
    before = np.concatenate([[3, *labels[:-1]] for labels in y])
    gold = np.column_stack([np.concatenate(X), np.ones(len(before)), np.eye(4)[before]])
    expected = LinearSVC(dual=False, tol=1e-10)
    found = classifier_of(fit(X, y, Searn(expected), context=1, max_iter=1))
    expected.fit(gold, np.concatenate(y))
    # Features are numbered as they come up, so the columns are in another order.
    np.testing.assert_allclose(np.sort(found.coef_), np.sort(expected.coef_), atol=1e-5)


def test_the_mixture_shares_decisions_geometrically():
    mixture, random = Mixture(beta=0.3), Random(0)
    mixture.members = ["first", "second", "third"]
    draws = [mixture.draw(random) for _ in range(20_000)]
    shares = [draws.count(each) / len(draws) for each in ["third", "second", "first", None]]
    np.testing.assert_allclose(shares, [0.3, 0.3 * 0.7, 0.3 * 0.7**2, 0.7**3], atol=0.01)


def test_the_oracle_hands_over_by_beta():
    """The classifier is always wrong on half of the tokens, and the oracle never is."""
    X, y = [[{"word": "same"}]] * 2000, [["a"], ["b"]] * 1000
    scores = [epoch["train_score"] for epoch in fit(X, y, Searn(beta=0.5)).history_]
    np.testing.assert_allclose(scores, [1, 0.75, 0.625], atol=0.03)


def test_rollouts_of_the_oracle_find_its_costs(monkeypatch):
    roll_out, pairs = SearnTraining._rollout_costs, []

    def compare(self, stepper, state, decision, column):
        costs = yield from roll_out(self, stepper, state, decision, column)
        pairs.append((costs, decision.costs))
        return costs

    monkeypatch.setattr(SearnTraining, "_rollout_costs", compare)
    X, y = noisy_chain(10)
    weights = [np.linspace(1, 2, len(labels)) for labels in y]
    fit(X, y, Searn(supervision="rollout"), sample_weight=weights, max_iter=1)
    assert len(pairs) == sum(map(len, y))
    np.testing.assert_allclose(*zip(*pairs, strict=True), atol=1e-6)


def test_weights_reach_the_classifier_and_unlabelled_tokens_do_not():
    X, y = [[{"word": word} for word in "abc"]], [["A", None, "C"]]
    model = fit(X, y, Searn(Recorder()), sample_weight=[[1, 5, 3]], max_iter=1)
    _, targets, weights = classifier_of(model).seen_
    assert targets.tolist() == [0, 1]
    np.testing.assert_allclose(weights, [0.5, 1.5])


@pytest.mark.parametrize("weight", [1, 9])
def test_weights_become_repeats_for_a_classifier_without_them(weight):
    X, y = [[{"word": "same"}]] * 30, [["a"]] * 20 + [["b"]] * 10
    weights = [1] * 20 + [weight] * 10
    model = fit(X, y, Searn(KNeighborsClassifier(25)), sample_weight=weights, max_iter=1)
    assert model.predict(X[:1]) == [["a" if weight == 1 else "b"]]


@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(var_smoothing=0.1),
        NearestMean(),
        SVC(decision_function_shape="ovo"),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.parametrize("n_labels", [2, 4])
def test_any_classifier_will_do(estimator, n_labels):
    model = fit(*noisy_chain(40, n_labels, noise=0.1), Searn(estimator), context=1, max_iter=2)
    assert model.score(*noisy_chain(20, n_labels, noise=0.1, seed=1)) > 0.7


@pytest.mark.parametrize("tagger", TAGGERS)
def test_forbidden_labels_are_never_chosen(tagger):
    model = fit(*entities(40), Searn(NearestMean()), tagger, max_iter=2)
    for labels in model.predict(entities(40, seed=1)[0]):
        for before, label in zip(["O", *labels], labels, strict=False):
            assert label[0] != "I" or before[2:] == label[2:]


def test_one_class_absent_classes_and_empty_input():
    X = [[{"word": "a"}], [{"word": "b"}], []]
    assert fit(X, [["A"], ["A"], []]).predict(X) == [["A"], ["A"], []]
    model = fit(X, [["A"], ["B"], []], sample_weight=[0, 1, 1])
    assert model.predict([*X, [{"word": "new"}]]) == [["B"], ["B"], [], ["B"]]


def test_a_seed_fixes_the_model_across_pickles_and_threads():
    (X, y), (unseen, _) = noisy_chain(30), noisy_chain(300, seed=1)
    model, again, other = (
        fit(X, y, Searn(ExtraTreeClassifier()), random_state=seed) for seed in (0, 0, 1)
    )
    expected, stored = model.predict(unseen), pickle.dumps(model)
    assert again.predict(unseen) == expected != other.predict(unseen)
    assert b"_lockstep" not in stored
    assert pickle.loads(stored).predict(unseen) == expected
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(model.predict, [unseen] * 3)) == [expected] * 3


def test_grid_search_and_early_stopping():
    model = LeftToRightTagger(learner=Searn(), max_iter=2, early_stopping=True, random_state=0)
    search = GridSearchCV(model, {"learner__estimator__C": [1e-6, 1]}, cv=2).fit(*noisy_chain(80))
    assert classifier_of(search.best_estimator_).C == 1
    assert model.learner.estimator is None


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("estimator", LinearRegression()),
        ("estimator", LinearSVC),
        ("beta", 0),
        ("beta", 1.5),
        ("supervision", "trajectory"),
        ("horizon", -1),
        ("max_candidates", 1),
    ],
)
def test_bad_parameters(name, value):
    with pytest.raises((TypeError, ValueError), match=f"'{name}' parameter of Searn"):
        fit(*noisy_chain(3), Searn(**{name: value}))


def test_the_mixture_takes_the_label_that_its_classifiers_find_most_probable():
    X, y = noisy_chain(40, noise=0.8)
    learner = Searn(LogisticRegression(), beta=0.4, predictor="mixture")
    tagger = LeftToRightTagger(1, learner=learner, max_iter=3, random_state=0).fit(X, y)
    model = tagger._fitted_model
    (mixed,) = model.policy.scorers.values()
    firsts, expected = [x[:1] for x in X], 0
    for age, member in enumerate(mixed.members):
        alone = replace(model.policy, scorers=dict.fromkeys(model.policy.scorers, member))
        tagger._fitted_model = replace(model, policy=alone)
        expected += 0.6**age * np.concatenate(at_temperature(tagger, 1.0).predict_proba(firsts))
    tagger._fitted_model = model
    assert len({member.classifier.coef_.tobytes() for member in mixed.members}) == 3
    found = np.concatenate(at_temperature(tagger, 1.0).predict_proba(firsts))
    np.testing.assert_allclose(found, expected / (1 + 0.6 + 0.36), atol=1e-5)
    assert pickle.loads(pickle.dumps(tagger)).predict(X) == tagger.predict(X)


@pytest.mark.parametrize("predictor", ["latest", "mixture"])
def test_a_beam_with_room_for_every_state_finds_the_most_probable_labelling(predictor):
    def probability(x, labels):
        """Each label's own, given those before it."""
        known = [[*labels[:t], *[None] * (len(x) - t)] for t in range(len(x))]
        tables = greedy.predict_proba([x] * len(x), known=known)
        return np.prod([tables[t][t, label] for t, label in enumerate(labels)])

    learner = Searn(LogisticRegression(), predictor=predictor)
    tagger = LeftToRightTagger(1, beam_size=3, learner=learner, max_iter=2, random_state=0)
    model = tagger.fit(*noisy_chain(60, noise=0.8))._fitted_model
    greedy = copy(tagger)
    greedy._fitted_model = replace(model, beam_size=1, temperature_=1.0, background=-1)
    X = [x for x in noisy_chain(40, noise=0.8, seed=1)[0] if len(x) in (2, 3)]
    best = [list(max(product(range(3), repeat=len(x)), key=partial(probability, x))) for x in X]
    assert tagger.predict(X) == best != greedy.predict(X)
    assert [table.argmax(axis=1).tolist() for table in tagger.predict_proba(X)] == best
    assert trace(tagger, X[0]).output == best[0]
