"""The stored form of feature names."""

import os
import sys

import joblib
import numpy as np
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from crsklearn.features import PerToken, TokenFeatures
from crsklearn.features._vocabulary import Vocabulary
from tests.fresh import run_fresh

NAMES = ["n" * length + end for length in range(40) for end in ("", "é")]


def vocabulary_of(names):
    vocabulary = Vocabulary()
    vocabulary.ids(names, grow=True)
    return vocabulary


@given(st.lists(st.text(st.characters(max_codepoint=127), max_size=40) | st.text()))
def test_numbers_names_as_a_dict_does(names):
    expected = list(dict.fromkeys(names))
    loaded = Vocabulary.from_state(vocabulary_of(names).to_state())
    assert list(loaded) == expected
    assert loaded.ids(names, grow=False).tolist() == [expected.index(name) for name in names]


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans(), st.lists(st.sampled_from(NAMES)))))
def test_forks_grow_like_separate_copies(steps):
    family = [(Vocabulary(), [])]
    for number, forks, names in steps:
        vocabulary, expected = family[number % len(family)]
        if forks:
            vocabulary, expected = vocabulary.fork(), expected[:]
            family.append((vocabulary, expected))
        vocabulary.ids(names, grow=True)
        expected += [name for name in dict.fromkeys(names) if name not in expected]
    for vocabulary, expected in family:
        ids = [expected.index(name) if name in expected else -1 for name in NAMES]
        assert vocabulary.ids(NAMES, grow=False).tolist() == ids
        assert list(vocabulary) == list(vocabulary.copy()) == expected
        assert list(Vocabulary.from_state(vocabulary.to_state())) == expected


def test_a_mapped_vocabulary_is_read_in_place_until_it_grows(tmp_path):
    joblib.dump(vocabulary_of(["abc", "de"]).to_state(), tmp_path / "state")
    state = joblib.load(tmp_path / "state", mmap_mode="r+")
    before = {key: np.array(array) for key, array in state.items()}
    shared, grown = Vocabulary.from_state(state), Vocabulary.from_state(state)
    assert grown.ids(["f", "de"], grow=True).tolist() == [2, 1]
    np.testing.assert_equal(state, before)
    state["text"][0] = ord("X")
    assert (list(shared), list(grown)) == (["Xbc", "de"], ["abc", "de", "f"])


def test_the_hash_function_is_part_of_the_format():
    state = vocabulary_of(["a", "word:Paris", "n" * 50]).to_state()
    assert state["table"][state["table"] > 0].tolist() == [3107965427, 3957517794, 3769412465]


@pytest.mark.parametrize("key", ["text", "offsets", "table"])
def test_damage_is_refused_or_harmless(key):
    state = vocabulary_of(NAMES).to_state()
    array, rng = state[key], np.random.default_rng(0)
    damaged = [array[:0], array[:-1], array[: len(array) // 2], np.tile(array, 2), array[None]]
    damaged += [array.astype(float), array * 0, array * 0 + 1, ~array, array[::-1], None]
    for _ in range(300):
        damaged.append(array.copy())
        damaged[-1].view(np.uint8)[rng.integers(array.nbytes)] ^= 1 << rng.integers(8)
    for part in damaged:
        try:
            loaded = Vocabulary.from_state(state | {key: part})
        except ValueError:
            continue
        assert list(loaded) == NAMES
        assert loaded.ids([*NAMES, "?"], grow=False).tolist() == [*range(len(NAMES)), -1]


@pytest.mark.parametrize(
    "transformer", [TokenFeatures(gazetteers={"g": ["the cat"]}), PerToken(CountVectorizer())]
)
def test_transformers_load_through_joblib_and_skops(transformer, tmp_path):
    X = [["The", "cat", "sat"], [], ["Cats"]]
    expected = list(transformer.fit_transform(X))
    joblib.dump(transformer, tmp_path / "model")
    assert list(joblib.load(tmp_path / "model", mmap_mode="r").transform(X)) == expected
    name = f"{type(transformer).__module__}.{type(transformer).__name__}"
    loaded = skops.io.loads(skops.io.dumps(transformer), trusted=[name])
    assert list(loaded.transform(X)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
@pytest.mark.skipif("asan" in os.environ.get("LD_PRELOAD", ""), reason="it reserves its heap")
def test_a_failed_allocation_is_a_memory_error():
    code = """if True:
        import itertools, pickle, resource
        from crsklearn.features._encoder import Encoder

        encoder = Encoder()
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + 2**25, -1))
        try:
            encoder.encode(([[f"{i:9999}"]] for i in itertools.count()), grow=True)
        except MemoryError:
            resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
        encoder.encode([[["last"]]], grow=True)
        *names, last = pickle.loads(pickle.dumps(encoder)).feature_names()
        assert last == "last" and list(map(int, names)) == list(range(len(names)))
    """
    run_fresh(code)
