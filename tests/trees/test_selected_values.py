"""Dates and numbers on unseen sites are right, absent or unsure."""

from datetime import date
from random import Random

import pytest

from crsklearn import TreeTransformer
from crsklearn.inspection import trace
from tests.trees.sites import advert, render

R = Random(0)
DAYS = [date(R.randrange(2001, 2030), R.randrange(1, 13), R.randrange(1, 29)) for _ in range(40)]
WAGES = [R.randrange(100_000, 900_000) / 100 for _ in range(40)]


def page(site, text):
    line = f"<p class=terms-{site}><i>Terms:</i> <b>{text}</b></p>" if text else ""
    return render(site, advert(Random(site)), Random(site), extra=line)


def fit(values, spell):
    X = [page(site, spell(site, value)) for site, value in enumerate(values)]
    model = TreeTransformer(random_state=0).fit(X, [{"v": value} for value in values])
    assert model.method_ == "selecting"
    return model


@pytest.mark.parametrize("site", range(100, 104))
def test_another_date_of_the_page_is_not_taken_for_the_labelled_one(site):
    model, other = (
        fit(DAYS, lambda _, day: f"{day:%B %d, %Y}"),
        "<body><div>Today: May 2, 2020</div>",
    )
    ((found,),) = model.extract([page(site, "June 5, 2021").replace("<body>", other)])
    assert (found.value, found.xpath[-2:]) == (date(2021, 6, 5), "/b")
    assert model.set_params(min_confidence=0.5).predict([page(site, "") + other]) == [{}]


def by_site(*forms):
    return lambda site, value: forms[site % len(forms)](value)


@pytest.mark.parametrize(
    ("values", "spell", "ambiguous", "plain", "value"),
    [
        (
            DAYS,
            by_site("{:%d/%m/%Y}".format, "{:%m/%d/%Y}".format),
            *("03/04/2021", "23/04/2021", date(2021, 4, 23)),
        ),
        (
            WAGES,
            by_site("{:,.2f}".format, lambda n: f"{n:,.2f}".translate(str.maketrans(",.", ".,"))),
            *("1.250", "1.250,50", 1250.5),
        ),
    ],
    ids=["order of day and month", "decimal mark"],
)
def test_what_the_examples_sites_read_differently_is_left_out(
    values, spell, ambiguous, plain, value
):
    model, pages = fit(values, spell), [page(100, ambiguous), page(100, plain)]
    assert model.predict(pages) == [{}, {"v": value}]
    assert [len(each) for each in model.extract(pages)] == [0, 1]
    assert trace(model, pages[0]).output == {}


def test_a_site_with_several_examples_keeps_its_order_of_day_and_month():
    spell = by_site("{:%d/%m/%Y}".format, "{:%m/%d/%Y}".format)
    X = [page(index % 8, spell(index, day)) for index, day in enumerate(DAYS)]
    model = TreeTransformer(random_state=0).fit(X, [{"v": day} for day in DAYS])
    found = model.predict([page(0, "03/04/2021"), page(1, "03/04/2021")])
    assert (model.method_, found) == (
        "selecting",
        [{"v": date(2021, 4, 3)}, {"v": date(2021, 3, 4)}],
    )


def test_an_order_that_the_examples_leave_open_is_named():
    days = [date(2000 + n, 1 + n % 12, 1 + n % 12) for n in range(20)]
    with pytest.warns(UserWarning, match=r"day or the month comes first.*\n  v in document 0, 1"):
        fit(days, lambda _, day: f"{day:%d/%m/%Y}")
