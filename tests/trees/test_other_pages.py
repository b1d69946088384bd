"""Pages that are unlike the examples give right values or none, at the defaults."""

import re
import warnings
from random import Random

import lxml.html
import pytest

from crsklearn import TreeTransformer

NAMES = ["Desk lamp", "Oak stool", "Wool rug", "Tea pot"]
SHOP = """<html><nav class=top><a class=home>Home</a></nav><h1 class=name>{}</h1>
<p class=note>Free delivery</p><p class=maker>{}</p><p class=price>${}</p></html>""".format
RECORDS = [
    {"name": name, "by": f"{name[:3]} Ltd", "price": 9.25 + i} for i, name in enumerate(NAMES)
]
SOFA = {"name": "Sofa", "by": "Soft Inc", "price": 5.5}
OTHERS = [
    "<html><h1>Not Found</h1><p>nginx</p><p>Error 404</p></html>",
    "<html><nav class=top><a class=home>Home</a></nav><h1 class=name>Sign in</h1><form></form>",
    "<article><h1>Prices rise</h1><p>A lamp now costs $12.99, shops say.</p></article>",
    SHOP("Page not found", "", "").replace("$", ""),
]


def fit(X, y, **params):
    return TreeTransformer(random_state=0, **params).fit(X, y)


def shop(**params):
    return fit([SHOP(*each.values()) for each in RECORDS], RECORDS, **params)


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_other_kinds_of_page_are_empty_and_counted_in_one_warning(n_jobs):
    with pytest.warns(UserWarning, match="4 of the 5 documents are unlike.* document 1") as caught:
        found = shop(n_jobs=n_jobs).predict([SHOP(*SOFA.values()), *OTHERS])
    assert len(caught) == 1
    assert found == [SOFA, {}, {}, {}, {}]


def test_a_page_that_lacks_one_value_keeps_the_others_without_a_warning():
    with warnings.catch_warnings(action="error"):
        found = shop().predict([SHOP("Sofa", "Soft Inc", "").replace("$", "Sold out")])
    assert found == [{"name": "Sofa", "by": "Soft Inc"}]


def test_a_confidence_of_zero_gives_every_guess_without_a_warning():
    with warnings.catch_warnings(action="error"):
        assert shop(min_confidence=0).predict(OTHERS[1:2]) == [{"name": "Sign in"}]


def test_renamed_classes_are_read_and_reported():
    page = re.sub(r"class=(\w+)", lambda each: f"class=x{each[1][::-1]}", SHOP(*SOFA.values()))
    with pytest.warns(UserWarning, match="unlike all the examples"):
        assert shop().predict([page]) == [SOFA]


def test_a_page_with_more_markup_is_read_without_a_warning():
    notice = "<div class=cookie><button class=ok>OK</button></div>"
    with warnings.catch_warnings(action="error"):
        assert shop().predict([SHOP(*SOFA.values()) + notice]) == [SOFA]


def test_a_text_under_another_caption_is_not_the_value():
    page = "<h1>{}</h1><table><tr><th>{}<td>{}</table>".format
    y = [
        {"name": n, "colour": c} for n, c in zip(NAMES, ["red", "blue", "grey", "tan"], strict=True)
    ]
    model = fit([page(each["name"], "Colour", each["colour"]) for each in y], y)
    found = model.predict([page("Sofa", each, "oak") for each in ("Material", "Main colour")])
    assert [each.get("colour") for each in found] == [None, "oak"]


def test_the_paragraphs_of_flat_xml_are_all_kept():
    source = "<h1>{0}</h1><p>On {0}.</p><p>{1}</p>".format
    target = "<doc><title>{0}</title><para>On {0}.</para><para>{1}</para></doc>".format
    model = fit([source(n, n.upper()) for n in NAMES], [target(n, n.upper()) for n in NAMES])
    (found,) = model.predict([source("Fish", "They <em>do</em> swim.")])
    assert all(word in found for word in ("They", "do", "swim."))


def test_nested_xml_keeps_doubtful_text():
    target = "<doc><part><head>{}</head><p>{}</p></part></doc>".format
    source = "<div><h2>{}</h2><p>{}</p></div>".format
    model = fit(
        [source(n, f"About {n}.") for n in NAMES], [target(n, f"About {n}.") for n in NAMES]
    )
    assert "(1907)" in model.predict(["<main><h2>(1907)</h2><p>42</p></main>"])[0]


def test_a_category_needs_a_cue():
    def page(n, text):
        a, b = Random(n).sample(["p", "span", "b", "i", "em", "u", "li", "dd", "h2", "small"], 2)
        own = chr(97 + n)
        title = f"<h1 class=t{own}>Item {n}</h1>"
        return f"{title}<{a} class=s{own}>{text}</{a}><{b} class=h{own}>Help</{b}>"

    says = ["Add to basket", "Buy now"] * 5 + ["Sold out"] * 3
    y = [
        {"name": f"Item {n}", "stock": "out" if t == "Sold out" else "in"}
        for n, t in enumerate(says)
    ]
    model = fit([page(n, text) for n, text in enumerate(says)], y, method="selecting")
    found = model.predict([page(20, text) for text in ("Sold out", "Buy now", "Coming soon")])
    assert [each.get("stock") for each in found] == ["out", "in", None]


@pytest.mark.parametrize("method", ["building", "selecting"])
@pytest.mark.parametrize(("says", "value"), [("In stock", "InStock"), ("Lieferbar", True)])
def test_a_value_that_all_examples_share_needs_their_fixed_texts(method, says, value):
    menu = "".join(f"<a>Aisle {letter}</a>" for letter in "ABCDEF")
    page = ("<h1>{}</h1><b>{}</b><nav>" + menu + "</nav><footer>{}</footer>").format
    y = [{"name": name, "stock": value} for name in NAMES]
    model = fit([page(name, says, "Contact") for name in NAMES], y, method=method)
    pages = [page("Sofa", says, "Write to us"), page("Sofa", "Sold out", "Contact")]
    assert model.predict(pages) == [{"name": "Sofa", "stock": value}, {"name": "Sofa"}]


def test_no_constant_contradicts_the_category_that_a_page_spells_out():
    def page(n, says, state):
        data = f'<meta name=state content="{state}">' if state else ""
        return f"{data}<h1 class=t{chr(97 + n)}>Item {n}</h1><p>{says}</p>"

    kinds = [("Buy", "", "in")] * 10 + [("Buy", "in", "in"), ("Gone", "", "out")] * 3
    kinds += [("Gone", "out", "out")]
    y = [{"name": f"Item {n}", "stock": kind[2]} for n, kind in enumerate(kinds)]
    X = [page(n, *kind[:2]) for n, kind in enumerate(kinds)]
    model = fit(X, y, method="selecting", min_confidence=0)
    assert model.predict([page(20, "Buy", "out")])[0].get("stock") in ("out", None)


@pytest.mark.parametrize("name", ["Sofa for 2", "3 May 2021", "10:30"])
def test_an_operation_that_no_example_offered_on_a_leaf_is_not_taken(name):
    item = "<item><name>{}</name><price>{}</price></item>".format
    y = [{"name": each["name"], "price": each["price"]} for each in RECORDS]
    model = fit([item(*each.values()) for each in y], y, min_confidence=0)
    assert model.predict([item(name, 10.5)]) == [{"name": name, "price": 10.5}]


POSTS = [
    ("kiwi", "The pump hums at night."),
    ("plum", "Check the valve."),
    ("fig", "Mine did too."),
]


def thread(posts):
    return "".join(
        f"<div class=post><b>{by}</b><div class=body>{text}</div></div>" for by, text in posts
    )


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Do <em>not</em> open it.", "Do not open it."),
        ("See <a href=/x>this <i>one</i></a> first.", "See this one first."),
        ("Un<u>screw</u> it <del>never</del> now.", "Unscrew it now."),
        ("Open it. <span class=badge>New</span>", None),
        ("Open it. <a href=/edit>Edit</a>", None),
        ("Open it.<ul><li>Then close the lid again.</ul>", None),
    ],
)
def test_a_text_is_whole_or_absent_across_new_markup(markup, text):
    model = fit([thread(POSTS)], [{"rows": [{"by": by, "text": text} for by, text in POSTS]}])
    assert model.predict([thread([("lime", markup), *POSTS])])[0]["rows"][0].get("text") == text


def test_what_rows_share_by_chance_is_read_from_the_page():
    post = "<div class=post><b>{}</b><div class=when>on {}, <span>{}</span></div></div>".format
    rows = [(by, "9 May 2011", f"1{i}:17") for i, (by, _) in enumerate(POSTS)]
    y = {"rows": [{"by": by, "at": f"{day}, {at}"} for by, day, at in rows]}
    model = fit(["".join(post(*row) for row in rows)], [y])
    (found,) = model.predict([post("lime", "2 Aug 2019", "19:40")])
    assert found == {"rows": [{"by": "lime", "at": "2 Aug 2019, 19:40"}]}


@pytest.mark.parametrize("line", ["{} {} {} {}: {}", "{} {} [{}] {} {}", "{}|{}|{}|{}|{}"])
def test_an_odd_line_of_a_log_does_not_shift_the_next(line):
    rng, keys = Random(0), ("day", "pid", "level", "unit", "text")
    rows = [
        (
            f"24030{i // 2}",
            str(rng.randrange(999)),
            rng.choice(["INFO", "WARN"]),
            rng.choice(["pump", "fan", "valve"]),
            f"{name} is {i}",
        )
        for i, name in enumerate(NAMES * 2)
    ]
    records = [dict(zip(keys, row, strict=True)) for row in rows]
    model = fit([[line.format(*row) for row in rows[:5]]], [{"rows": records[:5]}])
    lines = [
        line.format(*rows[5]),
        "Traceback",
        line.format(*rows[6]),
        "at a: b",
        line.format(*rows[7]),
    ]
    assert [row for row in model.predict([lines])[0]["rows"] if len(row) == 5] == records[5:]


@pytest.mark.parametrize("group", ["", "<tbody>"])
def test_an_xpath_holds_with_and_without_a_tbody(group):
    nested = "<tr><td><table><tr><td>Name</td></tr></table></td></tr>"
    page = f"<html><body><table>{group}{nested}<tr><td class=v>{{}}</td></tr></table>"
    model = fit([page.format(name) for name in NAMES], [{"name": name} for name in NAMES])
    ((value,),) = model.extract([page.format("Sofa")])
    for markup in (page, page.replace(group, "").replace("<table>", "<table><tbody>")):
        assert [
            each.text for each in lxml.html.fromstring(markup.format("Sofa")).xpath(value.xpath)
        ] == ["Sofa"]


@pytest.mark.parametrize("tag", ["<iframe src='/ad'/>", "<textarea/>", "<script src='a.js' />"])
def test_an_element_that_closes_itself_does_not_swallow_the_page(tag):
    assert shop().predict([SHOP(*SOFA.values()).replace("<h1", f"{tag}<h1")]) == [SOFA]


@pytest.mark.parametrize("tag", ["font color", "b title"])
def test_thousands_of_unclosed_tags_are_read(tag):
    unclosed = "".join(f"<p><{tag}='<{i}'>text {i}</p>" for i in range(3000))
    assert shop(min_confidence=0).predict([SHOP(*SOFA.values()) + unclosed])[0]["price"] == 5.5


@pytest.mark.parametrize(
    ("layout", "source_format"),
    [
        ("<data><title>Feed</title><link>{}</link></data>", "xml"),
        ("<article><code/><title><![CDATA[{}]]></title></article>", "xml"),
        ("<rss><c>a&nbsp;&eacute;<![CDATA[&nbsp;]]></c><item>{}</item></rss>", "xml"),
        ('<!DOCTYPE PUBLIC "-//W3C//DTD HTML 4.01//EN"><html><br><p>{}</html>', "html"),
    ],
)
def test_markup_that_looks_like_the_other_format(layout, source_format):
    model = fit([layout.format(name) for name in NAMES], [{"name": name} for name in NAMES])
    assert model.source_format_ == source_format
    assert model.predict([layout.format("Sofa")]) == [{"name": "Sofa"}]


def test_a_rowspan_ends_with_its_group_of_rows():
    page = "<table><thead><tr><th{}>Low<th>Mid<th>High<tbody><tr><td>{}<td>{}<td>{}</table>".format
    model = fit([page("", i, 30 + i, 60 + i) for i in range(4)], [{"v": 30 + i} for i in range(4)])
    assert model.predict([page(" rowspan=2", 7, 37, 67)]) == [{"v": 37}]
