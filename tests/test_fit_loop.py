import _thread
import pickle
import threading

import pytest
from sklearn import callback
from sklearn.base import clone

from crsklearn import LeftToRightTagger
from crsklearn.learners import CRank
from tests.stored.recipes import RECIPES, fitted
from tests.toys import TAGGERS, entities, noisy_chain


@pytest.mark.parametrize("tagger", TAGGERS)
def test_the_seed_decides_the_model(tagger):
    X, y = entities(40)
    first, again, other = (tagger(random_state=seed).fit(X, y) for seed in (0, 0, 1))
    assert pickle.dumps(first) == pickle.dumps(again)
    assert first.history_ != other.history_


@pytest.mark.parametrize("tagger", TAGGERS)
def test_history_shows_progress(tagger):
    fitted = tagger(max_iter=6, random_state=0).fit(*noisy_chain(100))
    first, *_, last = fitted.history_
    assert [epoch["epoch"] for epoch in fitted.history_] == [1, 2, 3, 4, 5, 6]
    assert fitted.n_iter_ == 6
    assert last["loss"] < first["loss"]
    assert first["train_score"] < last["train_score"] <= 1


@pytest.mark.parametrize("tagger", TAGGERS)
def test_early_stopping_keeps_the_best_epoch(tagger):
    X, y = noisy_chain(100, noise=0.8)
    params = {"early_stopping": True, "validation_fraction": 0.3, "random_state": 0}
    fitted = tagger(max_iter=500, n_iter_no_change=4, **params).fit(X, y)
    best = max(fitted.history_, key=lambda epoch: epoch["validation_score"])["epoch"]
    assert fitted.n_iter_ == best + 4
    assert fitted.predict(X) == tagger(max_iter=best, **params).fit(X, y).predict(X)


def test_held_out_sequences_are_not_trained_on():
    X, y = [[[str(i)]] for i in range(200)], [[i % 2] for i in range(200)]
    tagger = LeftToRightTagger(early_stopping=True, validation_fraction=0.5, random_state=0)
    last = (
        tagger.set_params(learner__rare_dropout=0, learner__learning_rate=1).fit(X, y).history_[-1]
    )
    assert last["train_score"] > 0.9
    assert last["validation_score"] < 0.65


def test_only_verbose_prints(capsys):
    LeftToRightTagger().fit(*entities(5))
    assert capsys.readouterr() == ("", "")
    LeftToRightTagger(max_iter=10, verbose=1).fit(*entities(5))
    assert "10/10" in capsys.readouterr().err


def test_an_interrupted_fit_leaves_the_estimator_as_it_was():
    tagger = LeftToRightTagger(random_state=0).fit(*entities(20)).set_params(max_iter=10**9)
    before = pickle.dumps(tagger)
    data = noisy_chain(300)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        tagger.fit(*data)
    assert pickle.dumps(tagger) == before


def test_callbacks_see_each_epoch_and_can_stop():
    X, y = entities(30)
    scores = []

    class StopAtThree(callback.FitCallback):
        def setup(self, estimator, context): ...
        def teardown(self, estimator, context): ...
        def on_fit_task_begin(self, estimator, context): ...

        def on_fit_task_end(self, estimator, context, *, fitted_estimator):
            if context.task_name == "epoch":
                scores.append(fitted_estimator.score(X, y))
            return len(scores) == 3

    fitted = LeftToRightTagger(random_state=0).set_callbacks(StopAtThree()).fit(X, y)
    assert fitted.n_iter_ == 3
    plain = [LeftToRightTagger(max_iter=n, random_state=0).fit(X, y) for n in (1, 2, 3)]
    assert scores == [tagger.score(X, y) for tagger in plain]


@pytest.mark.parametrize("wrap", [list, iter])
@pytest.mark.parametrize(
    "name", [name for name in RECIPES if hasattr(RECIPES[name][0], "max_iter")]
)
def test_the_scoring_monitor_gets_each_epochs_score(name, wrap):
    model, X, y = fitted(name)
    monitor = callback.ScoringMonitor(scoring={"own": lambda each, X, y: each.score(X, y)})
    clone(model).set_callbacks(monitor).fit(wrap(X), y and wrap(y))
    scores = [row["own"] for row in monitor.get_logs().data if row["task_name"] == "epoch"]
    assert len(scores) == model.n_iter_
    assert scores[-1] == model.score(X, y)


@pytest.mark.parametrize(
    "setting",
    [
        {"context": -1},
        {"context": 101},
        {"context": 1.5},
        {"max_iter": 0},
        {"early_stopping": "auto"},
        {"validation_fraction": 1},
        {"n_iter_no_change": 0},
        {"learner": CRank},
        {"learner": "crank"},
    ],
)
def test_a_bad_parameter_is_named(setting):
    with pytest.raises((TypeError, ValueError), match=f"'{next(iter(setting))}' parameter"):
        LeftToRightTagger(**setting).fit(*entities(3))
