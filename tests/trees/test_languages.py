"""Numbers, dates, times and links, as their standards and people write them."""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta, timezone

import pytest

from benchmarks.trees.languages import read_back
from crsklearn import TreeTransformer

DOLLARS = {"$12.99": 12.99, "$1,030.50": 1030.5, "$89.95": 89.95}
EUROS = {"12,99 €": 12.99, "1.030,50 €": 1030.5, "89,95 €": 89.95}
COUNTS = {"12 views": 12, "340 views": 340, "1,204 views": 1204}
MINUTES = {"20 minutes": 20, "1 hour 10 minutes": 70, "45 minutes": 45}
TIMES = {"09:15": time(9, 15), "14:45": time(14, 45), "18:05": time(18, 5)}
DAYS = [date(2021, 3, 14), date(2020, 11, 25), date(2019, 7, 23)]
AMERICAN = {f"{day:%m/%d/%Y}": day for day in DAYS}
STAMPS = {f"{day} 10:15 +01:00": datetime.fromisoformat(f"{day}T10:15+01:00") for day in DAYS}
LINKS = {f"/files/{n}.pdf": f"https://docs.example/files/{n}.pdf" for n in ("a1", "b22", "c33")}
PAGE = "<html lang='{}'><h1>Item</h1><p class=v>{}</p><footer>Help</footer>"
LINK = "<html lang='{}'><h1>Item</h1><a href='{}'>PDF</a>"
DATA = "<html lang='{}'><script type=application/ld+json>{}</script><h1>Item</h1>"


def read(examples, text, language="", layout=PAGE):
    pages, records = (
        [layout.format("", each) for each in examples],
        [{"v": v} for v in examples.values()],
    )
    model = TreeTransformer(random_state=0).fit(pages, records)
    return model.predict([layout.format(language, text)])[0].get("v")


@pytest.mark.parametrize("taught_in", [None, "en_US"])
@pytest.mark.parametrize(
    "locale", ["ar_EG", "de_CH", "fa", "fi", "hi", "ja", "my", "ru", "zh_Hant"]
)
def test_what_babel_formats_is_read_back(locale, taught_in):
    outcomes = Counter(outcome for _, outcome, _ in read_back(locale, taught_in))
    assert outcomes["wrong"] == 0
    assert outcomes["right"] >= 0.85 * outcomes.total()


@pytest.mark.parametrize(
    ("examples", "text", "language", "value"),
    [
        (DOLLARS, "-R25.00", "", -25),
        (DOLLARS, "CHF-5.00", "", -5),
        (DOLLARS, "$5 million", "", 5e6),
        (DOLLARS, "1,2 Mio. €", "de", 1.2e6),
        (DOLLARS, "1.250 €", "de", 1250),
        (DOLLARS, "1.250 €", "", None),
        (DOLLARS, "99¢", "", None),
        (DOLLARS, "$5M", "", None),
        (DOLLARS, "Back in 2031", "", None),
        (DOLLARS, "$12<sup>99</sup>", "", 12.99),
        (DOLLARS, "$1<span>,299</span>.00", "", 1299),
        (DOLLARS, "<s>$20.00</s> $15.00", "", 15),
        (DOLLARS, "<span style='display: none'>$0.00</span>$15.00", "", 15),
        (DOLLARS, "$2<small>99</small>", "", 2.99),
        (DOLLARS, "$5<sup>2</sup>", "", None),
        (DOLLARS, "Now $12.00", "", 12),
        (DOLLARS, "$20.00 $15.00", "", None),
        (DOLLARS, "$2 lakh", "", None),
        ({"$3.499": 3.499, "$3.259": 3.259, "$4.019": 4.019}, "$2.999", "", 2.999),
        (EUROS, "1,799 €", "de", 1.799),
        (EUROS, "1.250 €", "en", None),
        ({"Milk 1.99": 1.99, "Ham 2.05": 2.05, "2 Eggs 3.10": 3.1}, "Cola 2L 1.49", "", 1.49),
        (COUNTS, "1万2", "zh", None),
        (COUNTS, "1 view", "", 1),
        (COUNTS, "TOP-10 views", "", 10),
        (COUNTS, "2 mil 500", "es", 2500),
        (COUNTS, "1万2千5百", "ja", None),
        (
            {"GET /a 200 512": 512, "GET /b 404 310": 310, "GET /c 200 7": 7},
            "GET /d 301 100",
            "",
            100,
        ),
        (TIMES, "10:00 Night at the Museum", "en", time(10)),
        (TIMES, "morgen 12:30 Uhr am Dom", "de", time(12, 30)),
        ({f"{day:%d.%m.%y}": day for day in DAYS}, "03.04.21", "sv", None),
        ({f"{day:%d/%m/%Y}": day for day in DAYS}, "03/04/2021", "en-US", None),
        (EUROS, "12€99", "", 12.99),
        (EUROS, "1.299<sup>99</sup> €", "", 1299.99),
        (COUNTS, "1.204 views", "", 1204),
        (COUNTS, "2.5 million views", "", 2_500_000),
        (COUNTS, "3 bin views", "", None),
        ({"1.2k": 1200, "3M": 3_000_000, "45k": 45_000}, "7.5M", "", 7_500_000),
        ({"3万円": 30_000, "8.5万円": 85_000}, "1億2000万円", "ja", 120_000_000),
        (MINUTES, "2½ hours", "", 150),
        (MINUTES, "1 hour and a half", "", None),
        ({"10 m": 10.0, "2 km": 2000.0, "50 cm": 0.5}, "60 km/h", "", None),
        (TIMES, "2:30 nachm.", "de", time(14, 30)),
        (TIMES, "下午2:30", "", time(14, 30)),
        (TIMES, "2:30 in the morning", "en", time(2, 30)),
        (TIMES, "7.30pm", "", time(19, 30)),
        (TIMES, "2:30 - 4:00 pm", "", None),
        (AMERICAN, "03/04/2021", "en", date(2021, 3, 4)),
        (AMERICAN, "03/04/2021", "en-GB", date(2021, 4, 3)),
        (AMERICAN, "9 มกราคม 2566", "th", date(2023, 1, 9)),
        (AMERICAN, "1402/02/15", "fa", None),
        (STAMPS, "2023-02-16 04:30 GMT-7", "", datetime(2023, 2, 16, 11, 30, tzinfo=UTC)),
        (
            STAMPS,
            "2023-02-16 04:30 EST",
            "",
            datetime(2023, 2, 16, 4, 30, tzinfo=timezone(timedelta(hours=-5))),
        ),
        ({"1615712400": DAYS[0], "1606294800": DAYS[1]}, "1701770400000", "", date(2023, 12, 5)),
        (
            {"14/03/45": date(1945, 3, 14), "23/11/52": date(1952, 11, 23)},
            "25/04/30",
            "",
            date(1930, 4, 25),
        ),
    ],
)
def test_a_value_is_right_or_absent(examples, text, language, value):
    assert read(examples, text, language) == value


@pytest.mark.parametrize("text", ["14. Juni 2019", "14/06/2019", "2019-06-14"])
def test_a_date_that_the_examples_copy_is_copied(text):
    days = [f"{day}. April 2018" for day in (7, 8, 9)]
    notes = ["on the road", "(edited)", "#3"]
    examples = {f"{day} {note}": day for day, note in zip(days, notes, strict=True)}
    assert read(examples, f"{text} pinned", "de") == text


@pytest.mark.parametrize("number", ["1.125", "5e-05", "-2.5E3"])
def test_a_json_number_is_no_local_spelling(number):
    examples = {f'{{"kg": {n}}}': n for n in (2, 35, 140)}
    assert read(examples, f'<!-- a note -->{{"kg": {number}}}', "de", DATA) == float(number)


@pytest.mark.parametrize(
    ("link", "value"),
    [
        ("/files/\nx.pdf", "https://docs.example/files/x.pdf"),
        ("\\files\\..\\x y.pdf", "https://docs.example/x%20y.pdf"),
        ("//cdn.example/x.pdf", "https://cdn.example/x.pdf"),
        ("x.pdf", None),
        ("?page=2", None),
    ],
)
def test_a_link_is_resolved_as_in_a_browser(link, value):
    assert read(LINKS, link, layout=LINK) == value


def test_links_keep_their_spaces_if_the_examples_do():
    examples = {f"/{n} ü%20.pdf": f"https://docs.example/{n} ü%20.pdf" for n in ("a1", "b22")}
    assert read(examples, "/x/../y z%2F.pdf", layout=LINK) == "https://docs.example/y z%2F.pdf"


def test_nested_xml_bases_add_up():
    entry = "<entry xml:base='posts/'><link href='{}'/></entry>"
    layout = "<feed xml:base='https://blog.example/{}/'>" + entry + "</feed>"
    examples = {slug: f"https://blog.example//posts/{slug}" for slug in ("p1x", "q22")}
    assert read(examples, "t55", "new", layout) == "https://blog.example/new/posts/t55"
