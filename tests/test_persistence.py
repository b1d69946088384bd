import copy
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crsklearn import LeftToRightTagger
from tests.toys import TAGGERS, entities


def restore(state, estimator=LeftToRightTagger):
    restored = estimator.__new__(estimator)
    restored.__setstate__(state)
    return restored


def test_pickles_load_in_another_process(tmp_path):
    X, y = entities(40)
    taggers = [tagger(random_state=0).fit(X, y) for tagger in TAGGERS]
    (tmp_path / "models").write_bytes(pickle.dumps((taggers, X)))
    code = (
        "import json, pickle; taggers, X = pickle.load(open('models', 'rb'));"
        "print(json.dumps([tagger.predict(X) for tagger in taggers]))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert json.loads(output) == [tagger.predict(X) for tagger in taggers]


@pytest.mark.parametrize("tagger", TAGGERS)
def test_a_memory_mapped_model_serves_several_threads(tagger, tmp_path):
    X, y = entities(200)
    fitted = tagger(random_state=0).fit(X, y)
    joblib.dump(fitted, tmp_path / "model")
    loaded = joblib.load(tmp_path / "model", mmap_mode="r")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(loaded.predict, [X] * 12)) == [fitted.predict(X)] * 12


def test_a_newer_format_is_refused_by_name():
    state = LeftToRightTagger().fit(*entities(5)).__getstate__()
    with pytest.raises(ValueError, match=r"stored in format 999.*Upgrade"):
        restore(state | {"_format_version": 999})


def places(state, path=()):
    """List the path to every part of a state."""
    parts = state.items() if isinstance(state, dict) else enumerate(state)
    for key, part in parts:
        yield (*path, key)
        if isinstance(part, dict | list):
            yield from places(part, (*path, key))


WIDE_X = [[[str(i)], [str(i + 1)]] for i in range(40)]
WIDE_Y = [[f"B-{i}", f"I-{i}"] for i in range(40)]
STATES = [tagger(random_state=0).fit(WIDE_X, WIDE_Y).__getstate__() for tagger in TAGGERS]
DAMAGE = [
    lambda part: None,
    lambda part: part[:-1],
    lambda part: part[:0],
    lambda part: part[:1, :1],
    lambda part: part[:, :-1],
    lambda part: part + 1,
    lambda part: part * 1000,
    lambda part: ~part,
    lambda part: np.concatenate([part, part]),
    lambda part: part.astype(np.float64),
]


@pytest.mark.parametrize("which", range(len(TAGGERS)))
@given(st.data())
def test_a_damaged_model_gives_an_error_or_labels_but_never_a_crash(which, data):
    state = copy.deepcopy(STATES[which])
    paths = [p for p in places(state) if p[0].startswith("_") and p[:1] != ("_labels",)]
    *parents, key = data.draw(st.sampled_from([*paths, ("_labels",)]))
    owner = state
    for parent in parents:
        owner = owner[parent]
    for damage in DAMAGE:
        original = owner[key]
        try:
            owner[key] = damage(original)
            predicted = restore(state, TAGGERS[which]).predict(WIDE_X)
        except (AttributeError, IndexError, KeyError, OverflowError, TypeError, ValueError):
            continue
        finally:
            owner[key] = original
        assert list(map(len, predicted)) == [2] * 40
