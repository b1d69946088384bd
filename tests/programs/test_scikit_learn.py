import pickle
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import CRank, Sarsa
from tests.fresh import run_fresh
from tests.programs.toys import TAGS, WORDS, tag, two_sites


@pytest.fixture(scope="module")
def model():
    return ProgramEstimator(tag, random_state=0).fit(WORDS, TAGS)


def test_a_pickle_predicts_in_another_process(model):
    code, stored = "import pickle; result = pickle.loads(stored).predict(X)", pickle.dumps(model)
    assert str(run_fresh(code, stored=stored, X=WORDS)) == str(TAGS)
    assert b"SymbolTable" not in stored


def test_a_dict_of_learners_clones_and_pickles():
    model = ProgramEstimator(two_sites, learner={"other": Sarsa(), "same": CRank()}, random_state=0)
    twin = clone(model).fit([0, 1] * 20, [0, 1] * 20)
    assert twin.get_params()["learner"]["same"] is not model.learner["same"]
    assert pickle.loads(pickle.dumps(twin)).predict([0, 1]) == [(0, 1), (1, 0)]


def test_a_dict_of_learners_is_searched_by_site():
    model = ProgramEstimator(two_sites, learner={"same": None, "other": Sarsa()}, random_state=0)
    grid = {"learner__same__loss": ["softmax"], "learner__other": [CRank(horizon=3)]}
    best = GridSearchCV(model, grid, cv=2).fit([0, 1] * 20, [0, 1] * 20).best_estimator_
    assert (best.learner["same"].loss, best.learner["other"].horizon) == ("softmax", 3)
    assert best.predict([0, 1]) == [(0, 1), (1, 0)]


@pytest.mark.parametrize("site", [None, "a", "a__b"])
def test_a_site_key_changes_that_site_alone(site):
    learners = dict.fromkeys([None, "a", "a__b"], CRank())
    model = ProgramEstimator(tag, learner=learners).set_params(**{f"learner__{site}__l2": 0.5})
    params = model.get_params()
    assert [key for key, value in params.items() if value == 0.5] == [f"learner__{site}__l2"]
    assert all(learner.l2 == 0 for learner in learners.values())
    assert model.set_params(**params).learner[site].l2 == 0.5


def test_site_keys_apply_to_the_learners_that_are_set_with_them():
    params = {"learner__a__epsilon": 0.5, "learner__a": Sarsa(), "learner": {"a": None}}
    learner = ProgramEstimator(tag).set_params(**params).learner["a"]
    assert (type(learner), learner.epsilon) == (Sarsa, 0.5)


@pytest.mark.parametrize(("key", "message"), [("loss", r"sites are \['a'\]"), ("a__x", "'x'")])
def test_a_bad_site_key_changes_nothing(key, message):
    model = ProgramEstimator(tag, learner={"a": None})
    with pytest.raises(ValueError, match=message):
        model.set_params(**{"learner__a__l2": 0.5, f"learner__{key}": 1})
    assert model.learner == {"a": None}


def test_grid_search_and_cross_validation(model):
    search = GridSearchCV(model, {"learner__loss": ["hinge", "softmax"]}, cv=3).fit(WORDS, TAGS)
    assert search.best_score_ == 4
    assert list(cross_val_predict(model, WORDS, TAGS, cv=3)) == TAGS


def test_early_stopping_watches_the_reward(model):
    stopped = clone(model).set_params(early_stopping=True, max_iter=50).fit(WORDS, TAGS)
    assert stopped.n_iter_ < 50
    assert stopped.history_[-1]["validation_score"] == 4


def test_predict_learns_nothing_from_what_is_new():
    def program(x):
        return (yield choose(x, features=x, site=x[0], cost=range(len(x), 0, -1)))

    model = ProgramEstimator(program, random_state=0).fit([["a", "b"]] * 3)
    before = pickle.dumps(model._fitted_model.symbols)
    assert model.predict([["a", "new", "b"], ["other", "b"]]) == ["b", "other"]
    assert pickle.dumps(model._fitted_model.symbols) == before


def test_threads_may_share_a_model(model):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.predict, [WORDS * 10] * 8)) == [TAGS * 10] * 8


@pytest.mark.parametrize("beam_size", [1, 2])
def test_score_counts_rewards_that_no_choice_precedes(beam_size):
    def program(n_choices):
        yield reward(10)
        for _ in range(n_choices):
            yield choose("ab", oracle="a")
            yield reward(1)

    model = ProgramEstimator(program, beam_size=beam_size).fit([0, 2])
    assert model.score([0, 2]) == 11
    assert model.score([0, 2], sample_weight=[1, 3]) == 11.5


def test_pandas_is_read_by_row():
    def program(row, y=None):
        return (yield choose("ab", features=row, oracle=y))

    X, y = pd.DataFrame({"word": ["x", "y"] * 5}), pd.Series(["b", "a"] * 5, index=range(10, 0, -1))
    assert ProgramEstimator(program, random_state=0).fit(X, y).predict(X) == y.tolist()
