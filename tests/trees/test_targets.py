import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from crsklearn._documents.targets.element import Element, TargetFormat
from crsklearn._documents.targets.json_writer import ITEM, ROOT
from crsklearn._documents.targets.reading import read_targets
from crsklearn._documents.values.scalars import NumberText, canonical_number
from crsklearn._estimator.state import from_state, to_state


def round_trip(targets):
    roots, form = read_targets(targets)
    form = from_state(json.loads(json.dumps(to_state(form))), TargetFormat)
    return [form.write(root) for root in roots]


def write(examples, *fields):
    """Write a predicted record, given as (tag, text) pairs."""
    children = [Element(tag, {}, [text]) for tag, text in fields]
    return read_targets(examples)[1].write(Element(ROOT, {}, children))


def test_xml_is_read_with_its_raw_texts():
    (root,), form = read_targets(['<a xmlns="u" k="v"> x<!-- c --><![CDATA[<]]><b/> </a>'])
    assert repr(root) == "Element('{u}a', {'k': 'v'}, [' x<', Element('{u}b', {}, []), ' '])"
    assert not form.is_record


@pytest.mark.parametrize(
    "xml",
    [
        "<p>a <i>b</i>, <b>c</b> <br/>\n</p>",
        '<a k="&lt;&amp;&quot;&#10;&#9;&#13;">&lt;&amp;]]&gt;&#13;"é😀</a>',
        '<a xmlns:unused="w" xmlns="u" xmlns:x="v" x:k="1" xml:lang="en"><x:b/><c/></a>',
        '<a xmlns="u"><b xmlns=""><c/></b><d xmlns="v"><e/></d><f/></a>',
        '<a><m:b xmlns:m="u"><m:c/></m:b><m:d xmlns:m="v"/></a>',
        '<a><b xmlns:x="u" x:k="1"/><b/></a>',
        "<a>" * 200 + "x" + "</a>" * 200,
    ],
    ids=lambda xml: xml[:30],
)
def test_xml_round_trips_exactly(xml, tmp_path):
    path = tmp_path / "a.xml"
    path.write_text(xml, "utf-16")
    root = etree.XML(xml)
    assert round_trip([xml, xml.encode(), path, root, root.getroottree()]) == [xml] * 5


def is_xml_character(c):
    return c in "\t\n\r" or " " <= c <= "\ud7ff" or "\ue000" <= c <= "\ufffd" or c > "\uffff"


@given(st.text(st.characters() | st.sampled_from('<&]>"\r\n\0\ud800\uffff'), min_size=1))
def test_any_text_stays_text(text):
    root = etree.XML(read_targets(["<a/>"])[1].write(Element("a", {"k": text}, [text])))
    expected = "".join(c if is_xml_character(c) else "\ufffd" for c in text)
    assert (root.text, root.get("k")) == (expected, expected)


names = st.sampled_from(["a", "{u}a", "{v}a", "{u}b", "{v}b", "{w}c"])
attributes = st.dictionaries(names, st.just("1"))
elements = st.recursive(
    st.builds(Element, names, attributes, st.just([])),
    lambda children: st.builds(Element, names, attributes, st.lists(children, max_size=3)),
    max_leaves=6,
)


@given(elements)
def test_names_keep_their_namespaces_when_prefixes_clash(root):
    examples = ['<x:a xmlns:x="u" x:b=""/>', '<x:a xmlns:x="v" x:a=""/>', '<b xmlns="u"/>']
    (read,), _ = read_targets([read_targets(examples)[1].write(root)])
    assert repr(read) == repr(root)


def test_a_prediction_of_any_depth_is_written():
    root = Element("a", {}, [])
    for _ in range(5000):
        root = Element("a", {}, [root])
    assert read_targets(["<a/>"])[1].write(root).count("</a>") == 5000


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (12.0, "12"),
        (100, "100"),
        (1e-7, "0.0000001"),
        (-0.0, "0"),
        (10**30 + 1, "1" + "0" * 29 + "1"),
        (" +012.50 ", "12.5"),
        ("−.5", "-0.5"),
        ("1e3", "1000"),
        ("1,299", "1299"),
        ("1.299,50", "1299.5"),
        ("1\xa0299,5", "1299.5"),
        ("0,299", "0.299"),
        ("nan", "nan"),
        ("1.2.0", "1.2.0"),
    ],
)
def test_canonical_number(value, expected):
    assert canonical_number(value) == expected


def test_json_is_read_as_elements():
    (root,), form = read_targets([{"a": [1.0, None, True], "b": "", "c": [["x"]]}])
    assert form.is_record
    assert [child.tag for child in root.children] == ["a", "a", "c"]
    number, flag, row = (child.children[0] for child in root.children)
    assert (number, type(number), flag, row.tag) == ("1", NumberText, "true", ITEM)


keys = st.text(max_size=3) | st.sampled_from([ROOT, ITEM, "$", "@id", "#text", "{u}a", "root"])
scalars = [
    st.text(min_size=1),
    st.integers(),
    st.floats(allow_nan=False, allow_infinity=False).map(lambda number: number + 0.0),
    st.booleans(),
]


def records(fields):
    # st.fixed_dictionaries would shuffle the keys.
    return st.tuples(*fields.values()).map(lambda values: dict(zip(fields, values, strict=True)))


def containers(shapes):
    """From strategies for the values of one shape, make those for lists and dicts of them."""
    lists = shapes.map(lambda values: st.lists(values, max_size=3))
    return lists | st.dictionaries(keys, shapes, max_size=3).map(records)


shapes = containers(st.recursive(st.sampled_from(scalars), containers, max_leaves=5))


@given(shapes.flatmap(lambda values: st.lists(values, min_size=1, max_size=3)))
def test_json_round_trips_with_its_types_and_order(targets):
    assert repr(round_trip(targets)) == repr(targets)


@given(keys)
def test_a_key_never_takes_a_reserved_tag(key):
    (root,), _ = read_targets([{key: 1}])
    tag = root.children[0].tag
    assert tag not in (ROOT, ITEM)
    assert tag[0] not in "@#{"


def test_absence_is_written_as_the_examples_show_it():
    full = {"a": "x", "b": "x", "c": "x", "d": ["x"], "e": ["x"], "f": ["x"], "g": "x"}
    examples = [full, {"b": None, "c": "", "d": [], "f": ["x"], "g": "x"}]
    assert round_trip(examples) == examples
    assert write(examples) == {"b": None, "c": "", "d": [], "f": []}


def test_keys_follow_the_order_of_the_examples():
    record = write([{"a": 1, "c": 1}, {"a": 1, "b": 1, "c": 1}], ("c", "1"), ("b", "1"), ("a", "1"))
    assert list(record) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("seen", "texts", "expected"),
    [
        ([1.5], ["12"], 12.0),
        ([1], ["1,200.00"], 1200),
        ([1], ["12.5"], 12.5),
        ([1], ["sold out", "2", "3"], 2),
        ([1.5, None], ["1e999"], None),
        ([True, None], ["maybe"], None),
        ([True], ["False"], False),
        (["x"], ["12"], "12"),
        (["x", 1], ["12"], 12),
        (["x", 1], ["007"], "007"),
        (["x", ["y"]], ["z"], ["z"]),
        ([[1]], ["?"], []),
    ],
)
def test_a_value_takes_the_type_of_its_field(seen, texts, expected):
    record = write([{"a": value} for value in seen], *(("a", text) for text in texts))
    assert repr(record) == repr({"a": expected})


def test_a_recursive_record_may_be_deeper_than_the_examples():
    _, form = read_targets([{"n": 1, "parts": [{"n": 2, "parts": [{"n": 3, "parts": []}]}]}])
    deep = {"n": 0, "parts": []}
    for n in range(5):
        deep = {"n": n, "parts": [deep]}
    assert form.write(read_targets([deep])[0][0]) == deep


def test_numpy_values_and_tuples_become_plain():
    record = {"a": np.float32(0.1), "b": np.arange(2), "c": (np.str_("x"),), "d": np.True_}
    assert repr(round_trip([record])) == repr([{"a": 0.1, "b": [0, 1], "c": ["x"], "d": True}])


def test_json_depth_is_limited():
    record = "x"
    for _ in range(199):
        record = {"a": record}
    assert round_trip([record]) == [record]
    with pytest.raises(ValueError, match="200 levels"):
        read_targets([{"a": record}])


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        (["<a/>", "<a>\n</b>"], "Document 1 of y is not well-formed XML: line 2"),
        ([""], "Document 0 of y is not well-formed"),
        (['{"a": 1}'], "json.loads"),
        (["<a>" * 201 + "</a>" * 201], "200 levels"),
        (["<a/>", {}], "Document 1 of y .* all XML"),
        ([{}, None], "Document 1 of y is None"),
        ([{"a": [{"b": {1}}]}], r"Document 0 of y, field \['a'\]\[0\]\['b'\], is \{1\}"),
        ([{"a": float("nan")}], r"field \['a'\], is nan. Use None"),
        ([{"a": {1: 2}}], r"field \['a'\], has the key 1"),
    ],
)
def test_bad_targets_are_explained(targets, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read_targets(targets)
