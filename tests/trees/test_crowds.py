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


def test_few_sites_do_not_show_that_crowds_hold_no_value():
    model = TreeTransformer(method="selecting", random_state=0).fit(*pages(range(8), ["title"]))
    (page,), _ = pages([9], ["title"])
    assert n_rivals(model, page.replace(MENU, MENU * 2)) >= n_rivals(model, page) + 30


def test_a_list_goes_on_past_the_limit_for_single_values(monkeypatch):
    monkeypatch.setattr(settings, "MOST_MEMBERS", 10)
    model = TreeTransformer(method="selecting", random_state=0)
    X, y = pages(range(9, 12), ["title", "duties"])
    assert model.fit(*pages(range(9), ["title", "duties"])).score(X, y) > 0.9
