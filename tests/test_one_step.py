"""A fitted model changes in one step: beside other threads, and when a change fails."""

import inspect
import pickle
import sys
import threading
from copy import copy, deepcopy
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import crsklearn
from crsklearn.inspection import trace
from tests.stored.outputs import can_compact, train_further
from tests.stored.recipes import COMPOSITES, RECIPES, fitted

PACKAGE = str(Path(crsklearn.__file__).parent)
NAMES = [*RECIPES, "sites"]


def refit(model, X, y):
    """Other examples give other features, labels and weights, in another order."""
    size = max(len(X) // 2, 1)
    model.fit(X[::-1][:size], y and y[::-1][:size])


def go_on(model, X, y):
    train_further(model, X, y)


def compact(model, X, y):
    model.compact()


def can(name, change):
    model = (RECIPES | COMPOSITES)[name][0]
    is_streamed = hasattr(model, "transform") and hasattr(model, "partial_fit")
    return change is refit or can_compact(model) or (change is go_on and is_streamed)


each_change = pytest.mark.parametrize(
    ("name", "change"),
    [(name, change) for name in NAMES for change in (refit, go_on, compact) if can(name, change)],
)


def uses(model, X):
    """The calls that read a model, each giving plain data."""
    if not hasattr(model, "predict"):
        return [lambda: list(model.transform(X))]
    calls = [lambda: list(model.predict(X))]
    if hasattr(model, "predict_proba"):
        calls.append(lambda: np.concatenate(model.predict_proba(X)).tolist())
    if hasattr(model, "predict_nbest") and can_compact(model):
        calls.append(lambda: list(model.predict_nbest(X, 2)))
    if hasattr(model, "tagger_"):
        calls.append(lambda: list(model.extract(X)))
    elif can_compact(model):
        calls.append(lambda: str(trace(model, X[0])))
    return calls


@cache
def before_and_after(name, change):
    model, X, y = fitted(name)
    changed = copy(model)
    change(changed, X, y)
    return model, changed


class AtCall:
    """Does something at the `n`th call of a Python function in the package, as a thread might."""

    def __init__(self, n, action):
        self.n_left, self.action = n, action

    def __enter__(self):
        self.earlier = sys.gettrace()
        sys.settrace(self.see)
        return self

    def __exit__(self, *_):
        sys.settrace(self.earlier)

    def see(self, frame, *_):
        # A generator is also entered when it is thrown away, where no error can be raised.
        code = frame.f_code
        if code.co_filename.startswith(PACKAGE) and not code.co_flags & inspect.CO_GENERATOR:
            self.n_left -= 1
            if self.n_left == 0:
                self.action()
                if self.n_left == 0:  # it has not asked for another turn, and tracing is slow
                    sys.settrace(self.earlier)


def spread(total, size=25):
    """Every one of the first and last calls, and some in between."""
    between = np.linspace(1, total, size, dtype=int).tolist()
    return sorted({*range(1, min(size, total)), *between, *range(max(total - size, 1), total + 1)})


def count_calls(call):
    with AtCall(0, None) as counter:
        call()
    return -counter.n_left


@each_change
def test_a_change_at_any_moment_of_a_call_gives_the_answer_of_one_model(name, change):
    X = fitted(name)[1][:2]
    old, new = before_and_after(name, change)
    model = copy(old)
    for use, *both in zip(uses(model, X), uses(old, X), uses(new, X), strict=True):
        expected = [each() for each in both]
        vars(model).update(vars(old))
        for n in spread(count_calls(use), 12):
            vars(model).update(vars(old))
            with AtCall(n, lambda: vars(model).update(vars(new))):
                assert use() in expected


@each_change
def test_a_call_at_any_moment_of_a_change_gives_the_answer_of_one_model(name, change):
    _, X, y = fitted(name)
    old, new = before_and_after(name, change)
    model, found = deepcopy(old), []
    calls, use = count(1), uses(model, X[:2])[0]
    moments = set(spread(count_calls(lambda: change(copy(old), X, y))))

    def look():
        watcher.n_left = 1
        if next(calls) in moments:
            found.append(use())

    with AtCall(1, look) as watcher:
        change(model, X, y)
    expected = [uses(each, X[:2])[0]() for each in (old, new)]
    assert found[0] == expected[0]
    assert all(answer in expected for answer in found)
    assert use() == expected[1]


@each_change
def test_running_out_of_memory_at_any_moment_leaves_one_whole_model(name, change):
    _, X, y = fitted(name)
    old, new = before_and_after(name, change)
    state = pickle.dumps(old)

    def fail():
        raise MemoryError

    n_failures = 0
    for n in spread(count_calls(lambda: change(copy(old), X, y)), 8):
        model = copy(old)
        try:
            with AtCall(n, fail):
                change(model, X, y)
        except MemoryError:
            n_failures += 1
        # Only a check for a warning may come after the change.
        is_old = model._fitted_model is old._fitted_model
        assert is_old or uses(model, X[:2])[0]() == uses(new, X[:2])[0]()
    assert n_failures > 3
    assert pickle.dumps(old) == state


@pytest.mark.parametrize("name", NAMES)
def test_threads_predict_while_another_fits_learns_and_compacts(name):
    first, X, y = fitted(name)

    def take_turns(model):
        for change in (go_on, compact, refit):
            if can(name, change):
                yield change(model, X, y)
                vars(model).update(first.get_params(deep=False))

    model, expected = copy(first), [uses(first, X[:3])[0]()]
    expected += [uses(model, X[:3])[0]() for _ in take_turns(model)]
    model, found, is_done = copy(first), [], threading.Event()

    def predict():
        while not is_done.is_set():
            try:
                found.append(uses(model, X[:3])[0]())
            except Exception as error:
                found.append(error)

    threads, interval = (
        [threading.Thread(target=predict) for _ in range(2)],
        sys.getswitchinterval(),
    )
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        for _ in range(3):
            vars(model).update(vars(first))
            list(take_turns(model))
    finally:
        is_done.set()
        for thread in threads:
            thread.join()
        sys.setswitchinterval(interval)
    assert [answer for answer in found if answer not in expected] == []


@pytest.mark.parametrize("name", RECIPES)
def test_fitted_attributes_exist_only_after_fit_and_are_documented(name):
    model = fitted(name)[0]
    names = [each for each in dir(type(model)) if each.endswith("_") and each[0] != "_"]
    assert names
    for each in names:
        assert f"\n{each} : " in type(model).__doc__.replace("\n    ", "\n")
        assert getattr(model, each) is not None
        with pytest.raises(NotFittedError):
            getattr(clone(model), each)


@pytest.mark.parametrize("name", RECIPES)
def test_a_fitted_attribute_cannot_be_replaced(name):
    """Or else it would no longer say what the model does."""
    model = fitted(name)[0]
    for each in (each for each in dir(type(model)) if each.endswith("_") and each[0] != "_"):
        with pytest.raises(AttributeError):
            setattr(model, each, "other")
