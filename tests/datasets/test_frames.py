import io
import sys

import pandas as pd
import pytest

from crsklearn.datasets import from_frame, to_frame

WORDS = [["NA", "b"], ["c"]]
CASES = {
    "words": (WORDS, [["O", None], ["B-X"]], {}),
    "tuples": ([[("a", "DT"), ("b", "NN")], [("c", "NN")]], [[1, None], [2**60 + 1]], {}),
    "no labels": (WORDS, None, {"target": None}),
    "feature dicts": ([[{"w": "a", "n": 1}, {"up": True}]], [["x", "y"]], {"as_dicts": True}),
    "trees": (
        [[{"form": "a", "upos": "DET"}, {"form": "b", "upos": "NOUN"}], [{"form": "c"}]],
        [[(2, "det"), (0, "root")], [None]],
        {"target": ["head", "deprel"], "as_dicts": True},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_round_trip_keeps_values_and_types(case):
    X, y, options = CASES[case]
    assert repr(from_frame(to_frame(X, y), **options)) == repr((X, y))


def test_columns_take_the_given_names():
    frame = to_frame([[("a", "DT")]], [["O"]], sequence="s", columns=["w", "pos"], target="ner")
    assert frame.to_dict("list") == {"s": [0], "w": ["a"], "pos": ["DT"], "ner": ["O"]}
    assert from_frame(frame, sequence="s", columns="pos", target="ner") == ([["DT"]], [["O"]])


@pytest.mark.parametrize("dtype", [None, "category", "convert"])
def test_a_csv_file_with_gaps_in_any_order_of_ids(dtype):
    frame = pd.read_csv(io.StringIO("doc,s,word,label\n2,1,a,3\n2,1,b,\n1,1,c,4\n"))
    frame.index = [5, 5, 0]
    if dtype:
        frame = frame.convert_dtypes() if dtype == "convert" else frame.astype(dtype)
    expected = [["a", "b"], ["c"]], [[3, None], [4]]
    assert repr(from_frame(frame, sequence=["doc", "s"])) == repr(expected)


def test_an_empty_label_is_not_known():
    frame = pd.read_csv(io.StringIO("sequence,word,label\n1,NA,O\n1,b,\n"), keep_default_na=False)
    assert from_frame(frame) == ([["NA", "b"]], [["O", None]])


@pytest.mark.parametrize(
    ("csv", "message"),
    [
        ("s,word,label\n1,a,O", "sequence= needs one column named 'sequence'"),
        ("sequence,word,tag\n1,a,O", "target= needs one column named 'label'"),
        ("sequence,label\n1,O", "no column for columns="),
        ("sequence,word,label\n1,a,O\n,b,O", "position 1.*ffill"),
        ("sequence,word,label\n1,a,O\n1,null,O", "position 1.*keep_default_na"),
        ("sequence,word,label\n1,a,O\n2,b,O\n1,c,O", "sequence 1 comes back at position 2"),
    ],
)
def test_an_unclear_frame_is_refused(csv, message):
    with pytest.raises(ValueError, match=message):
        from_frame(pd.read_csv(io.StringIO(csv)))


@pytest.mark.parametrize(
    ("X", "y", "options", "message"),
    [
        ([["a"], []], None, {}, "Sequence 1 is empty"),
        ([["a", ("b", "NN")]], None, {}, "Sequence 0, token 1 in X"),
        ([["a", {"w": "b"}]], None, {}, "Sequence 0, token 1 in X"),
        ([["a"]], [["O", "O"]], {}, "X has length 1"),
        ([["a"]], None, {"columns": ["w", "pos"]}, "columns must have 1 name"),
        ([[{"w": "a"}]], None, {"columns": "form"}, "no token has that key"),
        ([[{"label": "a"}]], [["O"]], {}, "'label' is there twice"),
    ],
)
def test_what_makes_no_table_is_refused(X, y, options, message):
    with pytest.raises(ValueError, match=message):
        to_frame(X, y, **options)


def test_pandas_is_asked_for_only_when_needed(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        to_frame(WORDS)
