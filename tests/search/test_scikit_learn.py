import pickle

import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.utils import estimator_html_repr

from crsklearn.search import BestFirstSearch, DepthFirstSearch
from tests.search.toys import Spell, words

pytestmark = pytest.mark.parametrize("kind", [BestFirstSearch, DepthFirstSearch])
X, NEW, NODE = words(12, 0), words(5, 1), ("abc", "ac")


def test_a_grid_search_tunes_the_problem(kind):
    grid = {"problem__informative": [False, True], "learner__loss": ["hinge", "softmax"]}
    tuned = GridSearchCV(kind(Spell(), max_nodes=40, max_iter=3, random_state=0), grid, cv=2).fit(X)
    assert tuned.best_params_["problem__informative"]
    assert "Spell" in estimator_html_repr(tuned.best_estimator_)
    results = cross_val_predict(tuned.best_estimator_, X, cv=2)
    assert [result.best.path[0] for result in results] == X


def test_models_results_and_heuristics_pickle(kind):
    search = kind(Spell(), random_state=0).fit(X)
    stored = pickle.dumps((search, search.predict(NEW), search.get_heuristic()))
    twin, results, heuristic = pickle.loads(stored)
    assert twin.predict(NEW) == results == search.predict(NEW)
    assert heuristic(NODE) == search.get_heuristic()(NODE) != 0
    assert heuristic(NODE) == clone(search).fit(X).get_heuristic()(NODE)


def test_a_warm_start_goes_on_and_spares_an_earlier_heuristic(kind):
    search = kind(Spell(), max_iter=1, warm_start=True, random_state=0).fit(X[:1])
    heuristic = search.get_heuristic()
    before = heuristic(NODE)
    assert search.fit(X).n_iter_ == 2
    assert heuristic(NODE) == before < search.get_heuristic()(NODE)


def test_early_stopping_and_compact(kind):
    search = kind(Spell(), max_iter=50, early_stopping=True, random_state=0).fit(X)
    assert search.n_iter_ < 50
    results, size = search.predict(NEW), len(pickle.dumps(search))
    assert search.compact().predict(NEW) == results
    assert len(pickle.dumps(search)) < size


def test_an_instance_of_no_weight_teaches_nothing(kind):
    search = kind(Spell(), max_iter=1).fit([("a", "a"), ("cb", "")], sample_weight=[1, 0])
    assert search.get_heuristic()(NODE) == 0
    assert search.score([("a", "a"), ("z", "")], sample_weight=[3, 1]) == 0.75
    assert search.predict([]) == []
