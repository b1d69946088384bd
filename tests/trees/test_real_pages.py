"""What pages really hold: values to convert, partial labels, and markup as browsers read it."""

import json
import pickle
import random
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import StringIO

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from lxml import etree, html
from sklearn.base import clone

from crsklearn import TreeTransformer
from crsklearn.inspection import compare
from crsklearn.metrics import field_report
from tests.trees.conversions import Draw, page

DAYS = [date(2021, 1, 13) + timedelta(33 * step) for step in range(12)]


def fit(X, y, **params):
    return TreeTransformer(random_state=0, **params).fit(X, y)


def learn(pairs, markup="<h1>Notes</h1><p class=v>{}</p>"):
    """Return a function from a text to the value that is taken from it, or None."""
    model = fit([page(markup.format(text)) for text, _ in pairs], [{"v": v} for _, v in pairs])
    model = pickle.loads(pickle.dumps(model))
    return lambda text: model.predict([page(markup.format(text))])[0].get("v")


def shop(**params):
    names = Draw(0).some(Draw(1).name, 8, 8)
    y = [{"name": name, "price": 1.25 + index} for index, name in enumerate(names)]
    return fit([f"<h1>{r['name']}</h1><p class=price>${r['price']}</p>" for r in y], y, **params)


SOFA, RECORD = "<h1>Sofa</h1><p class=price>$5.25</p>", {"name": "Sofa", "price": 5.25}


@pytest.mark.parametrize("locale", ["en_US", "en_GB", "de", "fr", "es", "ru", "ja", "hu"])
@pytest.mark.parametrize("form", ["short", "medium", "long"])
def test_dates_as_a_locale_writes_them(locale, form):
    pairs = [(format_date(day, form, locale), day) for day in DAYS]
    convert = learn(pairs[:3])
    assert [convert(text) for text, _ in pairs] == DAYS


@pytest.mark.parametrize("form", ["%Y%m%d", "%d.%m.%Y", "%m/%d/%y", "%d %b %Y"])
def test_dates_in_the_form_of_the_examples(form):
    convert = learn([(f"Filed {day}", f"{day:{form}}") for day in DAYS[9:]])
    assert [convert(f"Filed {day}") for day in DAYS] == [f"{day:{form}}" for day in DAYS]


def test_an_open_order_of_day_and_month_is_not_guessed():
    with pytest.warns(UserWarning, match="day or the month"):
        convert = learn([(f"{n}/{n}/2020", date(2020, n, n)) for n in (1, 2, 3)])
    assert [convert("4/5/2020"), convert("6/6/2020")] == [None, date(2020, 6, 6)]


@pytest.mark.parametrize(
    ("pairs", "text", "value"),
    [
        ([("20 min", 20), ("45 min", 45)], "1 hr 5 mins", 65),
        ([("PT20M", 20), ("PT45M", 45)], "PT2H", 120),
        ([("1 Std. 20 Min.", 80), ("2 Std. 5 Min.", 125)], "3 Stunden", 180),
        ([("20 min", 20), ("45 min", 45)], "20-25 min", None),
        ([("20 min", "PT20M"), ("2 hr", "PT2H")], "1 hr 5 min", "PT1H5M"),
        (
            [("3:45", timedelta(seconds=225)), ("0:10", timedelta(seconds=10))],
            "1:00",
            timedelta(minutes=1),
        ),
        ([("1.5 kg", 1500), ("250 g", 250)], "2 kg", 2000),
        ([("$1.10", Decimal("1.1")), ("$2.25", Decimal("2.25"))], "$1,000.10", Decimal("1000.10")),
        ([("2:30 pm", time(14, 30)), ("9:05 am", time(9, 5))], "12:15 am", time(0, 15)),
        (
            [(f"May {n}, 2020 at 2:30 pm", datetime(2020, 5, n, 14, 30)) for n in (3, 4)],
            "June 1, 2021 at 9:00 am",
            datetime(2021, 6, 1, 9),
        ),
        ([("2:30 pm", time(14, 30)), ("9:05 am", time(9, 5))], "4:45 p. m.", time(16, 45)),
        ([("2:30 pm", time(14, 30)), ("9:05 am", time(9, 5))], "2:30p", None),
        ([(str(day), day) for day in DAYS[:2]], "Updated 2021-05-03T10:00Z", date(2021, 5, 3)),
        ([(str(day), day) for day in DAYS[:2]], "3-5 May 2021", None),
        ([("20 min", 20), ("2 hr", 120)], "1 hour and a half", None),
        ([("20 min", 20), ("2 hr", 120)], "an hour 20 min", None),
        ([("20 min", 20), ("2 hr", 120)], "P1M", None),
        ([("&lt;b>A&lt;/b>", "A"), ("&lt;p>B", "B")], "List&amp;lt;Key>", "List<Key>"),
        ([("OAK STOOL", "Oak Stool"), ("RUG", "Rug")], "TALL VASE", "Tall Vase"),
        ([("1907", "SKU-1907"), ("35", "SKU-35")], "8", "SKU-8"),
        ([("In 25-CV-104 we", "25-CV-104"), ("See 3-AB-7, too", "3-AB-7")], "On 9-X-1.", "9-X-1"),
        ([("A &amp;amp; B", "A & B"), ("&lt;b>C&lt;/b> D", "C D")], "E&amp;#39;s", "E's"),
    ],
)
def test_conversions(pairs, text, value):
    found = learn(pairs)(text)
    assert (found, type(found)) == (value, type(value))


def test_links_need_as_much_of_the_address_as_the_examples_show():
    convert = learn(
        [(f"/{n}.pdf", f"https://a.example/{n}.pdf") for n in "xy"], "<a href={}>PDF</a>"
    )
    links = {
        "/z": "https://a.example/z",
        "//b.example/": "https://b.example/",
        "z": None,
        "#": None,
    }
    assert {link: convert(link) for link in links} == links
    markup = "<base href=https://{}/d/><a href={}>PDF</a>".format
    model = fit([markup("a.example", "x.pdf")], [{"v": "https://a.example/d/x.pdf"}])
    assert model.predict([markup("b.example", "../y")]) == [{"v": "https://b.example/y"}]


@pytest.mark.parametrize("taught", ["en", "de"])
def test_a_number_is_right_or_absent(taught):
    convert = learn([(format_decimal(n, locale=taught), n) for n in (1.25, 30.5, 7.75)])
    rng = random.Random(0)
    for locale in ["en", "de", "fr", "de_CH", "en_IN"] * 8:
        number = rng.randrange(10 ** rng.randint(1, 8)) + 0.25
        found = convert(format_decimal(number, locale=locale))
        assert found == number or (found is None and locale != taught)
    point = "." if taught == "en" else ","
    for text in ["\u20135", "-€ 5", "-US$5"]:
        assert convert(f"{text}{point}00") == -5
    for text in ["- $5", "5-", "($ 5)", "$10-$20", "10 \u2013 20", "1, 299", "1_000"]:
        assert convert(text) is None
    for text in ["1.2k", "(5)", "1/2", "1 ½", "10-20", "1,2,3", "7" * 5000]:
        assert convert(text) is None


@pytest.mark.parametrize("value", ["K-1907", 1907, True, date(2020, 1, 2)])
def test_one_example_gives_no_constant(value):
    with pytest.warns(UserWarning, match="1 of the targets' 2 values"):
        model = fit(["<h1>Stool</h1>"], [{"name": "Stool", "more": [value]}])
    assert model.untraced_ == [(0, "more/0", value)]
    assert model.predict(["<h1>Rug</h1>"]) == [{"name": "Rug", "more": []}]


def test_a_single_value_is_filled_once():
    model = fit(
        ["<h1>Desk <b>lamp</b></h1>", "<h1>Wool <b>rug</b></h1>"],
        [{"n": "Desk lamp"}, {"n": "Wool rug"}],
    )
    assert model.predict(["<h1>Big <b>sofa</b></h1><h1>Related</h1>"]) == [{"n": "Big sofa"}]


def listing(size):
    r = Draw(0)
    rows = [{"name": r.name(), "size": r.randint(1, 999), "kind": "file"} for _ in range(size)]
    cells = "".join(f"<tr><td>{row['name']}<td>{row['size']} kB" for row in rows)
    return page(f"<table>{cells}</table>"), rows


@pytest.mark.parametrize("labelled", [[0, 1, 2, ...], [..., 17, 18, 19], [0, 1, ..., 19]])
def test_a_few_rows_teach_the_list(labelled):
    source, rows = listing(20)
    y = [{"rows": [each if each is ... else rows[each] for each in labelled]}]
    model = fit([source], y)
    assert model.predict([source]) == [{"rows": rows}]
    assert model.score([source], y) == 1


def test_a_list_that_looks_cut_short_is_reported():
    source, rows = listing(20)
    with pytest.warns(UserWarning, match=r"(?s)cut short.*rows in document 0: 17 more"):
        fit([source], [{"rows": rows[:3]}])


@pytest.mark.parametrize("kind", [list, tuple])
def test_lists_in_another_order_than_the_source_are_reported(kind):
    jobs = [("Nurse", "Oslo"), ("Chef", "Bergen"), ("Welder", "Stord"), ("Driver", "Mo")]
    source = "<ul>" + "".join(f"<li><i>{job}</i><b>{town}</b>" for job, town in jobs)
    fit([source], [list(map(kind, jobs))])
    with pytest.warns(UserWarning, match=r"another order.*\n  the list .*\['Oslo', 'Nurse'\]"):
        fit([source], [[kind(job[::-1]) for job in jobs]])


def test_rows_that_are_passed_as_targets_are_refused():
    source, rows = listing(20)
    with pytest.raises(TypeError, match=r"Document 3 of y is `...`.*pass \[rows\]"):
        fit([source], [*rows[:3], ...])


@pytest.mark.filterwarnings("ignore:.* could not be traced")
@pytest.mark.parametrize("unknown", [lambda name: ..., lambda name: name.encode().hex()])
def test_what_is_not_known_does_not_teach_to_skip(unknown):
    names = Draw(0).some(Draw(1).name, 12, 12)
    y = [{"v": name if index < 2 else unknown(name)} for index, name in enumerate(names)]
    model = fit([page(f"<h1>{n}</h1>") for n in names], y, min_confidence=0.0)
    assert model.predict([page("<h1>Sofa</h1>")]) == [{"v": "Sofa"}]


def test_json_in_a_script():
    def markup(sku):
        data = {"@graph": [{"@type": "Shop", "sku": "none"}, {"@type": "Product", "sku": sku}]}
        return page("", f'<script type="application/ld+json"><!-- {json.dumps(data)} --></script>')

    model = fit([markup("A1"), markup("B2")], [{"sku": "A1"}, {"sku": "B2"}])
    assert model.predict([markup("C &amp; D"), markup("E").replace("}", "")]) == [
        {"sku": "C & D"},
        {},
    ]


@pytest.mark.parametrize(
    "markup",
    [
        f"<template><h1>x</h1></template><noscript><h1>y</h1></noscript>{SOFA}",
        SOFA + "<dl>" + "<dd>a" * 2100,
        SOFA.replace("<h1", "<h1 " + " ".join(f"a{i}=1" for i in range(3000))),
        f'<?xml version="1.0"?><html><script/>{SOFA}</html>'.replace("Sofa", "<![CDATA[Sofa]]>"),
    ],
    ids=["hidden", "flat", "attributes", "xhtml"],
)
def test_markup_as_in_a_browser(markup):
    assert shop().predict([markup]) == [RECORD]


def test_a_very_deep_page_is_refused_or_passed_over():
    pages = [SOFA, "<div></x>" * 300_000, None]
    with pytest.raises(ValueError, match=r"Document 1 .* 2,048 levels"):
        shop().predict(pages)
    with pytest.warns(UserWarning, match="Document [12] of X gives an empty result"):
        assert shop(on_error="empty", n_jobs=2).predict(pages) == [RECORD, {}, {}]


def test_namespaces_count_and_prefixes_do_not():
    item = '\n<?xml version="1.0"?><i xmlns:{0}="urn:m"><{0}:t>{1}</{0}:t><t>{2}</t></i>'.format
    swapped = '<i xmlns:n="urn:m"><t>j</t><n:t>k</n:t></i>'
    model = fit([item("m", "a", "b"), item("m", "c", "d"), swapped], [{"v": v} for v in "ack"])
    ((found,),) = model.extract([item("x", "e", "f")])
    assert found.value == "e"
    assert model.predict(['<i xmlns:q="urn:m"><t>g</t><q:t>h</q:t></i>']) == [{"v": "h"}]


def test_an_lxml_dtd_with_prefixes_clones_and_pickles():
    dtd = etree.DTD(StringIO("<!ELEMENT s (t)><!ELEMENT t (#PCDATA)><!ELEMENT m:s EMPTY>"))
    model = clone(TreeTransformer(schema=dtd)).set_params(schema=dtd)
    model.fit(["<h1>a</h1>", "<h1>b</h1>"], ["<s><t>a</t></s>", "<s><t>b</t></s>"])
    assert pickle.loads(pickle.dumps(model)).predict(["<h1>c</h1>"]) == ["<s><t>c</t></s>"]


@pytest.mark.parametrize("beam_size", [1, 3])
def test_extract_agrees_with_predict_and_with_the_page(beam_size):
    source, rows = listing(6)
    source = source.replace("<table>", "<table><tbody>")
    values = fit([source], [{"rows": rows}], beam_size=beam_size).extract([source])[0]
    assert len(values) == 18
    for path, value, confidence, xpath in values:
        _, index, key = path.split("/")
        assert value == rows[int(index)][key]
        assert 0.5 < confidence <= 1
        assert (
            xpath is None
            if key == "kind"
            else str(value) in html.fromstring(source).xpath(xpath)[0].text
        )


def test_a_page_unlike_the_examples_is_unsure():
    error = "<div><h1>Access denied</h1><ul><li><b>Ray</b></ul><span>Error 1020</span></div>"
    assert shop(min_confidence=0.5).predict([SOFA, error]) == [RECORD, {}]


def test_compare_and_field_report_agree_and_keep_text_as_text():
    X, y = [SOFA, SOFA.replace("Sofa", "&lt;script>")], [RECORD, {"name": "Rug", "price": ...}]
    comparison = compare(shop(), X, y)
    verdicts = [[row.verdict for row in rows] for rows in comparison.documents]
    assert verdicts == [["right", "right"], ["wrong", "found", "missed"]]
    assert not html.fromstring(comparison.to_html()).xpath("//script")
    figures = field_report(y, shop().predict(X), output_dict=True)["all values"]
    assert figures == {"precision": 2 / 3, "recall": 2 / 3, "f1-score": 2 / 3, "support": 3}
