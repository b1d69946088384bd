import pickle
import signal
import sys
import weakref
from collections import OrderedDict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import repeat
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from crsklearn import LeftToRightTagger
from crsklearn.features._encoder import Encoder
from tests.stored.damage import forge, restore


def flatten(value, path=()):
    """The (name, value) pairs of a token, the obvious way."""
    if isinstance(value, Mapping):
        return [pair for key, item in value.items() for pair in flatten(item, (*path, key))]
    if isinstance(value, list | tuple):
        return [pair for item in value for pair in flatten(item, path)]
    if isinstance(value, str):
        return [(":".join((*path, value)), 1.0)]
    return [(":".join(path), float(value))] if value else []


def decode(encoder, tokens):
    """Sequences of tokens of (name, value) pairs."""
    dtypes = [np.int64, np.int64, np.int32, np.float32, np.float32, np.int32]
    for array, dtype in zip(tokens[:-1], dtypes, strict=True):
        assert array is None or (array.dtype == dtype and array.flags.c_contiguous)
    names = encoder.feature_names()
    values = np.ones(len(tokens.indices)) if tokens.values is None else tokens.values
    rows = [
        [
            (names[tokens.indices[k]], values[k])
            for k in range(tokens.indptr[t], tokens.indptr[t + 1])
        ]
        + [(names[i], value) for i, value in zip(tokens.dense_ids, row, strict=True) if value]
        for t, row in enumerate(tokens.dense)
    ]
    return [rows[a:b] for a, b in zip(tokens.offsets[:-1], tokens.offsets[1:], strict=True)]


def fitted(X):
    encoder = Encoder()
    encoder.encode(X, grow=True)
    return encoder


def read(X):
    encoder = Encoder()
    return decode(encoder, encoder.encode(X, grow=True))


text = st.text("ab:", max_size=2) | st.text(st.characters(), max_size=40)
scalars = st.none() | text | st.booleans() | st.floats(-1e6, 1e6, width=32) | st.integers(-9, 9)
values = st.recursive(
    scalars | st.lists(text, max_size=3), lambda inner: st.dictionaries(text, inner), max_leaves=3
)
tokens = st.dictionaries(text, values, max_size=3) | st.lists(text, max_size=3)
corpora = st.lists(st.lists(tokens, max_size=3), max_size=3)


@given(corpora, corpora)
def test_agrees_with_the_reference(train, test):
    encoder = Encoder()
    expected = [[flatten(token) for token in sequence] for sequence in train]
    assert decode(encoder, encoder.encode(train, grow=True)) == expected
    seen = list(dict.fromkeys(name for rows in expected for row in rows for name, _ in row))
    assert decode(encoder, encoder.encode(test, grow=False)) == [
        [[pair for pair in flatten(token) if pair[0] in seen] for token in sequence]
        for sequence in test
    ]
    assert sorted(encoder.feature_names()) == sorted(seen)


def test_names_with_equal_hashes_stay_apart():
    # Among this many names, some pairs share all 32 bits of their hashes.
    names = [f"{i:0{7 + i % 40}}" for i in range(300_000)]
    encoder = fitted([[names]])
    known = encoder.feature_names()
    assert [known[at] for at in encoder.encode([[names]], grow=False).indices] == names
    assert len(encoder.encode([[[f"-{name}" for name in names]]], grow=False).indices) == 0


def test_long_sequences_with_unseen_features():
    X = [[{"a": str(i), "n": i % 3} for i in range(3000)]]
    encoder = fitted([X[0][::2]])
    expected = [flatten(token)[i % 2 :] for i, token in enumerate(X[0])]
    assert decode(encoder, encoder.encode(X, grow=False)) == [expected]


@pytest.mark.parametrize(
    "token",
    [
        ["a:é"],
        {"a:é"},
        {"a": "é".encode()},
        {b"a": np.str_("é")},
        {"a": ("é",), "b": None, "c": [], "d": False},
        {"a": frozenset("é")},
        {"a": {"é": np.True_}},
        {"a:é": np.float16(1)},
        OrderedDict(a="é"),
        MappingProxyType({"a": MappingProxyType({"é": np.int8(1)})}),
    ],
)
def test_spellings_of_one_feature(token):
    assert read([[token]]) == [[[("a:é", 1)]]]
    assert Encoder().encode([[token]], grow=True).values is None


def test_sets_are_read_in_a_fixed_order():
    encoder = fitted(X := [[set("qwerty")]])
    assert decode(encoder, encoder.encode(X, grow=False)) == [[[(c, 1) for c in sorted("qwerty")]]]


def test_awkward_text():
    names = ["", "\0", "a\0b", "\n", "\ud800", "\ud83d\ude00", "😀"]
    assert set(fitted([[[*names, b"\xff"]]]).feature_names()) == {*names, "\\xff"}


def test_no_utf8_copy_is_left_in_the_input():
    word = "É".lower() * 3
    size = sys.getsizeof(word)
    fitted([[{"a": word}]])
    assert sys.getsizeof(word) == size


def test_dense_blocks():
    X = [[{"w": "x"}, {"e": np.array([1, 2])}], [{"f": {"g": np.array([3.0])}}]]
    encoder = fitted(X)
    tokens = encoder.encode(X, grow=False)
    assert encoder.feature_names() == ["e[0]", "e[1]", "f:g[0]", "w:x"]
    assert_array_equal(tokens.dense, [[0, 0, 0], [1, 2, 0], [0, 0, 3]])
    assert_array_equal(tokens.to_csr(4).toarray(), [[0, 0, 0, 1], [1, 2, 0, 0], [0, 0, 3, 0]])
    other = encoder.encode([[{"new": np.ones(5), "e": np.arange(4.0)[::2]}]], grow=False)
    assert decode(encoder, other) == [[[("e[1]", 2)]]]
    with pytest.raises(ValueError, match=r"token 0, key 'e'.* 3 values here and had 2"):
        pickle.loads(pickle.dumps(encoder)).encode([[{"e": np.ones(3)}]], grow=False)


def test_to_csr_sums_repeats_and_leaves_the_tokens_alone():
    tokens = Encoder().encode([[["a", "b", "a"]]], grow=True)
    matrix = tokens.to_csr(2)
    assert (matrix.data.tolist(), matrix.indices.dtype) == ([2, 1], np.int32)
    assert_array_equal(tokens.indices, [0, 1, 0])


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        list,
        lambda a: a.astype(">f4"),
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        sparse.lil_matrix,
        sparse.dok_array,
    ],
)
def test_unnamed_columns_are_interchangeable(convert):
    X = [np.array([[0, 2, 0], [1, 0, 3]]), np.array([[0, 0, 4]])]
    expected = [[[("x1", 2)], [("x0", 1), ("x2", 3)]], [[("x2", 4)]]]
    encoder = fitted(X)
    for other in ([convert(x) for x in X], [X[0], convert(X[1])]):
        assert read(other) == decode(encoder, encoder.encode(other, grow=False)) == expected


def test_containers():
    sequence = [{"a": "b"}, {"a": "c"}]
    expected = read([sequence, sequence])
    assert read(np.array([sequence, sequence])) == expected
    assert read(pd.Series([pd.Series(sequence, [1, 0]), tuple(sequence)], [1, 0])) == expected
    assert read(iter(sequence) for _ in range(2)) == expected
    assert read(np.ones((2, 1, 1))) == [[[("x0", 1)]]] * 2


def test_generators_are_not_retained_and_may_reuse_an_array():
    class Token(dict):
        pass

    def sequences():
        token = Token(a="b")
        first = weakref.ref(token)
        yield [token]
        del token
        yield [{}]
        assert first() is None

    def arrays():
        array = np.zeros((1, 1), np.float32)
        for _ in range(2):
            array += 1
            yield array

    fitted(sequences())
    assert read(arrays()) == [[[("x0", 1)]], [[("x0", 2)]]]


def test_data_frames():
    frame = pd.DataFrame(
        {"w": ["a", None], "c": pd.Categorical([np.nan, "k"]), "n": [2, 3], 7: [True, False]}
    )
    assert read([frame]) == read([[{"w": "a", "n": 2, "7": 1}, {"c": "k", "n": 3}]])
    for missing in ([1, np.nan], pd.array([1, None], "Int64")):
        with pytest.raises(ValueError, match="Sequence 0, token 1, key 'n'"):
            read([frame.assign(n=missing)])


def test_empty_input_settles_nothing():
    encoder = Encoder()
    assert decode(encoder, encoder.encode([], grow=True)) == []
    X = [[], np.empty((0, 9)), np.array([]), pd.DataFrame()]
    assert decode(encoder, encoder.encode(X, grow=True)) == [[]] * 4
    assert decode(encoder, encoder.encode([[], np.eye(1)], grow=True)) == [[], [[("x0", 1)]]]
    assert decode(encoder, encoder.encode(X, grow=False)) == [[]] * 4


def containing_itself():
    mapping = {}
    mapping["k"] = mapping
    return mapping


@pytest.mark.parametrize(
    ("value", "error", "hint"),
    [
        (np.nan, ValueError, "NaN"),
        (np.float32("-inf"), ValueError, "infinite"),
        (1e39, ValueError, "float32"),
        (10**400, ValueError, "float32"),
        (np.array([0, 1e39]), ValueError, "column 1"),
        (np.ma.masked_all(2), ValueError, "masked"),
        (np.ones((2, 2)), ValueError, "1-D"),
        (np.array([1j]), TypeError, "real numbers"),
        ([0.1, 0.2], TypeError, "ambiguous.*NumPy array"),
        (["a", None], TypeError, "must be strings"),
        (1j, TypeError, "complex"),
        (np.timedelta64(1, "s"), TypeError, "timedelta64"),
        (containing_itself(), ValueError, "contains itself"),
    ],
    ids=lambda value: type(value).__name__,
)
@pytest.mark.parametrize("grow", [True, False])
def test_bad_values_are_located(value, error, hint, grow):
    with pytest.raises(error, match=f"Sequence 1, token 2, key 'k.*{hint}"):
        Encoder().encode([[{}], [{}, {}, {"k": value}]], grow=grow)


def damaged(matrix, attribute, values):
    getattr(matrix, attribute)[:] = values
    return [matrix]


@pytest.mark.parametrize(
    ("X", "error", "message"),
    [
        (None, TypeError, "list of sequences"),
        ("text", TypeError, "list of sequences"),
        ([{"a": 1}], TypeError, r"pass \[X\]"),
        (np.eye(2), ValueError, r"pass \[X\]"),
        (sparse.eye(2), TypeError, r"pass \[X\]"),
        (pd.DataFrame({"a": [1]}), TypeError, r"pass \[X\]"),
        (["a sentence"], TypeError, "TokenFeatures"),
        ([["word"]], TypeError, "token 0.*TokenFeatures"),
        ([np.array(["word"])], TypeError, "TokenFeatures"),
        ([np.eye(2), ["word"]], TypeError, "TokenFeatures"),
        ([[{1: "a"}]], TypeError, "key 1.*must be strings"),
        ([[[0.5]]], TypeError, "ambiguous"),
        ([[None]], TypeError, "NoneType"),
        ([[{}], np.eye(2)], ValueError, "Sequence 1.*earlier sequences have named"),
        ([[{}, np.ones(2)]], ValueError, "token 1.*unnamed"),
        ([[np.ones(2), {}]], ValueError, "token 1.*1-D array"),
        ([[np.ones(2), np.ones(3)]], ValueError, "token 1.*3 columns"),
        ([np.eye(2), np.eye(3)], ValueError, "Sequence 1.*3 columns"),
        ([np.ones((1, 1, 1))], ValueError, "3-D"),
        ([np.array([[0], [np.nan]])], ValueError, "token 1.*column 0"),
        ([sparse.csr_array([[1, 1], [0, 1e39]])], ValueError, "token 1.*column 1"),
        ([sparse.csr_array((1, 2**31))], ValueError, "limit"),
        (damaged(sparse.eye(2).tocsr(), "indices", [0, 9]), ValueError, "malformed"),
        (damaged(sparse.eye(2).tocsc(), "indices", [-9, 0]), ValueError, "malformed"),
        (damaged(sparse.eye(2).tocsc(), "indptr", [0, 9, 0]), ValueError, "malformed"),
        (damaged(sparse.eye(2).tolil(), "data", [[1.0] * 99, []]), ValueError, "malformed"),
        (damaged(sparse.eye(2).tocoo(), "row", [0, 9]), ValueError, "malformed"),
        ([pd.DataFrame([[1, 2]], columns=["a", "a"])], ValueError, "distinct"),
    ],
)
def test_refusals(X, error, message):
    with pytest.raises(error, match=message):
        read(X)


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        ([[{}]], [np.eye(2)], "fitted on named features"),
        ([np.eye(2)], [[{}]], "fitted on unnamed columns"),
        ([np.eye(2)], [sparse.eye(3)], "3 columns, but 2"),
    ],
)
def test_input_must_be_as_in_fit(train, test, message):
    with pytest.raises(ValueError, match=message):
        fitted(train).encode(test, grow=False)


def test_input_that_changes_while_it_is_read():
    class Vandal(dict):
        def items(self):
            token.clear()
            sequence.clear()
            return [("x", "y")]

    class Liar(str):
        __len__ = __str__ = encode = None

    token = {"a": Liar("é"), "b": Vandal(), "c": "d"}
    sequence = [token, {}, {}]
    assert read([sequence]) == [[[("a:é", 1), ("b:x:y", 1)]]]


anything = st.recursive(
    scalars
    | st.floats()
    | st.binary(max_size=3)
    | st.sampled_from([np.ones(()), np.ones(2), np.eye(2), np.empty((2, 0)), sparse.eye(2)]),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(scalars, inner),
    max_leaves=8,
)


@given(anything)
def test_anything_is_read_or_refused(thing):
    for X in (thing, [thing], [[thing]], [[{"k": thing}]]):
        try:
            read(X)
        except (TypeError, ValueError):
            continue


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_endless_input_can_be_interrupted():
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    X = repeat([dict.fromkeys(map(str, range(1000)))] * 100_000)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            Encoder().encode(X, grow=False)
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_threads_share_an_encoder():
    corpora = [[[OrderedDict(a=str(i * j)) for j in range(2000)]] for i in range(8)]
    encoder = fitted(corpora[3])
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda X: encoder.encode(X, grow=False), corpora))
    for X, tokens in zip(corpora, results, strict=True):
        assert_array_equal(tokens.indices, encoder.encode(X, grow=False).indices)


@pytest.mark.parametrize("twin", [Encoder.copy, lambda e: pickle.loads(pickle.dumps(e))])
def test_copies_grow_apart(twin):
    encoder = fitted([[{"a": "\ud800", "e": np.ones(1)}]])
    other = twin(encoder)
    other.encode([[["new", "a:\ud800"]]], grow=True)
    assert other.feature_names() == [*encoder.feature_names(), "new"]
    assert twin(fitted([np.eye(3)])).n_features == 3


@pytest.mark.parametrize(
    "damage",
    [
        {"kind": "other"},
        {"width": -1},
        {"vocabulary": None},
        {"vocabulary": {}},
        {"blocks": [[b"e", 10**12]]},
        {"blocks": [[b"e", 0]]},
        {"blocks": [[b"e"]]},
    ],
)
def test_damaged_state(damage):
    tagger = LeftToRightTagger(max_iter=1).fit([[{"a": "b", "e": np.ones(1)}]], [["x"]])
    state = tagger.__getstate__()
    with pytest.raises(ValueError, match="damaged in _encoder"):
        restore(LeftToRightTagger, forge(state | {"_encoder": state["_encoder"] | damage}))


@pytest.mark.parametrize("n_items", [1, 5, 64, 65, 200])
def test_text_of_every_length_and_alphabet_is_named_in_order(n_items):
    rng = np.random.default_rng(n_items)
    alphabets = ["ab:"] * 20 + ["a\x7f\x80é", "a\u07ff\u0800", "a\U0001f600"]

    def text(alphabet):
        return "".join(rng.choice(list(alphabet), rng.integers(20)))

    rows = [{text("abc"): text("xyz") for _ in range(n_items)}]
    rows += [{text("abc"): text(rng.choice(alphabets)) for _ in range(n_items)} for _ in range(5)]
    encoder = Encoder()
    ids = encoder.encode([rows], grow=True).indices
    names = encoder.feature_names()
    assert [names[i] for i in ids] == [f"{k}:{v}" for row in rows for k, v in row.items()]


@pytest.mark.parametrize(
    "convert",
    [
        *(partial(np.asarray, dtype=dtype) for dtype in ["?", "u1", "i8", "f2", "f4", "f8", ">f4"]),
        np.asfortranarray,
        lambda array: np.repeat(array, 2, axis=1)[:, ::2],
        lambda array: array.astype("f4" if len(array) % 2 else "i2"),
    ],
)
def test_arrays_of_any_type_and_layout_are_stacked_alike(convert):
    X = [np.random.default_rng(n).integers(2, size=(n, 3)) for n in (2, 0, 5, 1)]
    encoder = Encoder()
    encoder.encode(X, grow=True)
    tokens = encoder.encode(list(map(convert, X)), grow=False)
    assert tokens.offsets.tolist() == [0, 2, 2, 7, 8]
    assert tokens.dense.dtype == np.float32
    assert tokens.dense.tolist() == np.concatenate(X).tolist()
