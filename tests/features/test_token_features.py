import pickle
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import joblib
import numpy as np
import pandas as pd
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from sklearn import clone, config_context
from sklearn.exceptions import NotFittedError

from crsklearn.features import TokenFeatures
from tests.stored.damage import forge

SENTENCES = [["The", "cat", "sat"], [], ["Cats"]]


def describe(rows, t):
    """The default features of a token, bar shapes, the obvious way."""
    rows = [(normalize("NFKC", regex.sub(r"\p{DI}", "", word)), *rest) for word, *rest in rows]

    def read(part):
        kind, number, offset = re.fullmatch(r"([a-z]+)(\d*)\[(.+)\]", part).groups()
        there, n = t + int(offset), int(number or 0)
        if not 0 <= there < len(rows):
            return "<s>" if there < 0 else "</s>"
        if kind in ("text", "column"):
            return rows[there][n]
        lower = rows[there][0].lower()
        return lower[:n] if kind == "prefix" else lower[-n:]

    templates = ["text[0]", "suffix3[-1]", "suffix3[1]", "column1[-1]|column1[0]|column1[1]"]
    templates += [f"{kind}[{d}]" for kind in ("lower", "column1") for d in range(-2, 3)]
    templates += [f"{kind}{n}[0]" for kind in ("prefix", "suffix") for n in range(1, 5)]
    templates += [f"{k}[{d}]|{k}[{d + 1}]" for k in ("lower", "column1") for d in range(-2, 2)]
    filled = {f"{name}:{'|'.join(map(read, name.split('|')))}" for name in templates}
    return {"bias"} | filled


def having(batch, prefix):
    """For each token, the features that start with `prefix`, without it."""
    return [
        {name.removeprefix(prefix): value for name, value in row.items() if name.startswith(prefix)}
        for sequence in batch
        for row in sequence
    ]


words = (
    st.text("aZİß\0\ud800", max_size=2)
    | st.sampled_from(["<s>", "1", "9"])
    | st.text(st.characters(), max_size=40)
)
corpora = st.lists(st.lists(st.tuples(words, words), max_size=6), max_size=3)


@given(corpora.filter(any), corpora)
def test_agrees_with_the_reference(train, test):
    features = TokenFeatures(shapes=False, positions=False)
    expected = [[describe(rows, t) for t in range(len(rows))] for rows in train]
    assert [list(map(set, rows)) for rows in features.fit_transform(train)] == expected
    seen = set().union(*(row for rows in expected for row in rows))
    assert [list(map(set, rows)) for rows in features.transform(test)] == [
        [describe(rows, t) & seen for t in range(len(rows))] for rows in test
    ]
    assert sorted(features.get_feature_names_out()) == sorted(seen)
    assert features.n_features_out_ == len(seen)


@pytest.mark.parametrize("seed", range(5))
def test_runs_of_words_with_bars_are_matched_by_their_names(seed):
    """Both "a|b" before "a" and "a" before "b|a" are named "a|b|a"."""
    rng = np.random.default_rng(seed)
    pool = ["a", "b", "", "<s>"] * 3 + ["a|b", "b|a", "|", "a|"]
    first, second, test = (rng.choice(pool, (25, 3, 2)).tolist() for _ in range(3))
    features = TokenFeatures(shapes=False, positions=False).fit(first).partial_fit(second)
    seen = set(features.get_feature_names_out())
    expected = [[describe(rows, t) & seen for t in range(len(rows))] for rows in test]
    for each in (features, pickle.loads(pickle.dumps(features))):
        assert [list(map(set, rows)) for rows in each.transform(test)] == expected


def test_a_long_sequence_with_repeated_and_unseen_words():
    rows = [(f"w{n}", f"t{n % 5}") for n in np.random.default_rng(0).zipf(1.5, 600)]
    features = TokenFeatures(shapes=False, positions=False).fit([rows[:300]])
    seen = set(features.get_feature_names_out())
    expected = [describe(rows, t) & seen for t in range(len(rows))]
    assert list(map(set, features.transform([rows])[0])) == expected


@pytest.mark.parametrize(
    ("word", "shape", "pattern"),
    [
        ("McCoy-42", "XxXx-9", "XxXxx-99"),
        ("1234567", "9", "9999"),
        ("Ελλάδα†", "Xx†", "Xxxxx†"),
        ("q\u0301", "x", "xx"),
        ("हिन्दी", "a", "aaaa"),
        ("食べるパン", "chk", "chhkk"),
        ("٢٠\ud800", "9\ud800", "99\ud800"),
        ("", "", ""),
    ],
)
def test_shapes(word, shape, pattern):
    [[row]] = TokenFeatures().fit_transform([[word]])
    assert {f"shape[0]:{shape}", f"pattern[0]:{pattern}", "shape[-1]:<s>"} <= row.keys()


def test_ascii_is_spelled_like_any_other_text():
    words = [f"{chr(code) * 5}a{chr(code)}" for code in range(128)]
    batch = TokenFeatures().fit_transform([[word, f"{word}†"] for word in words])
    for form in ("lower", "shape", "pattern"):
        spelled = [value for row in having(batch, f"{form}[0]:") for value in row]
        assert [f"{ascii_only}†" for ascii_only in spelled[::2]] == spelled[1::2]


def test_positions():
    batch = TokenFeatures().fit_transform([["Ann,", "B.", "(1999)", "A", "title"], ["x"] * 12])
    for name, expected in {
        "from_start": "0 1 2 3 4 0 1 2 3 4 5 6 7 8 9 9 9",
        "from_end": "4 3 2 1 0 9 9 9 8 7 6 5 4 3 2 1 0",
        "tenth": "0 2 4 6 8 0 0 1 2 3 4 5 5 6 7 8 9",
        "punctuated_before": "<s> Xx, X. (9) (9)" + " <s>" * 12,
        "punctuated_after": "X. (9)" + " </s>" * 15,
    }.items():
        assert [value for row in having(batch, f"{name}:") for value in row] == expected.split()


def zipf_sentences(seed, n):
    rng = np.random.default_rng(seed)
    return [[f"{k}{'.' * (k % 3)}" for k in rng.zipf(1.3, rng.integers(12))] for _ in range(n)]


def test_what_earlier_calls_left_behind_changes_nothing():
    train, test = zipf_sentences(0, 40), zipf_sentences(1, 40)
    stored = pickle.dumps(features := TokenFeatures().fit(train))
    expected = [pickle.loads(stored).transform([words])[0] for words in test]
    with ThreadPoolExecutor(4) as pool:
        assert all(list(b) == expected for b in pool.map(features.transform, [test] * 8))
    assert pickle.dumps(features) == stored


def test_partial_fit_ends_where_fit_does(tmp_path):
    X = zipf_sentences(0, 30)
    features = TokenFeatures(gazetteers={"g": ["1. 1."]}, word_features=embed)
    whole = clone(features).fit(X)
    for start in range(0, 30, 10):
        known = list(features.get_feature_names_out()) if start else []
        features.partial_fit(X[start : start + 10]).partial_fit([])
        assert list(features.get_feature_names_out()[: len(known)]) == known
        features.transform(X)  # It now remembers which features it does not know.
        if start == 10:
            joblib.dump(features, tmp_path / "features")
            features = joblib.load(tmp_path / "features", mmap_mode="r")
    assert features.n_features_out_ == whole.n_features_out_
    assert list(features.transform(X)) == list(whole.transform(X))


def test_a_refused_partial_fit_changes_nothing():
    features = TokenFeatures(word_features=lambda word: {"k": float(word)}).fit([["1"]])
    names = list(features.get_feature_names_out())
    with pytest.raises(ValueError, match="NaN"):
        features.partial_fit([["2", "nan"]])
    assert list(features.get_feature_names_out()) == names


def test_everything_can_be_turned_off():
    features = TokenFeatures(window=0, affixes=0, shapes=False, positions=False).fit([["A"]])
    assert sorted(features.get_feature_names_out()) == ["bias", "lower[0]:a", "text[0]:A"]
    features = TokenFeatures(conjunctions=False).fit([[("a", "b")]])
    assert not any("|" in name for name in features.get_feature_names_out())


def test_containers():
    rows = [("a", "X"), ("b", "Y")]
    features = TokenFeatures().fit([rows])
    for sequence in (iter(rows), np.array(rows), pd.DataFrame(rows), list(np.array(rows).tolist())):
        assert list(features.transform(iter([sequence]))) == list(features.transform([rows]))
    features.fit([["a"]])
    assert list(features.transform([[(np.str_("a"),)]])) == list(features.transform([["a"]]))


def test_gazetteers():
    features = TokenFeatures(gazetteers={"g": {"new york", "York", "New  York City Hall"}})
    batch = features.fit_transform([["NEW", "york", "city", "new"], ["york"]])
    assert list(map(set, having(batch, "gazetteer:g:"))) == [
        {"begins"},
        {"begins", "continues"},
        set(),
        set(),
        {"begins"},
    ]


def test_word_features_are_computed_once_and_read_across_the_window():
    calls = Counter()

    def function(word):
        calls[word] += 1
        return {"n": len(word), "e": np.array([len(word), 0.5])}

    batch = TokenFeatures(window=1, word_features=function).fit_transform([["a", "bb"], ["a"]])
    assert calls == {"a": 1, "bb": 1}
    assert having(batch, "custom") == [
        {"[0]:n": 1, "[1]:n": 2, "[0]:e[0]": 1, "[0]:e[1]": 0.5},
        {"[-1]:n": 1, "[0]:n": 2, "[0]:e[0]": 2, "[0]:e[1]": 0.5},
        {"[0]:n": 1, "[0]:e[0]": 1, "[0]:e[1]": 0.5},
    ]


def embed(word):
    return {"first": word[:1], "e": np.ones(1)}


def test_every_kind_of_feature_survives_storage(tmp_path):
    X = [[("New", np.array([1, 2]), "A"), ("York", np.array([3, 4]), "B")]]
    features = TokenFeatures(gazetteers={"g": ["new york"]}, word_features=embed)
    expected = list(features.fit_transform(X))
    assert having(expected, "vector1") == [{"[0]": 1, "[1]": 2}, {"[0]": 3, "[1]": 4}]
    joblib.dump(features, tmp_path / "features")
    loaded = joblib.load(tmp_path / "features", mmap_mode="r")
    assert list(loaded.transform(X)) == expected
    assert list(loaded.transform([])) == []
    assert list(loaded.transform([[]])) == [[]]
    assert set(re.findall(rb"crsklearn[\w.]*", pickle.dumps(TokenFeatures().fit(X), 2))) == {
        b"crsklearn.features"
    }


@pytest.mark.parametrize(
    "damage",
    [
        {"widths": []},
        {"widths": [0, -1]},
        {"templates": [["t", 0, "token", "unknown", 0, 0, 1]]},
        {"templates": [["t", 0, "token", "text", 0, -(2**31), 1]]},
        {"templates": [["t", 0, "token", "text", 0, 0, 4]]},
        {"templates": [["t", [[0]]]]},
        {"vocabulary": {}},
        {"words": None},
    ],
)
def test_damaged_state(damage):
    state = TokenFeatures().fit(SENTENCES).__getstate__()
    state["_extractor"] |= damage
    with pytest.raises(ValueError, match="damaged"):
        TokenFeatures().__setstate__(forge(state))


def test_scikit_learn_conventions():
    features = TokenFeatures(window=np.int64(1)).set_output(transform="pandas")
    with config_context(transform_output="pandas"):
        batch = features.fit_transform(SENTENCES)
    with pytest.raises(NotFittedError):
        clone(features).transform(SENTENCES)
    assert list(features.set_params(window=3).transform(SENTENCES)) == list(batch)


@pytest.mark.parametrize(
    ("parameters", "X", "error", "message"),
    [
        ({}, [[]], ValueError, "no tokens"),
        ({}, ["one", "sentence"], TypeError, r"Sequence 0.*pass \[X\]"),
        ({}, [["a"], ["b", None]], TypeError, "Sequence 1, token 1"),
        ({}, [[{"a": 1}]], TypeError, "not a dict"),
        ({}, [[()]], ValueError, "0 columns"),
        ({}, [[("a", "b"), "c"]], ValueError, "token 1.*1 columns, but 2"),
        ({}, [[("a", 1)]], TypeError, "expected a str"),
        ({}, [[("a", np.ones(2)), ("b", np.ones(3))]], ValueError, "token 1.*2 numbers"),
        ({}, [[("a", np.array([np.nan]))]], ValueError, "token 0.*NaN"),
        ({"window": -1}, SENTENCES, ValueError, "window"),
        ({"affixes": (2, 3)}, SENTENCES, ValueError, "affixes"),
        ({"gazetteers": ["a"]}, SENTENCES, TypeError, "gazetteers"),
        ({"gazetteers": {"g": "abc"}}, SENTENCES, TypeError, "'g'"),
        ({"gazetteers": {"g": [1]}}, SENTENCES, TypeError, "'g'"),
        ({"word_features": 1}, SENTENCES, TypeError, "word_features"),
        ({"word_features": str.lower}, SENTENCES, TypeError, r"\('The'\) must return"),
        ({"word_features": lambda _: {"k": np.nan}}, SENTENCES, ValueError, "'The'.*key 'k'"),
    ],
)
def test_refusals(parameters, X, error, message):
    with pytest.raises(error, match=message):
        TokenFeatures(**parameters).fit(X)
