"""Records from the pages of sites that no example has."""

import pickle
from copy import deepcopy
from random import Random
from xml.sax.saxutils import escape

import lxml.html
import numpy as np
import pytest

from crsklearn import TreeTransformer
from crsklearn.inspection import compare, top_features, trace
from crsklearn.learners import CRank, Searn
from tests.trees.sites import advert, adverts, render

TRAIN, TEST = adverts(range(40)), adverts(range(100, 130))


def fit(X, y, **params):
    model = TreeTransformer(random_state=0, **params).fit(X, y)
    assert model.method_ == "selecting"
    return model


@pytest.fixture(scope="module")
def model():
    return fit(*TRAIN, min_confidence=0.0)


def test_it_converts_unseen_sites(model):
    assert model.explained_ == 1
    assert model.predict(TEST[0]) == TEST[1]
    assert model.history_[-1]["train_score"] == pytest.approx(1, abs=0.05)


def test_many_pages_of_each_site_still_teach_other_sites():
    model = fit(*adverts(range(8), n_pages=10))
    assert model.score(*TEST) > 0.85
    assert model.score(*adverts(range(7, -1, -1), n_pages=3)) == 1


def test_a_list_that_a_page_gives_twice_is_taken_once(model):
    X, y = adverts(range(100, 130), twice=True)
    assert [each["duties"] for each in model.predict(X)] == [each["duties"] for each in y]


@pytest.mark.parametrize("order", ["ABAC", "ABA", "AA", "ABAB", "ABCABC", "ABCBB"])
def test_items_that_a_list_really_repeats_are_kept(model, order):
    job = advert(Random(0))
    job["duties"] = [job["duties"][ord(letter) - ord("A")] for letter in order]
    assert model.predict([render(100, job, Random(0))]) == [job]


def changed(data, change, seed=0):
    """Change each record, and render it again."""
    r = Random(seed)
    y = [change(deepcopy(job), r) for job in data[1]]
    return [render(1000 * seed + site, job, r) for site, job in enumerate(y)], y


def test_a_field_that_some_examples_lack_may_be_missing():
    def lose(job, r):
        return job if r.random() < 0.6 else {k: v for k, v in job.items() if k != "firm"}

    assert fit(*changed(TRAIN, lose)).score(*changed(TEST, lose, 1)) > 0.97


def test_a_value_for_a_page_that_lacks_it_is_unsure(model):
    X, _ = changed(TEST, lambda job, r: {k: v for k, v in job.items() if k != "firm"})
    found = [each for values in model.extract(X) for each in values if each.path == "firm"]
    assert max(each.confidence for each in found) < 0.5


@pytest.mark.parametrize(
    "page",
    [
        "<title>Access denied</title><h1>Access denied</h1><p>Error 1020",
        "<h1>Privacy</h1><ul><li>Keep your data safe.<li>Delete it on request.</ul><p>2 hours",
    ],
)
def test_all_values_of_another_kind_of_page_are_unsure(model, page):
    assert max(each.confidence for each in model.extract([page])[0]) < 0.5


def test_pages_with_empty_records_do_not_make_weak_pages_usual():
    notice = "<h1>Notice {0}</h1><div class=n{0}><p>We are closed on day {0}.</div>".format
    model = fit([*TRAIN[0], *map(notice, range(6))], TRAIN[1] + [{}] * 6, min_confidence=0.5)
    assert model.extract(["<title>Our story</title><h1 class=title>Our story</h1>"]) == [[]]
    assert model.score(*TEST) > 0.95


def test_confidences_follow_how_often_the_labels_agree():
    X, y = adverts(range(90))
    y = [job if i % 4 == 1 else job | {"title": f"X{i}"} for i, job in enumerate(y)]
    with pytest.warns(UserWarning, match=r"could not be traced.*\n  title in document"):
        model = fit(X, y, min_confidence=0.0)
    titles, firms = (
        [
            each.confidence
            for values in model.extract(TEST[0])
            for each in values
            if each.path == path
        ]
        for path in ("title", "firm")
    )
    assert np.mean(titles) == pytest.approx(0.25, abs=0.12)
    assert np.mean(firms) > 0.9
    assert model.untraced_[0] == (0, "title", "X0")


def test_extract_agrees_with_predict_and_points_at_the_source(model):
    for page, job, values in zip(*TEST, model.extract(TEST[0]), strict=True):
        assert [each.value for each in values] == [*list(job.values())[:3], *job["duties"]]
        for each in values:
            (element,) = lxml.html.document_fromstring(page).xpath(each.xpath)
            assert each.path == "minutes" or each.value in element.text_content()
    assert "duties/0" in str(compare(model, *TEST).documents[0])


def test_min_confidence_leaves_out_the_same_values_everywhere(model):
    confidences = [each.confidence for values in model.extract(TEST[0]) for each in values]
    strict = deepcopy(model).set_params(min_confidence=float(np.median(confidences)))
    kept = [len(values) for values in strict.extract(TEST[0])]
    assert sum(kept) == sum(each >= strict.min_confidence for each in confidences)
    assert kept == [len(each) - 1 + len(each["duties"]) for each in strict.predict(TEST[0])]


def as_xml(job):
    duties = "".join(f"<duty>{each}</duty>" for each in job["duties"])
    head = f"<title>{job['title']}</title><by>{escape(job['firm'])}</by>"
    return f"<job><head>{head}</head>{duties}</job>"


@pytest.mark.parametrize(
    "shape",
    [
        as_xml,
        lambda job: job["duties"],
        lambda job: {"job": {"title": job["title"], "more": {"duties": job["duties"]}}},
        lambda job: {"text": "\n\n".join(job["duties"]), "hours": job["minutes"] * 60},
        lambda job: {"title": job["title"].upper(), "kind": "advert"},
    ],
    ids=["xml", "list", "nested", "paragraphs", "case and constant"],
)
def test_flat_targets_of_any_form(shape):
    model = fit(TRAIN[0], list(map(shape, TRAIN[1])))
    assert model.predict(TEST[0]) == list(map(shape, TEST[1]))
    rows = [
        row for rows in compare(model, TEST[0], list(map(shape, TEST[1]))).documents for row in rows
    ]
    assert {row.verdict for row in rows} == {"right"}


@pytest.mark.parametrize(
    ("shape", "empty"),
    [
        (lambda job: {"at": {"firm": job["firm"]}}, {"at": {"firm": None}}),
        (lambda job: {"at": {"firm": job["firm"]}}, {"at": {}}),
        (lambda job: {"at": {"duties": job["duties"]}}, {"at": {"duties": []}}),
        (as_xml, "<job><head><title/></head></job>"),
        (as_xml, "<job><head/><duty/></job>"),
    ],
)
def test_an_empty_part_of_one_target_means_that_it_is_absent(shape, empty):
    model = fit(["<p>Gone", *TRAIN[0]], [empty, *map(shape, TRAIN[1])])
    assert model.predict(TEST[0]) == list(map(shape, TEST[1]))


@pytest.mark.parametrize(
    ("value", "extra"),
    [
        ("€", "<meta itemprop=currency content=€>"),
        ("$$", '<script type=application/ld+json>{"range": "$$"}</script>'),
        ("★★★★", "<span>(★★★★)</span>"),
    ],
)
def test_a_value_may_have_no_letter_or_digit(value, extra):
    assert fit(adverts(range(9), extra=extra)[0], [{"v": value}] * 9).predict(
        adverts([100], extra=extra)[0]
    ) == [{"v": value}]


def test_lists_that_look_cut_short_are_named():
    y = [job | {"duties": job["duties"][:2]} for job in TRAIN[1]]
    with pytest.warns(UserWarning, match=r"cut short.*\n  duties in document \d.*: \d more"):
        fit(TRAIN[0], y)


def test_nested_lists_from_many_sites_are_said_to_hold_only_for_those():
    X, y = adverts(range(6))
    y = [{"duties": [{"words": duty.split(" ", 1)} for duty in job["duties"]]} for job in y]
    with pytest.warns(UserWarning, match="only for these.* 'duties/words' is a list in a list"):
        model = TreeTransformer(max_iter=1).fit(X, y)
    assert model.method_ == "building"


def test_a_flag_is_learned_from_a_badge_anywhere():
    def flagged(sites):
        r = Random(sites[0])
        y = [advert(r) | {"urgent": r.random() < 0.5} for _ in sites]
        extras = ["<span>Start now</span>" * job["urgent"] for job in y]
        return [
            render(*each, r, extra=extra) for *each, extra in zip(sites, y, extras, strict=True)
        ], y

    assert fit(*flagged(range(60))).score(*flagged(range(100, 130))) > 0.97


def test_unlabelled_values_teach_nothing_wrong():
    y = [
        job | ({"firm": ...} if i % 2 else {"duties": [*job["duties"][:2], ...]})
        for i, job in enumerate(TRAIN[1])
    ]
    assert fit(TRAIN[0], y).predict(TEST[0]) == TEST[1]


@pytest.mark.parametrize(
    ("X", "y", "params"),
    [
        (*adverts(range(2), n_pages=5), {}),
        (*adverts(range(5)), {"collapsed": True}),
        (TRAIN[0][:5], [{"rows": [[d] for d in job["duties"]]} for job in TRAIN[1][:5]], {}),
        (TRAIN[0][:5], [f"<a><b>{job['title']}</b><new/></a>" for job in TRAIN[1][:5]], {}),
    ],
    ids=["two sites", "collapsed", "list of lists", "empty element"],
)
@pytest.mark.filterwarnings("ignore:.*could not be traced", "ignore:.*many layouts")
def test_everything_else_is_built(X, y, params):
    assert TreeTransformer(max_iter=1, **params).fit(X, y).method_ == "building"


def test_building_takes_over_what_only_it_can_trace():
    X, y = adverts(range(3), n_pages=6)
    crumbs = "<body><p>{title}<p>in<p>{firm}</p>".format
    X = [page.replace("<body>", crumbs(**job)) for page, job in zip(X, y, strict=True)]
    model = TreeTransformer(random_state=0)
    model.fit(X, [{"label": "{title} / {firm}".format(**job)} for job in y])
    assert (model.method_, model.explained_) == ("building", 1)


@pytest.mark.parametrize("form", ["{}  {}", "{}\xa0{}", "def {}():\n    return {}"], ids=repr)
def test_a_few_known_sites_keep_the_white_space_of_their_examples(form):
    def corpus(sites):
        X, y = adverts(sites, n_pages=8)
        texts = [form.format(*job["title"].split()[1:]) for job in y]
        return [f"{page}<pre>{text}</pre>" for page, text in zip(X, texts, strict=True)], [
            {"title": job["title"], "text": text} for job, text in zip(y, texts, strict=True)
        ]

    X, y = corpus([2, 1, 0])
    assert TreeTransformer(random_state=0).fit(*corpus([0, 1, 2])).predict(X) == y


def test_many_sites_are_selected_from_though_building_would_trace_more():
    X, y = adverts(range(20), n_pages=2)
    y = [
        job | {"title": job["title"].replace(" ", "\xa0") if i % 4 else job["title"]}
        for i, job in enumerate(y)
    ]
    assert fit(X, y).predict(TEST[0]) == TEST[1]


@pytest.mark.parametrize(
    "params",
    [
        {"beam_size": 3},
        {"n_shards": 2},
        {"early_stopping": True},
        {"learner": CRank(loss="hinge")},
        {"learner": Searn(), "max_iter": 1},
    ],
    ids=str,
)
def test_the_engine_s_options_apply(params):
    model = fit(TRAIN[0][:20], TRAIN[1][:20], **params)
    assert model.score(*TEST) > 0.85
    assert np.mean([each.confidence for values in model.extract(TEST[0]) for each in values]) > 0.7


def test_a_warm_start_goes_on(model):
    resumed = deepcopy(model).set_params(warm_start=True, max_iter=2).fit(*TRAIN)
    assert (resumed.n_iter_, resumed.predict(TEST[0])) == (12, TEST[1])


def test_compact_shrinks_the_model_and_keeps_its_answers(model):
    small = pickle.loads(pickle.dumps(deepcopy(model).compact()))
    assert len(pickle.dumps(small)) < 0.7 * len(pickle.dumps(model))
    assert small.predict(TEST[0]) == TEST[1]
    assert top_features(small, n=3)["title"] == top_features(model, n=3)["title"]


def test_a_trace_adds_up_and_ends_as_predict_does(model):
    followed = trace(model, TEST[0][0])
    assert followed.output == TEST[1][0]
    assert [each.subject for each in followed.decisions[:4]] == [
        *("title", "firm", "minutes", "the anchor of duties")
    ]
    for decision in followed.decisions:
        assert sum(dict(decision.chosen.features).values()) == pytest.approx(
            decision.chosen.score, abs=1e-3
        )
    assert TEST[1][0]["title"] in followed.to_html()


def test_top_features_name_what_carries_over(model):
    found = top_features(model, n=20)
    assert any("employer" in name and weight > 0 for name, weight in found["firm"])
    assert "duties: as the anchor" in found
