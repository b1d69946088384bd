"""OCR boxes, PDF, JSON and plain text as sources. Matplotlib draws the PDFs."""

import io
import json
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from functools import cache

import numpy as np
import pytest
from lxml import etree
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from crsklearn import TreeTransformer

SHOPS = ["Corner Café", "Book Nook", "Tool Shed", "Green Grocer", "Old Mill", "Tea House"]
RECORDS = [{"shop": shop, "total": 11.25 + 7 * n} for n, shop in enumerate(SHOPS)]
NEW = {"shop": "Zoë Fine Wares", "total": 204.75}


def rows(record):
    total = record["total"]
    return [[record["shop"]], ["Net sum", f"{total - 2}"], ["To pay", f"{total}"], ["Bye now"]]


def boxes(record, slope=0.0, unit=1):
    found = []
    for row, texts in enumerate(rows(record)):
        for column, text in enumerate(texts):
            left, right = 400 * column, 400 * column + 8 * len(text)
            top = 22 * row + slope * (left + right) / 2
            found.append((text, tuple(unit * edge for edge in (left, top, right, top + 16))))
    return found


def draw(*pages, turns=0, font_type=42):
    """A page is a list of texts, each with its distance from the left and the top in points."""
    with rc_context({"pdf.fonttype": font_type}), PdfPages(file := io.BytesIO()) as pages_out:
        for texts in pages:
            figure = Figure((600 / 72, 600 / 72))
            for text, left, top in texts:
                x, y = (40 + left) / 600, 1 - (40 + top) / 600
                for _ in range(turns):
                    x, y = 1 - y, x
                style = {"rotation": 90 * turns, "rotation_mode": "anchor", "family": "monospace"}
                figure.text(x, y, text, size=10, **style)
            pages_out.savefig(figure)
    return file.getvalue()


def placed(record):
    return [(text, left, top) for text, (left, top, _, _) in boxes(record)]


WRITERS = {
    "boxes": boxes,
    "pdf": lambda record: draw(placed(record)),
    "json": lambda record: {"by": {"full name": record["shop"]}, "sums": [1, record["total"]]},
    "text": lambda record: "\n\n".join(": ".join(texts) for texts in rows(record)),
    "html": lambda record: "<html><h1>{shop}</h1><p>{total}".format(**record),
    "segments": lambda record: [text for texts in rows(record) for text in texts],
}
XPATHS = {
    "boxes": ["/page/row[1]/box", "/page/row[3]/box[2]"],
    "pdf": ["/page/row[1]/box", "/page/row[3]/box[2]"],
    "json": ["/by/*[name()='full name']", "/sums[2]"],
    "text": ["/line[1]", "/line[5]"],
    "segments": [None, None],
}


@cache
def fitted(kind, method="building"):
    return TreeTransformer(method=method, random_state=0).fit(map(WRITERS[kind], RECORDS), RECORDS)


def found(kind, document, method="building"):
    return [(each.value, each.xpath) for each in fitted(kind, method).extract([document])[0]]


def expected(kind):
    return list(zip(NEW.values(), XPATHS[kind], strict=True))


@pytest.mark.parametrize("method", ["building", "selecting"])
@pytest.mark.parametrize("kind", XPATHS)
def test_each_format_is_recognised_learned_and_stored(kind, method):
    model, document = fitted(kind, method), WRITERS[kind](NEW)
    assert model.source_format_ == kind
    assert found(kind, document, method) == expected(kind)
    assert pickle.loads(pickle.dumps(model)).predict([document]) == [NEW]


def test_rows_go_on_over_the_pages_of_a_pdf():
    def invoice(size, per_page=9):
        items = [{"item": f"{SHOPS[n]} voucher", "sum": size + 3.25 * n} for n in range(size)]
        pages = []
        for first in range(0, size, per_page):
            pages.append([("Description", 0, 0), ("Amount", 400, 0)])
            for n, each in enumerate(items[first : first + per_page], 1):
                pages[-1] += [(each["item"], 0, 20 * n), (f"{each['sum']:.2f}", 400, 20 * n)]
        return draw(*pages), items

    model = TreeTransformer(random_state=0).fit(*zip(*map(invoice, range(2, 7)), strict=True))
    document, items = invoice(6, per_page=4)
    assert model.predict([document]) == [items]


@pytest.mark.parametrize("kind", WRITERS)
def test_another_format_is_refused(kind):
    others = [write(NEW) for other, write in WRITERS.items() if other != kind]
    others += [json.dumps(NEW)] * (kind != "json") + ["in/new.pdf", "https://a.example/1", None]
    for document in others:
        # A page needs no tag, and any string is a text.
        is_text = kind == "text" and document in (WRITERS["html"](NEW), json.dumps(NEW))
        if not is_text and (kind, document) != (
            "html",
            WRITERS["text"](NEW),
        ):
            with pytest.raises((TypeError, ValueError), match="Document 0 of X"):
                fitted(kind).predict([document])


def test_examples_of_two_formats_are_refused():
    with pytest.raises(
        ValueError, match=r"1 of X looks like JSON\. Document 0 of X looks like PDF"
    ):
        TreeTransformer().fit([WRITERS["pdf"](NEW), json.dumps(NEW)], RECORDS[:2])


@pytest.mark.parametrize("kind", ["boxes", "json"])
def test_an_empty_first_example_does_not_decide_the_format(kind):
    model = TreeTransformer().fit([[], *map(WRITERS[kind], RECORDS)], [{}, *RECORDS])
    assert model.source_format_ == kind


# Boxes


@pytest.mark.parametrize("unit", [1, 1e-3, 40])
@pytest.mark.parametrize("slope", [0, 0.03, -0.045])
def test_boxes_are_read_in_any_order_unit_and_slight_skew(slope, unit):
    document = boxes(NEW, slope, unit)
    random.Random(0).shuffle(document)
    assert found("boxes", document) == expected("boxes")


def test_boxes_may_be_lists_or_arrays():
    flat = [[text, *edges] for text, edges in boxes(NEW)]
    nested = [[text, np.array(edges)] for text, edges in boxes(NEW)]
    documents = [nested, flat, np.array(flat, object), np.array(flat), iter(nested)]
    assert fitted("boxes").predict(documents) == [NEW] * 5


@pytest.mark.parametrize(
    "box",
    ["a1234", ("a", (1, 2, 3)), (5, (0, 0, 1, 1)), ("a", (5, 0, 1, 1)), ("a", (0, 0, np.nan, 1))],
)
def test_a_bad_box_is_named(box):
    with pytest.raises((TypeError, ValueError), match=r"Document 0 of X has .* box 1"):
        fitted("boxes").predict([[boxes(NEW)[0], box]])


def test_boxes_may_have_no_size_or_text():
    assert len(fitted("boxes").predict([[("a", (0, 0, 0, 0))] * 2, [(" ", (0, 0, 1, 1))]])) == 2


# PDF


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("part", ["phrase", "word", "letter"])
def test_a_phrase_is_one_box_however_it_is_drawn(part, turns):
    texts = []
    for text, left, top in placed(NEW):
        for piece in {"phrase": [text], "word": text.split(), "letter": text}[part]:
            texts += [(piece, left, top)] * (piece != " ")
            left += 6.02 * (len(piece) + (part == "word"))  # the width of a letter
    random.Random(0).shuffle(texts)
    assert found("pdf", draw(texts, turns=turns)) == expected("pdf")


def test_pages_are_counted_and_may_be_blank():
    values = found("pdf", draw([], placed(NEW), font_type=3))
    assert values == [(value, path.replace("page", "page[2]")) for value, path in expected("pdf")]


def test_an_unreadable_pdf_is_named_with_the_cause(tmp_path):
    whole, key = WRITERS["pdf"](NEW), b"<" + b"ab" * 32 + b">"
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >> /Root" % (key, key)
    causes = {
        "no text": draw([]),
        "damaged": whole[:900],
        "encrypted": whole.replace(b"/Root", lock),
    }
    for cause, content in causes.items():
        (tmp_path / "a.pdf").write_bytes(content)
        with pytest.raises(ValueError, match=rf"Document 0 of X \(.*a\.pdf\) .*{cause}"):
            fitted("pdf").predict([tmp_path / "a.pdf"])


def test_pdfs_are_read_in_threads():
    model, documents = fitted("pdf"), [WRITERS["pdf"](each) for each in RECORDS] * 20
    assert copy(model).set_params(n_jobs=4).predict(documents) == RECORDS * 20
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda each: model.predict([each])[0], documents)) == RECORDS * 20


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ImportError, match=r"crsklearn\[pdf\]"):
        TreeTransformer().fit([b"%PDF-1.4"], [NEW])


# JSON


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_as_text_is_read_like_its_objects(encoding, tmp_path):
    text = json.dumps(WRITERS["json"](NEW), ensure_ascii=False, indent=2)
    (tmp_path / "a").write_text(text, encoding)
    for document in (text, text.encode(encoding), tmp_path / "a"):
        assert found("json", document) == expected("json")
        assert TreeTransformer().fit([document], [NEW]).source_format_ == "json"


@pytest.mark.parametrize("method", ["building", "selecting"])
@pytest.mark.parametrize("number", ["1.234", "-12.5", "1.5e3", "25E-4", "1000"])
def test_json_numbers_keep_their_meaning(number, method):
    text = f'{{"by": {{"full name": "Tea Shed"}}, "sums": [1, {number}]}}'
    model = pickle.loads(pickle.dumps(fitted("json", method))).set_params(min_confidence=0)
    for record in model.predict([text, json.loads(text, parse_float=np.float64)]):
        assert record["total"] == json.loads(number)


def test_a_list_of_dicts_becomes_xml():
    X = [[{"name": name} for name in SHOPS[start : start + 3]] for start in range(4)]
    y = ["<all>" + "".join(f"<s>{row['name']}</s>" for row in each) + "</all>" for each in X]
    model = TreeTransformer(random_state=0).fit(X[1:], y[1:])
    assert etree.fromstring(model.predict(X)[0]).xpath("s/text()") == SHOPS[:3]
    assert [each.xpath for each in model.extract(X)[0]] == [f"/item[{n}]/name" for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('{"a": 1,\n "b": }', "line 2 column 7"),
        ('{"a": 1, "a": 2}', "'a' twice"),
        ({"a": {1}}, "JSON has no set"),
        ("12", "single JSON value"),
        *(('{"a":' * n + "1" + "}" * n, "deeper than the limit of 500") for n in (501, 100_000)),
    ],
    ids=range(6),
)
def test_bad_json_is_named(document, message):
    with pytest.raises(ValueError, match=f"Document 0 of X .*{message}"):
        fitted("json").predict([document])


def test_json_may_be_as_deep_as_the_limit():
    document = '{"a":' * 500 + '"deep"' + "}" * 500
    assert TreeTransformer().fit([document], [{"a": "deep"}]).explained_ == 1


# Text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_files_are_read_however_they_are_saved(encoding, newline, tmp_path):
    (tmp_path / "a").write_text(WRITERS["text"](NEW), encoding, newline=newline)
    assert found("text", tmp_path / "a") == expected("text")


@pytest.mark.parametrize("start", ["From: Ann <ann@a.example>", "[1] Ann", "{name}"])
def test_brackets_do_not_hide_plain_text(start):
    X = [f"{start}\n{WRITERS['text'](each)}" for each in RECORDS]
    assert TreeTransformer().fit(X, RECORDS).source_format_ == "text"


def test_markup_can_be_read_as_text_on_request():
    X = [f"<ann> hello\n{WRITERS['text'](each)}" for each in RECORDS]
    assert TreeTransformer(source_format="text").fit(X, RECORDS).predict(X) == RECORDS


def test_binary_data_is_not_text():
    with pytest.raises(ValueError, match="Document 0 of X is binary data"):
        fitted("text").predict([b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
