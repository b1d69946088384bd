"""Mistakes by their kind, and the page that lists them."""

import json
from random import Random

import lxml.html
import pytest

from crsklearn import RelationExtractor, SpanExtractor, TreeTransformer
from crsklearn.inspection import compare
from crsklearn.inspection._differences import mark_differences
from crsklearn.metrics import field_report
from tests.relations.test_extractor import TRAIN
from tests.spans.notes import NESTED, notes


def kinds(comparison):
    return sorted((each.label, each.kind) for each in comparison.mistakes)


@pytest.fixture(scope="module")
def extractor():
    return SpanExtractor(random_state=0).fit(*notes(120, forms=NESTED))


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        ([(0, 4, "PER"), (14, 18, "LOC")], []),
        ([(0, 4, "ORG"), (14, 18, "LOC")], [("ORG", "wrong label")]),
        ([(0, 10, "PER"), (14, 18, "LOC")], [("PER", "wrong bounds")]),
        ([(0, 4, "PER"), (5, 10, "V")], [("LOC", "extra"), ("V", "missed")]),
        ([(0, 18, "S"), (0, 4, "X"), (14, 18, "LOC")], [("S", "missed"), ("X", "wrong label")]),
        ([(0, 4, "PER"), ...], []),
    ],
)
def test_the_kinds_of_a_span(extractor, truth, expected):
    assert kinds(compare(extractor, ["Kalo lives in Mira."], [truth])) == expected


def test_nested_spans_show_where_each_starts(extractor):
    page = compare(extractor, ["She works for the Bank of Mira these days."]).to_html()
    shown = lxml.html.fromstring(page).find_class("text")[0].text_content()
    words = [word for word in shown.replace("]", "] ").split() if not word[0].isdigit()]
    assert " ".join(words) == "She works for [ORGthe Bank of [LOCMiraLOC ORG these days."


@pytest.mark.parametrize(
    ("spans", "relations", "expected"),
    [
        ([(0, 4, "P"), (12, 17, "O")], [(0, 1, "works_at")], []),
        ([(0, 4, "P"), (12, 17, "O")], [(1, 0, "works_at")], [("→ works_at", "wrong direction")]),
        ([(0, 4, "P"), (12, 17, "O")], [(0, 1, "sued")], [("→ sued", "wrong label")]),
        ([(0, 4, "P"), (12, 17, "O")], [], [("→ works_at", "extra")]),
        (
            [(0, 4, "P"), (12, 19, "O")],
            [(0, 1, "works_at")],
            [("O", "wrong bounds"), ("→ works_at", "wrong bounds")],
        ),
    ],
)
def test_the_kinds_of_a_relation(relating, spans, relations, expected):
    comparison = compare(
        relating, ["Cleo joined Hooli ."], [{"spans": spans, "relations": relations}]
    )
    assert kinds(comparison) == expected
    assert "Cleo (P) → works_at → Hooli (O)" in comparison.to_html()
    assert "Cleo (P) → works_at → Hooli (O)" in repr(comparison)


@pytest.fixture(scope="module")
def relating():
    return RelationExtractor(random_state=0).fit(*TRAIN)


def listing(rows):
    cells = "".join(f"<tr><td class=a>{name}<td class=b>{town}" for name, town in rows)
    return f"<table>{cells}</table>"


def records(rows):
    return {"rows": [{"name": name, "town": town} for name, town in rows]}


ROWS = [("Ada Ek", "Oslo"), ("Bo Li", "Lima"), ("Cy Orr", "Rome")]


@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        (ROWS[::-1], []),
        ([("Ada Ek", "Lima"), ("Bo Li", "Oslo"), ROWS[2]], [("rows/town", "wrong row")] * 2),
        ([("Ada", "Oslo"), *ROWS[1:]], [("rows/name", "wrong bounds")]),
        ([("Ada Ek", "Bern"), *ROWS[1:]], [("rows/town", "wrong value")]),
        (ROWS[1:], [("rows/name", "extra"), ("rows/town", "extra")]),
        ([("Di", "Bern"), *ROWS], [("rows/name", "missed"), ("rows/town", "missed")]),
        (
            [("Oslo", "Ada Ek"), *ROWS[1:]],
            [("rows/name", "wrong field"), ("rows/town", "wrong field")],
        ),
    ],
)
def test_the_kinds_of_a_value(truth, expected):
    model = TreeTransformer(random_state=0).fit([listing(ROWS)], [records(ROWS)])
    comparison = compare(model, [listing(ROWS)], [records(truth)])
    assert kinds(comparison) == expected
    paired = [row for each in comparison.mistakes for row in each[3:] if row]
    assert set(paired) == {row for row in comparison.documents[0] if row.verdict != "right"}


def test_a_value_from_a_script_is_placed_by_its_keys():
    def page(name):
        data = json.dumps({"offers": [{"seller": "Us"}, {"seller": name}]})
        return f"<script type=application/ld+json>{data}</script><p>Welcome"

    names = ["Ada Ek", "Bo Li", "Cy Orr"]
    model = TreeTransformer(random_state=0).fit(map(page, names), [{"by": n} for n in names])
    assert "script · offers[1].seller" in compare(model, [page("Di Vu")]).to_html()


@pytest.mark.parametrize("size", [3, 300, 30_000])
def test_a_difference_is_marked_however_long_the_values_are(size):
    r = Random(size)
    words = [f"w{r.randrange(999)}" for _ in range(size)]
    one, other = (" ".join([*words, word, *words]) for word in ("<b>red", "blue"))
    found, expected = mark_differences(one, other)
    assert ("<del>&lt;b&gt;red</del>" in found, "<ins>blue</ins>" in expected) == (True, True)
    assert len(found) < 300


@pytest.mark.parametrize(
    ("found", "truth", "expected"),
    [
        (
            [("Bo Li", "A"), ("Cy Orr", "C")],
            [("Ada Ek", "A"), ("Bo Li", "B"), ("Cy Orr", "C")],
            [("rows/name", "missed"), ("rows/town", "missed"), ("rows/town", "wrong row")],
        ),
        (
            [("Ada Ek", "A"), ("Bo Li", "A")],
            [("Ada Ek", "B"), ("Bo Li", "A")],
            [("rows/town", "wrong value")],
        ),
    ],
)
def test_a_value_that_recurs_by_chance_moves_no_row(found, truth, expected):
    model = TreeTransformer(random_state=0, min_confidence=0).fit([listing(ROWS)], [records(ROWS)])
    assert kinds(compare(model, [listing(found)], [records(truth)])) == expected


def test_decomposed_accents_are_no_mistake():
    rows = [("Zo\xeb Ek", "K\xf6ln"), *ROWS[1:]]
    model = TreeTransformer(random_state=0).fit([listing(rows)], [records(rows)])
    X, y = [listing(rows)], [records([("Zoe\u0308 Ek", "Ko\u0308ln"), *ROWS[1:]])]
    assert compare(model, X, y).mistakes == []
    assert model.score(X, y) == 1
    assert field_report(y, model.predict(X)) == field_report(y, y)
