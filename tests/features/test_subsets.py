"""Selecting, merging and finding an encoder's features."""

import pickle

import numpy as np
import pytest

from crsklearn.features._encoder import Encoder

X = [
    [{"word": "Paris", "e": np.array([1.0, 2, 3])}, {"word": 2, "words": "a", "word[x]": 1}],
    [{"word": ["b", "c"], "n": 0.5}],
]


def fitted(X):
    encoder = Encoder()
    encoder.encode(X, grow=True)
    return encoder


def matrix(encoder, X, grow=False):
    return encoder.encode(X, grow=grow).to_csr(encoder.n_features).toarray()


@pytest.mark.parametrize("seed", range(12))
def test_a_selection_keeps_its_columns_and_can_grow_back(seed):
    whole = fitted(X)
    keep = np.random.default_rng(seed).random(whole.n_features) < seed / 11
    part = pickle.loads(pickle.dumps(whole.select(keep)))
    assert part.feature_names() == np.array(whole.feature_names())[keep].tolist()
    np.testing.assert_array_equal(matrix(part, X), matrix(whole, X)[:, keep])

    part.encode(X, grow=True)
    order = [part.feature_names().index(name) for name in whole.feature_names()]
    np.testing.assert_array_equal(matrix(part, X)[:, order], matrix(whole, X))


def test_unnamed_columns_cannot_be_selected():
    encoder = fitted([np.eye(2)])
    assert not encoder.is_named
    with pytest.raises(ValueError, match="positions"):
        encoder.select(np.ones(2, bool))


@pytest.mark.parametrize(
    ("X", "keys", "names"),
    [
        (X, ["word"], ["word:Paris", "word", "word:b", "word:c"]),
        (X, ["n", "e"], ["n", "e[0]", "e[1]", "e[2]"]),
        (X, ["wor", ""], []),
        ([np.eye(3)], ["x1", "x3", "x02", "y"], ["x1"]),
    ],
)
def test_features_of(X, keys, names):
    encoder = fitted(X)
    assert sorted(np.array(encoder.feature_names())[encoder.features_of(keys)]) == sorted(names)


@pytest.mark.parametrize("shards", [[X[1:], [[]], X[:1]], [[np.eye(2)], [[]], [np.ones((1, 2))]]])
def test_shards_that_were_encoded_apart_merge(shards):
    merged = Encoder()
    for shard in shards:
        own = Encoder()
        tokens = own.encode(shard, grow=True).renumber(merged.adopt(own))
        found = tokens.to_csr(merged.n_features).toarray()
        np.testing.assert_array_equal(found, matrix(merged, shard))


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        (X, [np.eye(2)], "named features, and another has 2 unnamed"),
        ([np.eye(3)], [np.eye(2)], "3 unnamed columns, and another has 2"),
        (X, [[{"e": np.ones(2)}]], "'e' has 3 values"),
    ],
)
def test_shards_must_agree(first, second, message):
    with pytest.raises(ValueError, match=message):
        fitted(first).adopt(fitted(second))
