from concurrent.futures import ThreadPoolExecutor

import lxml.html
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from crsklearn._compat.format1 import Format1HtmlReader
from crsklearn._documents import input as document_input
from crsklearn._documents.input import read_documents
from crsklearn._documents.readers import READERS, choose_reader

XHTML = (
    '<?xml version="1.0"?><!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "x.dtd">'
    '<html xmlns="http://www.w3.org/1999/xhtml"><body>a&nbsp;b</body></html>'
)


def detect_format(documents):
    return choose_reader(documents).kind


def parse_source(document, source_format, index, *, as_released=False):
    reader = Format1HtmlReader if as_released else READERS[source_format]
    return reader().read(document, index, ())


def text_of(document, source_format, **options):
    return "".join(parse_source(document, source_format, 0, **options).raws)


def test_documents_are_read_by_position():
    assert read_documents(pd.Series(["a", "b"], index=[1, 0])) == ["a", "b"]
    assert read_documents(np.array(["a", "b"])) == ["a", "b"]
    assert read_documents(iter(row) for row in ["ab", "c"]) == [["a", "b"], ["c"]]


@pytest.mark.parametrize("bare", ["<a/>", b"<a/>", {"a": 1}, etree.XML("<a><b/></a>")])
def test_a_bare_document_is_refused(bare):
    with pytest.raises(TypeError, match=r"pass \[y\]"):
        read_documents(bare, "y")


def test_a_table_is_refused():
    with pytest.raises(TypeError, match="one of its columns"):
        read_documents(pd.DataFrame({"page": ["<a/>"]}))


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ("<!DOCTYPE html><odd>", "html"),
        ("<!-- <saved> --><HTML><odd>", "html"),
        ('<base href="/"><!doctype html><odd>', "html"),
        (XHTML, "html"),
        ("Price: <b>12<br><my-widget><svg><path/></svg><script>a<z</script>", "html"),
        ("<p>é".encode("utf-16"), "html"),
        ("<product-card><h1>Sofa</h1></product-card>", "html"),
        ("<purchase-order><line-item/><title/></purchase-order>", "xml"),
        (lxml.html.fromstring("<odd>x</odd>"), "html"),
        ("<record><title>unclosed</record>", "xml"),
        ("<article><front><title>unclosed</front><body/></article>", "xml"),
        ("<feed><html/></feed>", "xml"),
        ('<?xml version="1.0"?><table/>', "xml"),
        ("<книга/>", "xml"),
        (etree.XML("<record/>").getroottree(), "xml"),
    ],
)
def test_format_is_detected_despite_a_blank_page(document, expected):
    assert detect_format([" ", document]) == expected


def test_detection_looks_at_every_document():
    assert detect_format(["<data><a/></data>", "<data><row/></data>"]) == "xml"
    assert detect_format([[], ["a"]]) == "segments"
    with pytest.raises(ValueError, match=r"Document 0 .* HTML\. Document 1 .* XML"):
        detect_format(["<html/>", "<record/>"])
    with pytest.raises(ValueError, match="never taken for a path"):
        detect_format(["pages/1"])


@pytest.mark.parametrize("source_format", ["html", "xml"])
@pytest.mark.parametrize(
    "location", ["1.html", "my pages/1.HTM", r"C:\feeds\1.xml", "https://shop.example/?id=1"]
)
def test_a_location_is_not_read_as_a_page_of_text(location, source_format):
    with pytest.raises(ValueError, match=r"Document 3 of X .* never taken for a path"):
        parse_source(location, source_format, 3)
    assert text_of(f"<p>{location}</p>", source_format) == location


@pytest.mark.parametrize("text", ["Not found", "Moved to https://shop.example/", "a.html is gone"])
def test_a_page_may_be_plain_text(text):
    assert text_of(text, "html") == text


@pytest.mark.parametrize(
    ("page", "encoding", "text"),
    [
        ("<p>{}", "utf-8", "é€"),
        ("<p>{}", "cp1252", "é€"),
        ("<p>{}", "utf-16", "é€"),
        ("<p>{}", "utf-16-be", "é€"),
        ("<meta charset=latin1><p>{}", "utf-8-sig", "é€"),
        ("<meta charset=ISO-8859-1><p>{}", "cp1252", "é€"),
        ("<meta charset=utf-16><p>{}", "utf-8", "é€"),
        ("<meta charset=nonsense><meta charset=hex><p>{}", "utf-8", "é€"),
        ("<!-- <meta charset=koi8-r> --><p>{}", "utf-8", "é€"),
        (
            '<meta http-equiv=Content-Type content="text/html; charset=koi8-r"><p>{}',
            "koi8-r",
            "жук",
        ),
        ('<?xml version="1.0" encoding="Shift_JIS"?><html>{}</html>', "cp932", "日本①"),
    ],
)
def test_html_is_read_in_its_encoding(page, encoding, text):
    assert text_of(page.format(text).encode(encoding), "html", as_released=True) == text
    assert text_of(page.format(text), "html") == text
    # A browser needs a mark for UTF-16, and a few words to guess an undeclared encoding.
    if (page, encoding) == ("<p>{}", "cp1252"):
        text = "Un café coûte 2 € à Paris"
    if encoding != "utf-16-be":
        assert text_of(page.format(text).encode(encoding), "html") == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_xml_is_read_in_its_encoding(encoding, tmp_path):
    xml = f'<?xml version="1.0" encoding="{encoding}"?><a>é</a>'
    path = tmp_path / "a.xml"
    path.write_text(xml, encoding)
    for document in (xml, "\ufeff" + xml, path.read_bytes(), path):
        assert text_of(document, "xml") == "é"


@pytest.mark.parametrize("source_format", ["html", "xml"])
@pytest.mark.parametrize("blank", ["", " \n", b"", b"\xef\xbb\xbf\r\n"])
def test_a_blank_page_has_no_leaf(blank, source_format):
    assert parse_source(blank, source_format, 0).texts == [""]


@pytest.mark.parametrize(
    "page",
    [
        "<p>a\0<!-- c -->b",
        "<html><body>a</body></html><p>b",
        "<html><body>a</body></html>b",
        "<html/>a<p>b",
        "<font>" * 2000 + "a<p>b",
    ],
    ids=lambda page: repr(page[:30]),
)
def test_html_is_never_cut_short(page):
    assert text_of(page, "html") == text_of(page, "html", as_released=True) == "ab"


@pytest.mark.parametrize("source_format", ["html", "xml"])
def test_a_huge_text_is_kept_whole(source_format):
    assert len(text_of(f"<p>{'x' * 10_000_001}</p>", source_format)) == 10_000_001


@given(st.text() | st.binary())
def test_anything_is_html(page):
    assert parse_source(page, "html", 0).tags[0] == "html"


@given(st.lists(st.text(st.characters())))
def test_segments_come_back_as_they_are(segments):
    assert parse_source(tuple(segments), "segments", 0).raws[1:] == [
        s for s in segments if s.strip()
    ]


@pytest.mark.parametrize(
    ("document", "source_format", "message"),
    [
        (None, "html", "Document 3 of X is None"),
        (["a"], "xml", "a document is expected"),
        ("<a/>", "segments", "list of segments"),
        (["a", 1], "segments", "segment 1"),
    ],
)
def test_a_document_of_the_wrong_type_is_named(document, source_format, message):
    with pytest.raises(TypeError, match=message):
        parse_source(document, source_format, 3)


def test_a_given_element_is_read_like_its_markup_and_left_alone():
    markup = b"<r><a>x<!-- c -->y<?pi?>z</a>tail</r>"
    given = etree.XML(markup)
    source = parse_source(given[0], "xml", 0)
    assert (source.tags, source.texts) == (["a"], ["", "xyz"])
    assert etree.tostring(given) == markup


def test_malformed_xml_names_its_file_and_line(tmp_path):
    path = tmp_path / "broken.xml"
    path.write_text("<a>\n<b>\n</a>")
    with pytest.raises(ValueError, match=r"Document 7 of X \(.*broken.xml\).* line 3"):
        parse_source(path, "xml", 7)


def test_threads_get_their_own_errors():
    def fault(line):
        with pytest.raises(ValueError, match=f"line {line}:"):
            parse_source("<a>" + "\n" * (line - 1) + "</b>", "xml", 0)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fault, range(1, 200)))


def test_internal_entities_are_expanded():
    assert text_of('<!DOCTYPE a [<!ENTITY e "<b>x</b>">]><a>&e;&amp;</a>', "xml") == "x&"


@pytest.mark.parametrize(
    "template",
    [
        '<!DOCTYPE a SYSTEM "{dtd}"><a>&e;</a>',
        '<!DOCTYPE a SYSTEM "{dtd}"><a b="&e;"/>',
        '<!DOCTYPE a [<!ENTITY e SYSTEM "{text}">]><a>&e;</a>',
        '<!DOCTYPE a [<!ENTITY % p SYSTEM "{dtd}">%p;]><a>&e;</a>',
    ],
)
def test_an_external_entity_is_neither_read_nor_dropped(template, tmp_path):
    dtd, text = tmp_path / "a.dtd", tmp_path / "e.txt"
    dtd.write_text('<!ENTITY e "x">')
    text.write_text("x")
    with pytest.raises(ValueError, match="never read"):
        parse_source(template.format(dtd=dtd.as_uri(), text=text.as_uri()), "xml", 0)


def test_an_external_dtd_is_not_opened(tmp_path):
    dtd = tmp_path / "a.dtd"
    dtd.write_text("not a DTD")
    assert text_of(f'<!DOCTYPE a SYSTEM "{dtd.as_uri()}"><a>x</a>', "xml") == "x"


def test_an_unresolved_entity_in_a_given_element_is_refused():
    root = etree.Element("a")
    root.append(etree.Entity("e"))
    with pytest.raises(ValueError, match="unresolved entity &e;"):
        parse_source(root, "xml", 0)


def test_entity_expansion_is_limited():
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(7))
    with pytest.raises(ValueError, match="expand beyond the limit"):
        parse_source(f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e7;</a>', "xml", 0)


def test_depth_is_limited():
    markup = "<div>" * 2049 + "</div>" * 2049
    root = leaf = etree.Element("a")
    for _ in range(2048):
        leaf = etree.SubElement(leaf, "a")
    for document, source_format in [(markup, "html"), (markup, "xml"), (root, "xml")]:
        with pytest.raises(ValueError, match="2,048 levels"):
            parse_source(document, source_format, 0)
    assert parse_source(root[0], "xml", 0).tags[0] == "a"


def test_size_is_limited(monkeypatch):
    monkeypatch.setattr(document_input, "MAX_SIZE", 2**20)
    with pytest.raises(ValueError, match="limit of 1 MiB"):
        parse_source("x" * (2**20 + 1), "html", 0)


@pytest.mark.parametrize(
    ("source_format", "make"),
    [
        ("html", lambda n: "<p>" * n),
        ("html", lambda n: "<p>a" * (n // 2)),
        ("xml", lambda n: b"<a>" + b"<b/>" * n + b"</a>"),
        ("json", lambda n: {"a": [1] * (n // 2)}),
        ("text", lambda n: "a" + "\n" * n),
        ("segments", lambda n: ["a"] * n),
    ],
)
def test_the_number_of_elements_and_texts_is_limited(source_format, make, monkeypatch):
    monkeypatch.setattr(document_input, "MAX_PARTS", 2000)
    assert parse_source(make(1990), source_format, 0).tags
    with pytest.raises(ValueError, match=r"Document 0 of X .* limit of 2,000 elements and texts"):
        parse_source(make(2010), source_format, 0)


@pytest.mark.parametrize("source_format", ["html", "xml"])
def test_the_number_of_attributes_is_limited(source_format, monkeypatch):
    monkeypatch.setattr(document_input, "MAX_PARTS", 2000)
    monkeypatch.setattr(document_input, "MAX_ATTRIBUTES", 3000)
    row = '<i a="1" b="2" c="3" d="4">====</i>'
    assert parse_source(f"<p>{row * 740}</p>", source_format, 0).tags
    with pytest.raises(ValueError, match=r"Document 0 of X .* limit of 3,000 attributes"):
        parse_source(f"<p>{row * 760}</p>", source_format, 0)
