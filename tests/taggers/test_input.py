import copy
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.toys import TAGGERS, entities, noisy_chain

pytestmark = pytest.mark.parametrize("tagger", TAGGERS)


def test_every_form_of_the_same_data_gives_the_same_model(tagger):
    X, y = noisy_chain(40)
    forms = [
        lambda: X,
        lambda: (sparse.csr_array(x) for x in X),
        lambda: [pd.DataFrame(x, columns=list("abc")) for x in X],
        lambda: pd.Series(
            [[dict(zip("abc", row, strict=True)) for row in x] for x in X], range(40, 0, -1)
        ),
        lambda: [[{"vector": row} for row in x] for x in X],
    ]
    expected = tagger(random_state=0).fit(X, y).predict(X)
    for form in forms:
        fitted = tagger(random_state=0).fit(form(), (np.array(labels) for labels in y))
        assert fitted.predict(form()) == expected


@pytest.mark.parametrize("labels", [["z", "a\0", "é"], [7, -1, 2**70], [True, False]])
def test_labels_come_back_as_given(tagger, labels):
    X = [[[str(label)] for label in labels], []] * 9
    fitted = tagger(random_state=0).fit(X, [labels, []] * 9)
    assert json.dumps(fitted.predict(X[:2])) == json.dumps([labels, []])
    assert fitted.classes_.tolist() == sorted(labels)
    assert fitted.predict([]) == []


def test_input_is_not_modified(tagger):
    X, y = entities(20)
    before = copy.deepcopy((X, y))
    tagger().fit(X, y).predict(X)
    assert (X, y) == before


def test_weights_settle_a_conflict(tagger):
    X, y = [[["w"], ["v"]]] * 40, [["a", "c"], ["b", "d"]] * 20
    for weights, expected in [
        ([1, 9] * 20, ["b", "d"]),
        ([1e300, 0] * 20, ["a", "c"]),
        ([[1, 0], [0, 1]] * 20, ["a", "d"]),
    ]:
        assert tagger(0, random_state=0).fit(X, y, weights).predict(X[:1]) == [expected]


def test_unlabelled_tokens_teach_nothing(tagger):
    X, y = [[["w"], ["v"]]] * 30, [["a", "b"]] * 3 + [[None, "b"]] * 26 + [[None, None]]
    assert tagger(random_state=0).fit(X, y).predict(X[:1]) == [["a", "b"]]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([], [], "no token to learn from"),
        ([[{"a": 1}]], [[None]], "no token to learn from"),
        ([[{"a": 1}]], None, "requires y"),
        ([[{"a": 1}]], [["x", "y"]], "sequence 0"),
        ([[{"a": 1}]], [["x"], ["y"]], "1 sequences"),
        ([{"a": 1}], ["x"], r"\[X\]"),
        ([["raw", "words"]], [["x", "y"]], "TokenFeatures"),
        ([[{"a": 1}, {"a": np.nan}]], [["x", "y"]], "token 1"),
        ([[{"a": 1}, {"a": 1}]], [["x", 1]], "mixes strings and integers"),
        ([[{}] * 65536], [list(range(65536))], "65,536 distinct labels, and the limit is 65,535"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_training_data_is_refused(tagger, X, y, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tagger().fit(X, y)


scalars = st.none() | st.floats() | st.integers() | st.text(max_size=2) | st.binary(max_size=2)
anything = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(scalars, inner, max_size=3)
)
tokens = st.dictionaries(st.sampled_from("abc"), scalars, max_size=2)
labels = st.sampled_from([None, "O", "B-X", "I-X", "E-X", "S-X", "I-Y", "B", ""])


@given(anything, anything, anything)
def test_no_input_crashes(tagger, X, y, weights):
    fitted = tagger(max_iter=1).fit([[{"a": 1}]], [["x"]])
    for call in (lambda: fitted.predict(X), lambda: tagger().fit(X, y, weights)):
        try:
            call()
        except (TypeError, ValueError):
            continue
    assert fitted.predict([[{}]]) == [["x"]]


@pytest.mark.filterwarnings("ignore:y marks entities")
@given(st.lists(st.lists(st.tuples(tokens, labels), max_size=5), max_size=4), st.integers(0, 7))
def test_whatever_is_accepted_gets_a_label_for_each_token(tagger, data, context):
    X, y = ([[pair[side] for pair in sequence] for sequence in data] for side in (0, 1))
    try:
        fitted = tagger(context, max_iter=2, random_state=0).fit(X, y)
    except (TypeError, ValueError):
        return
    X += [[{}], [{}] * 7]
    predicted = fitted.predict(X)
    assert list(map(len, predicted)) == list(map(len, X))
    assert {label for sequence in predicted for label in sequence} <= set(fitted.classes_)
