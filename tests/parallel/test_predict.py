"""`n_jobs` in `predict`, and calls from the user's own threads."""

import gc
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import clone

from crsklearn import DependencyParser, LeftToRightTagger, ProgramEstimator, choose
from crsklearn._estimator.training import EngineModel
from crsklearn._parallel import prediction
from crsklearn.features import TokenFeatures
from crsklearn.taggers import _model
from tests.parallel.cases import for_every_estimator, sentences
from tests.toys import noisy_chain


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(prediction, "LEAST_TOKENS", 10)
    monkeypatch.setattr(_model, "_FEW_TOKENS", 5)


@for_every_estimator
def test_jobs_share_the_work_and_change_nothing(estimator, data, monkeypatch):
    model = clone(estimator).set_params(max_iter=1, random_state=0).fit(*data(0))
    X, _ = data(1)
    expected, score = model.predict(X), model.score(*data(1))
    players, play = [], EngineModel.play
    monkeypatch.setattr(
        EngineModel,
        "play",
        lambda *args: players.append(threading.current_thread()) or play(*args),
    )
    with parallel_config(backend="threading"):  # the tests on a cluster use processes
        found = model.set_params(n_jobs=3).predict(iter(X))
        assert found == expected
        assert type(found) is type(expected)
        assert model.score(*data(1)) == score
        assert len(players) > 2
        assert threading.main_thread() not in players
        assert model.predict([]) == []
        assert model.predict(X[:1]) == expected[:1]


def with_blocks(seed):
    """Dense blocks that come in any order, or not at all."""
    X, y = noisy_chain(60, seed=seed)
    keys = [["a", "b"], ["b", "a"], ["b"]]
    return [[dict.fromkeys(keys[i % 3], row) for row in x] for i, x in enumerate(X)], y


def as_batch(seed):
    X, y = sentences(seed)
    return TokenFeatures().fit_transform([[token["word"] for token in x] for x in X]), y


def as_series(seed):
    X, y = sentences(seed)
    return pd.Series(X, index=range(len(X), 0, -1)), y


@pytest.mark.parametrize("data", [with_blocks, as_batch, as_series, partial(noisy_chain, 60, 3, 1)])
@pytest.mark.parametrize("beam_size", [1, 3])
def test_probabilities_and_constraints_are_the_same_to_the_bit(data, beam_size):
    tagger = LeftToRightTagger(beam_size=beam_size, max_iter=1, random_state=0).fit(*data(0))
    X, y = data(1)
    known = [[labels[0]] + [None] * (len(labels) - 1) for labels in y]
    expected = np.concatenate(tagger.predict_proba(X, known=known))
    found = tagger.set_params(n_jobs=2).predict_proba(X, known=iter(known))
    np.testing.assert_array_equal(np.concatenate(found), expected)
    assert [labels[0] for labels in tagger.predict(X, known=known)] == [labels[0] for labels in y]


@pytest.mark.parametrize("wrap", [list, iter])
def test_errors_name_the_place_in_the_whole_input(wrap):
    X, y = sentences(0)
    tagger = LeftToRightTagger(max_iter=1, n_jobs=-1).fit(X, y).set_params(n_jobs=2)
    with pytest.raises(ValueError, match="X has 60 sequences, but known has 61"):
        tagger.predict(X, known=[*y, []])
    with pytest.raises(TypeError, match="X must be a list of sequences"):
        tagger.predict("some text")
    X[50] = [{"word": np.nan}]
    with pytest.raises(ValueError, match=r"[Ss]equence 50, token 0"):
        tagger.predict([wrap(x) for x in X])


def test_a_part_may_lack_a_column_that_the_whole_has():
    X, y = [[("Dogs", "NOUN"), ("bark", "VERB")]] * 20, [[(2, "nsubj"), (0, "root")]] * 20
    parser = DependencyParser(max_iter=1, random_state=0).fit(X, y)
    X = X + [[("Dogs", "_"), ("bark", "_")]] * 20
    with pytest.warns(UserWarning, match="Some sentences lack upos"):
        assert parser.predict(X) == parser.set_params(n_jobs=2).predict(X)


SENTINELS = [object(), object()]


def second(x):
    choice = yield choose(SENTINELS, features={"x": x}, oracle=SENTINELS[1])
    return SENTINELS.index(choice)


def test_choices_that_other_processes_would_not_know_stay_in_this_one():
    assert ProgramEstimator(second, n_jobs=2).fit([1, 2]).predict([1, 2]) == [1, 1]


def first(x):
    yield choose([0, 1], features={"x": x}, oracle=0)


def test_a_program_names_the_example_in_the_whole_input():
    model = ProgramEstimator(first, n_jobs=2).fit([1, 2])
    with parallel_config(backend="threading"), pytest.raises(ValueError, match="example 7"):
        model.predict([1.0] * 7 + [np.nan])


def test_calls_from_four_threads_agree_and_leak_nothing():
    X, y = sentences(0)
    tagger = LeftToRightTagger(max_iter=1, random_state=0).fit(X, y)
    expected = tagger.predict(X)

    def agrees(_):
        return [tagger.predict([x])[0] for x in X * 4] == expected * 4

    def memory_after_calls():
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(agrees, range(4)))
        gc.collect()
        return tracemalloc.get_traced_memory()[0], sys.getrefcount(
            tagger._fitted_model.policy.heads[0]
        )

    tracemalloc.start()
    try:
        (n_bytes, n_references), after = memory_after_calls(), memory_after_calls()
    finally:
        tracemalloc.stop()
    assert after[0] - n_bytes < 8 * 16 * len(X)  # less than a pointer for each call
    assert after[1] == n_references


@pytest.mark.parametrize(
    "odd",
    [
        np.ones((2, 3), bool),
        np.asfortranarray(np.arange(6.0).reshape(2, 3)),
        np.full((2, 3), 3e38, np.float32),
        np.empty((0, 7)),
        np.full((2, 3), 1e300),
        np.full((2, 3), np.nan),
        np.ones((2, 4)),
        np.ones(3),
        np.ones((2, 3), complex),
        np.full((2, 3), "1"),
        np.ones((2, 3), object),
    ],
)
def test_arrays_read_in_one_step_mean_what_they_do_one_by_one(odd):
    encoder = LeftToRightTagger(max_iter=1).fit(*noisy_chain(3))._fitted_model.encoder

    def read(X):
        try:
            return [np.asarray(array).tolist() for array in encoder.encode(X, grow=False)]
        except (TypeError, ValueError) as error:
            return repr(error)

    for X in [odd, odd], [np.ones((1, 3)), odd]:
        assert read(X) == read(iter(X))
