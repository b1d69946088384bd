"""The mechanism that carries stored objects to a later format."""

import lzma
import pickle
import subprocess
import sys
from math import inf
from pathlib import Path

import pytest
from sklearn.base import clone

from crsklearn import LeftToRightTagger
from crsklearn._compat import migrations
from crsklearn._compat.migrations import FORMAT_VERSION
from crsklearn._compat.steps import added, converted, renamed
from crsklearn._estimator import stored
from crsklearn.learners import CRank, Sarsa
from tests.public import CLASSES
from tests.stored.damage import forge, restore
from tests.stored.recipes import fitted


@pytest.fixture
def next_format(monkeypatch):
    def begin(steps):
        monkeypatch.setitem(migrations.MIGRATIONS, FORMAT_VERSION + 1, steps)
        for module in migrations, stored:
            monkeypatch.setattr(module, "FORMAT_VERSION", FORMAT_VERSION + 1)

    return begin


class LaterLearner(Sarsa):
    def __init__(self, *, discount="auto", n_samples=8):
        super().__init__(discount=discount)
        self.n_samples = n_samples


def test_a_new_parameter_gets_the_value_that_keeps_the_old_behaviour(next_format):
    today, first = Sarsa(discount=0.5).__getstate__(), vars(Sarsa(discount=0.5))
    other = pickle.dumps(CRank())
    next_format({"ValueLearner": [added(n_samples=1)]})
    for state in today, first:
        assert clone(restore(LaterLearner, state)).get_params() == {"discount": 0.5, "n_samples": 1}
    assert pickle.loads(pickle.dumps(LaterLearner())).n_samples == 8
    assert not hasattr(pickle.loads(other), "n_samples")


def test_attributes_are_renamed_and_converted_in_order(next_format):
    model, X, _ = fitted("left_to_right")
    state = model.__getstate__()
    state["_width"] = str(state.pop("_beam_size"))
    del state["_checksums"]["_beam_size"]
    unfitted = pickle.dumps(clone(model))
    next_format({"BaseTagger": [renamed(_width="_beam_size"), converted("_beam_size", int)]})
    assert restore(LeftToRightTagger, state).predict(X) == model.predict(X)
    assert pickle.loads(unfitted).get_params() == model.get_params()


def test_a_parser_of_format_1_bounds_neither_lag_nor_reach():
    path = Path(__file__).parent / "stored" / "format-1" / "parser.pickle.xz"
    for parser, _ in pickle.loads(lzma.decompress(path.read_bytes()))["models"]:
        model = parser._fitted_model
        assert (model.policy.max_lag, model.relations.reach) == (inf, 2**31 - 1)


@pytest.mark.parametrize(("part", "name"), [("_policy", "max_lag"), ("_relations", "reach")])
def test_a_later_format_gets_no_default_for_a_lost_bound(part, name):
    parser = fitted("parser")[0]
    state = parser.__getstate__()
    del state[part][name]
    with pytest.raises(ValueError, match=f"damaged in {part}"):
        restore(type(parser), forge(state))


def test_every_format_has_steps_and_those_name_classes_that_exist():
    assert list(migrations.MIGRATIONS) == list(range(2, FORMAT_VERSION + 1))
    names = {base.__name__ for kind in CLASSES for base in kind.__mro__}
    assert {name for steps in migrations.MIGRATIONS.values() for name in steps} <= names


def test_a_moved_class_is_found_by_a_process_that_has_imported_nothing():
    code = "import pickle; print(pickle.loads(b'ccrsklearn._ragged\\nPredictions\\n.').__module__)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parent)
    assert output.split() == [b"crsklearn._input.ragged"]


def test_checksums_do_not_depend_on_the_name_of_a_module(monkeypatch):
    model = fitted("left_to_right")[0]
    expected = model.__getstate__()["_checksums"]
    monkeypatch.setattr(LeftToRightTagger, "__module__", "elsewhere")
    assert model.__getstate__()["_checksums"] == expected
    assert {"context", "classes_", "_policy", "_labels"} <= expected.keys()
