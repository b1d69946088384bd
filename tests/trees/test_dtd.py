import re
from io import StringIO
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from crsklearn._documents.targets.dtd import Declaration, read_dtd, write_dtd

DTD = """<?xml version="1.0" encoding="iso-8859-1"?>
<!ENTITY % inline "é | x:b">
<!ELEMENT doc (p+, é?)>
<!ELEMENT p (#PCDATA | %inline;)*>
<!ELEMENT é EMPTY>
<!ELEMENT x:b ANY>
<!ATTLIST p kind (a | b) "a" version CDATA #FIXED "1" id ID #IMPLIED>
<!ATTLIST undeclared id ID #IMPLIED>
"""


def test_every_kind_of_content_is_read_from_every_form(tmp_path):
    path = tmp_path / "doc.dtd"
    path.write_text(DTD, "latin-1")
    names, none = ["doc", "p", "é", "b"], frozenset()
    expected = {
        "doc": Declaration({"p": True, "é": False}, False, {"p": 0, "é": 1}, none),
        "p": Declaration({"é": True, "b": True}, True, {"é": 0, "b": 0}, {"kind", "version"}),
        "é": Declaration({}, False, {}, none),
        "x:b": Declaration(dict.fromkeys(names, True), True, dict.fromkeys(names, 0), none),
    }
    for schema in (
        DTD,
        path.read_bytes(),
        path,
        etree.DTD(str(path)),
        write_dtd(etree.DTD(str(path))),
    ):
        assert read_dtd(schema) == expected


@pytest.mark.parametrize(
    ("model", "ranks", "repeating"),
    [
        ("(a, (b | c)*, d?)", [0, 1, 1, 2], "bc"),
        ("(a, (b, c)+, d)", [0, 1, 1, 2], "bc"),
        ("((a | b), c, d)", [0, 0, 1, 2], ""),
        ("(a, b, a, c, d)", [0, 0, 1, 2], "a"),
        ("((a, b, c, d) | (b, d))", [0, 1, 2, 3], ""),
        ("(((a, b) | (b, a)), (c, d*))", [0, 0, 1, 2], "d"),
    ],
)
def test_groups_give_order_and_repetition(model, ranks, repeating):
    declaration = read_dtd(f"<!ELEMENT r {model}>")["r"]
    assert declaration.ranks == dict(zip("abcd", ranks, strict=True))
    assert declaration.children == {name: name in repeating for name in "abcd"}


def groups(members):
    return st.builds(
        lambda parts, separator, suffix: f"({separator.join(parts)}){suffix}",
        st.lists(members, min_size=1, max_size=3),
        st.sampled_from(",|"),
        st.sampled_from(["", "", "?", "*", "+"]),
    )


@given(groups(st.recursive(st.sampled_from("abc"), groups, max_leaves=3)))
def test_nothing_that_the_model_allows_is_ruled_out(model):
    children, _, ranks, _ = read_dtd(f"<!ELEMENT r {model}>")["r"]
    allowed = re.compile(model.replace(",", ""))
    for size in range(5):
        for word in filter(allowed.fullmatch, map("".join, product("abc", repeat=size))):
            assert all(children[name] or word.count(name) == 1 for name in word)
            assert all(ranks[first] <= ranks[second] for first, second in combinations(word, 2))


def test_an_included_file_is_not_read(tmp_path):
    module = tmp_path / "module.dtd"
    module.write_text("<!ELEMENT a EMPTY>")
    with pytest.raises(ValueError, match=r"includes .*module.dtd.* never read"):
        read_dtd(f'<!ENTITY % module SYSTEM "{module.as_uri()}">%module;')


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("<!ELEMENT a EMPTY>\n<!ELEMENT b (", "line 2"),
        ("<!ELEMENT a EMPTY>%missing;", "missing"),
        ("book.dtd", "pathlib.Path"),
        ("<schema/>", "not a valid DTD"),
        ("", "declares no element"),
        (StringIO(), "must be a DTD"),
    ],
)
def test_a_bad_schema_is_explained(schema, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read_dtd(schema)
