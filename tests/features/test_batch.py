import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.model_selection import train_test_split

from crsklearn.features import SequenceBatch
from crsklearn.features._encoder import Encoder

MATRIX = [[1, 0, 0], [0, 2, 0], [3, 0, 4]]
DICTS = [[{"a": 1}, {"b": 2}], [], [{"a": 3, "c": 4}]]


@pytest.fixture(params=[np.array, sparse.csr_array, sparse.coo_matrix])
def batch(request):
    return SequenceBatch(request.param(MATRIX), [0, 2, 2, 3], feature_names=["a", "b", "c"])


def test_indexes_like_a_list(batch):
    assert list(batch) == list(pickle.loads(pickle.dumps(batch))) == DICTS
    assert batch[-1] == DICTS[-1]
    assert list(batch[::-1]) == DICTS[::-1]
    assert list(batch[[2, 2, 0]]) == [DICTS[2], DICTS[2], DICTS[0]]
    assert list(batch[np.array([True, True, False])]) == DICTS[:2]
    assert list(batch[[]]) == []
    assert_array_equal(batch.to_csr().toarray(), MATRIX)
    assert (batch.offsets.tolist(), batch.feature_names) == ([0, 2, 2, 3], ["a", "b", "c"])
    for key in (3, [3], [[0]], "a"):
        with pytest.raises(IndexError):
            batch[key]


def test_scikit_learn_splits_it_into_batches(batch):
    train, test = train_test_split(batch, test_size=1, shuffle=False)
    assert isinstance(train, SequenceBatch)
    assert [*train, *test] == DICTS


def test_columns_are_matched_by_name(batch):
    encoder = Encoder()
    encoder.encode([[["c", "other", "a"]]], grow=True)
    for grow in (False, True, False):
        got, expected = encoder.encode(batch, grow=grow), encoder.encode(DICTS, grow=False)
        n_features = encoder.n_features
        assert_array_equal(got.to_csr(n_features).toarray(), expected.to_csr(n_features).toarray())
    assert encoder.feature_names() == ["other", "c", "a", "b"]


def test_unused_columns_are_not_learned():
    batch = SequenceBatch(sparse.csr_array(MATRIX), [0, 2, 3], feature_names=["a", "b", "c"])
    encoder = Encoder()
    encoder.encode(batch[1:], grow=True)
    assert encoder.feature_names() == ["a", "c"]


def test_is_refused_by_a_model_of_unnamed_columns(batch):
    encoder = Encoder()
    encoder.encode([np.eye(3)], grow=True)
    with pytest.raises(ValueError, match="fitted on unnamed columns"):
        encoder.encode(batch, grow=False)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"matrix": [1, 2]}, ValueError, "2-D"),
        ({"matrix": [["x"], ["y"]]}, TypeError, "real numbers"),
        ({"matrix": [[1], [np.inf]]}, ValueError, "Sequence 1, token 0"),
        ({"offsets": []}, ValueError, "offsets"),
        ({"offsets": [0, 3, 2]}, ValueError, "offsets"),
        ({"offsets": [0, 1]}, ValueError, "offsets"),
        ({"feature_names": ["a", "a"]}, ValueError, "distinct"),
        ({"feature_names": [0]}, TypeError, "strings"),
    ],
)
def test_refusals(change, error, message):
    arguments = {"matrix": [[1], [2]], "offsets": [0, 1, 2], "feature_names": ["a"]}
    with pytest.raises(error, match=message):
        SequenceBatch(**arguments | change)
