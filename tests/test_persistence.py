import importlib
import io
import pickle
import tempfile
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy

import joblib
import numpy as np
import pytest
import skops.io
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.pipeline import Pipeline

from crsklearn import GraphLabeler, LeftToRightTagger, ProgramEstimator, TreeTransformer
from crsklearn._estimator.stored import checksum, same_state
from crsklearn.datasets import make_shop_pages
from tests.fresh import run_fresh
from tests.stored.damage import damage, forge, restore
from tests.stored.outputs import can_compact, outputs, train_further
from tests.stored.recipes import RECIPES, fitted, tag
from tests.toys import communities, entities

each_recipe = pytest.mark.parametrize("name", RECIPES)


def public_classes(*modules):
    found = (importlib.import_module(f"crsklearn{module}") for module in modules)
    members = (getattr(module, name) for module in found for name in module.__all__)
    return {member for member in members if isinstance(member, type)}


def test_pickles_load_in_another_process():
    pairs = [fitted(name)[:2] for name in RECIPES]
    code = (
        "import pickle; from tests.stored.outputs import outputs;"
        "result = [outputs(*pair) for pair in pickle.loads(stored)]"
    )
    assert run_fresh(code, stored=pickle.dumps(pairs)) == [outputs(*pair) for pair in pairs]


@each_recipe
def test_a_pickle_names_no_private_class(name):
    named = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module, name):
            found = super().find_class(module, name)
            if module.partition(".")[0] not in ("numpy", "tests"):
                named.add(found)
            return found

    Noting(io.BytesIO(pickle.dumps(fitted(name)[0]))).load()
    assert named - {Pipeline} <= public_classes(
        "", ".baselines", ".features", ".search", ".learners"
    )


@each_recipe
def test_skops_needs_to_trust_only_what_the_user_named(name, monkeypatch):
    model, X, _ = fitted(name)
    monkeypatch.setattr(tempfile, "tempdir", "no such folder")
    data = skops.io.dumps(model)
    named = [model, *model.get_params().values()]
    kinds = [each if each is tag else type(each) for each in named]
    trusted = [f"{kind.__module__}.{kind.__name__}" for kind in kinds]
    assert outputs(skops.io.loads(data, trusted=trusted), X) == outputs(model, X)


@each_recipe
def test_a_memory_mapped_model_serves_several_threads_and_goes_on_learning(name, tmp_path):
    model, X, y = fitted(name)
    joblib.dump(model, tmp_path / "model")
    loaded = joblib.load(tmp_path / "model", mmap_mode="r")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(outputs, [loaded] * 4, [X] * 4)) == [outputs(model, X)] * 4
    if can_compact(model):
        twin = deepcopy(model)
        for each in loaded, twin:
            train_further(each, X, y)
        assert outputs(loaded.compact(), X) == outputs(twin.compact(), X)


@pytest.mark.parametrize("name", ["left_to_right", "xml", "parser", "program"])
def test_arrays_that_arrive_at_odd_addresses_are_moved(name):
    model, X, _ = fitted(name)
    buffers = []
    data = pickle.dumps(model, protocol=5, buffer_callback=buffers.append)
    loaded = pickle.loads(data, buffers=[memoryview(b"x" + bytes(b))[1:] for b in buffers])
    for state in (weights.to_state() for weights in loaded._fitted_model.policy.heads):
        assert all(a.flags.aligned for a in [state["cells"], *state["keys"].values()])
    assert outputs(loaded, X) == outputs(model, X)


def test_a_newer_format_is_refused_by_name():
    state = fitted("multi_pass")[0].__getstate__()
    with pytest.raises(ValueError, match=r"stored in format 999.*Upgrade"):
        restore(LeftToRightTagger, state | {"_format_version": 999})


@pytest.mark.parametrize("lost", ["_format_version", "_checksums", "_policy", "context"])
def test_a_lost_entry_is_refused(lost):
    state = fitted("left_to_right")[0].__getstate__()
    del state[lost]
    with pytest.raises(ValueError, match="This stored LeftToRightTagger is damaged"):
        restore(LeftToRightTagger, state)


def test_a_flipped_bit_in_a_file_is_refused():
    model = fitted("left_to_right")[0]
    data = bytearray(pickle.dumps(model))
    data[data.index(model._fitted_model.policy.heads[0].to_state()["cells"].tobytes())] ^= 1
    with pytest.raises(ValueError, match="damaged in _policy"):
        pickle.loads(data)


def test_checksums_tell_apart_what_compares_equal_or_has_the_same_bytes():
    zeros = np.zeros(4, np.int32)
    values = [0, 0.0, False, "0", b"0", None, [0], (0,), [[], 0], [[0]], {0: 0}, [(0, 0)], object()]
    values += [zeros, zeros.reshape(2, 2), zeros.view(np.float32), zeros.astype(object)]
    assert len(set(map(checksum, values))) == len(values)


class Forgetful(LeftToRightTagger):
    def __getstate__(self):
        return {name: value for name, value in super().__getstate__().items() if name != "_cache"}


def test_a_subclass_may_leave_its_own_attributes_out():
    X, y = entities(5)
    model = Forgetful().fit(X, y)
    model._cache = {"a": 1}
    assert deepcopy(model).predict(X) == model.predict(X)


@each_recipe
@settings(max_examples=25)
@given(st.data())
def test_any_damage_is_refused_on_loading(name, data):
    model = fitted(name)[0]
    state = model.__getstate__()
    damaged = damage(data, state)
    assume(not same_state(damaged, state))
    with pytest.raises(ValueError, match=f"This stored {type(model).__name__} is damaged"):
        restore(type(model), damaged)


@each_recipe
@settings(max_examples=settings().max_examples // 2)
@given(st.data())
def test_damage_behind_forged_checksums_never_crashes(name, data):
    model, X, y = fitted(name)
    state = forge(damage(data, model.__getstate__()))
    uses = [lambda model: outputs(model, X[:3])]
    if can_compact(model):
        uses.append(lambda model: outputs(model.compact(), X[:3]))
    if can_compact(model) or hasattr(model, "partial_fit"):
        uses.append(lambda model: train_further(model, X, y))
    errors = ArithmeticError, AttributeError, LookupError, TypeError, ValueError
    for use in uses:
        with suppress(*errors), warnings.catch_warnings(action="ignore"):
            use(restore(type(model), state))


def rare_words(tokens, sequence):
    return [token | {"id": f"{sequence} {t}"} for t, token in enumerate(tokens)]


def test_compact_drops_the_names_of_idle_features_in_trees():
    X, y = make_shop_pages(14, n_layouts=2)
    model = TreeTransformer(random_state=0).fit(X[:10], y[:10])
    before, expected = model._fitted_model.method.encoder, model.predict(X)
    for _ in range(2):
        assert model.compact().predict(X) == expected
        after = model._fitted_model.method.encoder
        assert len(after.table.features) < len(before.table.features)
        assert len(after.table.values) < len(before.table.values)


def test_compact_drops_the_names_of_idle_features_in_graphs():
    X, y = communities(4, noise=0.1)
    nodes = [[{"top": str(row.argmax())} for row in rows] for rows, _ in X]
    X = [(rare_words(nodes[i], i), edges) for i, (_, edges) in enumerate(X)]
    model = GraphLabeler(random_state=0).fit(X, y)
    before, expected = model._fitted_model.encoder.n_features, model.predict(X)
    assert model.compact().predict(X) == expected
    assert model._fitted_model.encoder.n_features < before


def test_compact_drops_the_names_of_idle_features_in_programs():
    X, y = entities(100)
    X = [rare_words(tokens, i) for i, tokens in enumerate(X)]
    model = ProgramEstimator(tag, random_state=0).fit(X, y)
    before, expected = len(model._fitted_model.symbols.vocabulary), model.score(X, y)
    assert model.compact().score(X, y) == pytest.approx(expected, rel=0.01)
    assert len(model._fitted_model.symbols.vocabulary) < before
