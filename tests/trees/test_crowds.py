"""Large groups of like candidates, such as menus, are skipped only where values are not in them."""

from random import Random

import pytest

from crsklearn import TreeTransformer
from crsklearn.inspection import trace
from crsklearn.trees.select import _settings as settings
from tests.trees.sites import advert, render

MENU = "<nav>" + "".join(f"<a href=/{n}>Topic {n}</a> " for n in range(30)) + "</nav>"


def with_table(site, job, r):
    """The reference is one of many like cells."""
    rows = [(f"Detail {n}:", f"{r.randrange(10**5)}-q") for n in range(14)]
    rows.insert(r.randrange(1, 14), ("Reference:", job["reference"]))
    table = "".join(f"<tr><th>{key}<td>{value}" for key, value in rows)
    return render(site, job, r, extra=f"{MENU}<table>{table}</table>")


def pages(sites, keys):
    r = Random(0)
    jobs = [advert(r) | {"reference": f"{r.randrange(10**5)}-q"} for _ in sites]
    for job in jobs:
        job["duties"] += [f"Check van {n} with care." for n in range(9)]
    X = [with_table(site, job, r) for site, job in zip(sites, jobs, strict=True)]
    return X, [{key: job[key] for key in keys} for job in jobs]


def n_rivals(model, page):
    return len(model._fitted_model.method.encode(model._fitted_model.method.read(page, 0)).options)


@pytest.mark.parametrize("keys", [["title"], ["title", "reference"], ["title", "duties"]])
def test_values_and_lists_in_crowds_are_found_and_menus_cost_nothing(keys):
    model = TreeTransformer(random_state=0).fit(*pages(range(40), keys))
    X, y = pages(range(40, 50), keys)
    assert model.score(X, y) > 0.9
    if keys == ["title"]:
        assert n_rivals(model, X[0].replace(MENU, MENU * 5)) <= n_rivals(model, X[0]) + 5
    assert trace(model, X[0]).output == model.predict(X[:1])[0]


def with_details(site, job, r, n_rows, cell, has_copy):
    rows = [(f"Detail {n}:", f"{r.randrange(10**5)}-q") for n in range(n_rows - 1)]
    rows.insert(r.randrange(1, n_rows), ("Reference:", job["reference"]))
    table = "".join(f"<tr><th>{key}<td>{cell.format(value)}" for key, value in rows)
    copy = f'<meta property="reference" content="{job["reference"]}">' * has_copy
    return render(site, job, r, extra=f"{copy}{MENU}<table>{table}</table>")


@pytest.mark.parametrize("cell", ["{}", "<a href=/>{}</a>"])
@pytest.mark.parametrize("n_rows", [5, 14])
def test_a_captioned_value_is_found_in_a_longer_table_than_the_examples_need(cell, n_rows):
    r = Random(0)
    jobs = [advert(r) | {"reference": f"{r.randrange(10**5)}-q"} for _ in range(50)]
    y = [{key: job[key] for key in ("title", "reference")} for job in jobs]
    X = [
        with_details(site, job, r, n_rows if site % 2 else 5, cell, site % 2 and n_rows > 5)
        for site, job in enumerate(jobs[:40])
    ]
    new = [with_details(site, jobs[site], r, 14, cell, False) for site in range(40, 50)]
    assert TreeTransformer(random_state=0).fit(X, y[:40]).score(new, y[40:]) > 0.9


def test_a_total_is_found_after_more_rows_than_are_sought(monkeypatch):
    def statement(n_rows, r):
        rows = [(f"Item {n}", r.randrange(10**5)) for n in range(n_rows)]
        rows.append(("Total", r.randrange(10**5)))
        table = "".join(f"<tr><th>{key}<td>{value}" for key, value in rows)
        return f"<html><table>{table}</table></html>", {"total": rows[-1][1]}

    monkeypatch.setattr(settings, "MOST_MEMBERS", 40)
    r = Random(0)
    X, y = zip(*(statement(n, r) for n in range(5, 25)), strict=True)
    page, record = statement(100, r)
    model = TreeTransformer(method="selecting", random_state=0).fit(X, y)
    assert model.predict([page]) == [record]


def test_few_sites_do_not_show_that_crowds_hold_no_value():
    model = TreeTransformer(method="selecting", random_state=0).fit(*pages(range(8), ["title"]))
    (page,), _ = pages([9], ["title"])
    assert n_rivals(model, page.replace(MENU, MENU * 2)) >= n_rivals(model, page) + 30


def test_a_list_goes_on_past_the_limit_for_single_values(monkeypatch):
    monkeypatch.setattr(settings, "MOST_MEMBERS", 10)
    model = TreeTransformer(method="selecting", random_state=0)
    X, y = pages(range(9, 12), ["title", "duties"])
    assert model.fit(*pages(range(9), ["title", "duties"])).score(X, y) > 0.9
