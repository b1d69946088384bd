import json
import pickle

import numpy as np
import pandas as pd
import pytest

from crsklearn._input.labels import read_labels
from crsklearn._input.ragged import Predictions, check_lengths
from crsklearn._input.weights import token_weights
from crsklearn._labelling.targets import label_array


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        iter,
        np.array,
        lambda labels: list(np.array(labels)),
        lambda labels: pd.Series(labels, index=range(len(labels), 0, -1)),
        pd.Categorical,
    ],
)
@pytest.mark.parametrize("y", [[["a", "b"], [], ["c"]], [[2, 0], [1]]])
def test_labels_become_lists_of_python_scalars(y, convert):
    labels = read_labels(convert(sequence) for sequence in y)
    assert repr(labels) == repr(y)


def test_outer_containers_are_read_by_position():
    assert read_labels(pd.Series([["a"], ["b", None]], index=[1, 0])) == [["a"], ["b", None]]
    assert read_labels(np.array([[1, 2], [3, 4]])) == [[1, 2], [3, 4]]


def test_labels_are_copied():
    y = [["a"]]
    assert read_labels(y)[0] is not y[0]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "list of label sequences, not NoneType"),
        (pd.DataFrame({"label": ["a"]}), "not DataFrame"),
        (["B-PER", "O"], r"sequence 0 is 'B-PER'.*pass \[y\]"),
        (np.array([1, 2]), r"pass \[y\]"),
        ([["a"], {"a", "b"}], "sequence 1 is"),
        ([["a"], ["a", 1.0]], "sequence 1, token 1 in y is 1.0.*None where"),
        ([np.array([1.0])], "sequence 0, token 0"),
        ([[b"a"]], "bytes"),
        ([[["a"]]], "list"),
    ],
)
def test_bad_labels_are_refused_with_their_place(y, message):
    with pytest.raises(TypeError, match=message):
        read_labels(y)


def test_unequal_lengths_are_refused_with_their_place():
    with pytest.raises(ValueError, match="X has 2 sequences, but y has 1"):
        check_lengths([1, 1], [["a"]])
    with pytest.raises(ValueError, match=r"y has 0\. A generator can be read only once"):
        check_lengths([1, 1], [])
    with pytest.raises(ValueError, match="sequence 1, X has length 2, but y has length 1"):
        check_lengths([1, 2], [["a"], ["b"]])


@pytest.mark.parametrize(
    ("sample_weight", "expected"),
    [
        (None, [1, 1, 1]),
        ([2, 9, 3], [2, 2, 3]),
        (pd.Series([2, 9, 3], index=[2, 1, 0]), [2, 2, 3]),
        ([[1, 2], [], np.array([3])], [1, 2, 3]),
        ([[True, False], 1, 0.5], [1, 0, 0.5]),
    ],
)
def test_weights_are_spread_over_tokens(sample_weight, expected):
    assert token_weights(sample_weight, [2, 0, 1]).tolist() == expected


@pytest.mark.parametrize(
    ("sample_weight", "message"),
    [
        (1.0, "an entry for each sequence"),
        ([1, 1, 1], "2 sequences, but sample_weight has 3"),
        ([[1], [1]], "Sequence 0 has 2 tokens, but 1 weights"),
        ([1, -1], "sequence 1 is -1"),
        ([[1, np.inf], 1], "sequence 0, token 1 is inf"),
        ([1, "2"], "sequence 1 is '2'"),
        ([[1, [2]], 1], "sequence 0 is"),
    ],
)
def test_bad_weights_are_refused_with_their_place(sample_weight, message):
    with pytest.raises((TypeError, ValueError), match=message):
        token_weights(sample_weight, [2, 1])


@pytest.mark.parametrize("items", [[], [[1], [2, 3]], [[1, 2], [3, 4]], ["ab"], [{"a": 1}]])
def test_predictions_are_both_a_list_and_a_flat_array(items):
    predictions = pickle.loads(pickle.dumps(Predictions(items)))
    assert np.asarray(predictions).shape == (len(items),)
    assert np.asarray(predictions).tolist() == json.loads(json.dumps(predictions)) == items


@pytest.mark.parametrize(
    ("label", "dtype"),
    [("a", None), ("a", "string"), ("a", "category"), (2, "Int64"), (2, object), (True, "boolean")],
)
def test_what_pandas_has_made_of_none_is_not_known(label, dtype):
    y = [pd.Series([None, label], dtype=dtype)]
    assert repr(read_labels(y)) == repr([[None, label]])


@pytest.mark.parametrize(
    "labels", [["a", "a\0"], [True, False], [2**63 + 1, 1], [2**63 + 1, -1], [-(2**70), 0]]
)
def test_an_array_of_labels_gives_them_back_as_they_were(labels):
    assert repr(label_array(labels).tolist()) == repr(labels)
