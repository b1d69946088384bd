"""Traces and comparisons as Chromium shows them. One start of the browser serves all tests."""

import json
import re
import runpy
import shutil
from functools import cache
from pathlib import Path

import lxml.html
import pytest

from crsklearn import LeftToRightTagger, OrderFreeTagger, TreeTransformer
from crsklearn.inspection import Candidate, Decision, Trace, compare, trace
from tests.inspection.models import SENTENCES, VARIANTS, fitted, word_tagger

HERE = Path(__file__).parent
#: Each text with what the page is to show for it.
HOSTILE = {
    "</script><script>document.write(1)</script>": None,
    "<!--<script>": None,
    "<img src=x onerror=document.write(1)>": None,
    "\"'`&amp; $data \\u003c <i>": None,
    "Köln 東京 \N{GRINNING FACE}": None,
    "a\u2028b\0c\ud800": r"a\u2028b\x00c\ud800",
}
SHOP = "<h1>{}</h1><dl><dt>Price<dd>{}<dt>Shipping<dd>{}</dl>"
NEXT, BACK, LAST = (("click", f"#{name}") for name in ("next", "back", "last"))


@cache
def visits():
    """By name a trace, and the moves to make on its page."""
    tagger, words = word_tagger(OrderFreeTagger(random_state=0)), list(HOSTILE)
    hostile = word_tagger(LeftToRightTagger(random_state=0), [words] * 5, [words] * 5)
    records = [{words[2]: f"{words[0]} {i}"} for i in range(5)]
    tree = TreeTransformer(random_state=0).fit([list(each.values()) for each in records], records)
    items = [(f"Stool {n}", 10 + n, 30 + n) for n in range(6)]
    shop = TreeTransformer(method="selecting", random_state=0, min_confidence=0).fit(
        [SHOP.format(*each) for each in items], [{"name": a, "price": b} for a, b, _ in items]
    )
    controls = [BACK, ("key", "End"), NEXT, ("key", "ArrowLeft"), ("slide", 1), ("click", "#first")]
    found = {
        "tokens": (trace(tagger, SENTENCES[0]), [NEXT] * 4),
        "controls": (trace(tagger, SENTENCES[0]), [*controls, ("click", ".token:nth-child(3)")]),
        "rivals": (
            trace(tagger, SENTENCES[0]),
            [("click", f"#candidates .row:nth-child({place})") for place in (3, 1)],
        ),
        "all reasons": (trace(tagger, SENTENCES[0]), [("click", "#reasons .rest")]),
        "beam": (Trace([Decision("a", Candidate("X", 1, {}), [Candidate("Y", 3, {})])], []), []),
        "values": (trace(shop, SHOP.format("Sofa", 7, 8)), [("click", ".value:last-child")]),
        "comparison": (
            compare(shop, [SHOP.format("Long" * 40, 7, 9)], [{"name": "Sofa", "price": 9}]),
            [("click", "#c0"), ("click", "#all")],
        ),
        "known": (trace(tagger, ["Ada", "York"], known=[None, "O"]), []),
        "empty": (trace(tagger, []), [NEXT]),
        "hostile": (trace(hostile, words), [NEXT] * 5),
        "hostile tree": (trace(tree, [words[0]]), [LAST]),
        "searn": (trace(fitted("order_free", "searn")[0], fitted("order_free")[1][0]), []),
    }
    for name in VARIANTS:
        model, X = fitted(name)
        followed = trace(model, X[0])
        every_step = [("click", "#first"), *[NEXT] * (len(followed.decisions) - 1)]
        found[name] = followed, every_step if name == "xml" else [LAST]
    return found


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """By name what the page shows at first, and after each move."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    pages = {
        name: {"html": one.to_html(), "moves": moves} for name, (one, moves) in visits().items()
    }
    driver = (HERE / "driver.html").read_text("utf-8")
    path = tmp_path_factory.mktemp("browser") / "driver.html"
    path.write_text(driver.replace("VISITS", json.dumps(pages).replace("<", "\\u003c")), "utf-8")
    run_chromium = runpy.run_path(HERE.parents[1] / "examples/trace_a_tagger.py")["run_chromium"]
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("LD_PRELOAD", raising=False)  # Chromium hangs under AddressSanitizer
        dom = lxml.html.fromstring(run_chromium("--dump-dom", path.as_uri()))
    return json.loads(dom.get_element_by_id("report").text)


def numbers(texts):
    return [float(text.replace("\N{MINUS SIGN}", "-")) for text in texts]


def test_tokens_fill_in_in_the_order_chosen(seen):
    words, marks = SENTENCES[0], [""] * 5
    decisions = visits()["tokens"][0].decisions
    assert [decision.subject for decision in decisions] != words
    for decision, view in zip(decisions, seen["tokens"], strict=True):
        marks[words.index(decision.subject)] = decision.chosen.action
        candidates = [decision.chosen, *decision.rivals]
        assert (view["words"], view["marks"]) == (words, marks)
        assert view["subject"] == view["current"] == [decision.subject]
        assert view["candidates"] == [each.action for each in candidates]
        assert numbers(view["scores"]) == pytest.approx([c.score for c in candidates], abs=0.006)
    assert seen["known"][0]["marks"][1] == "O"


def test_buttons_keys_slider_and_tokens_move_between_decisions(seen):
    *views, last = seen["controls"]
    assert [view["counter"] for view in views] == [f"{i} of 5" for i in (1, 1, 5, 5, 4, 2, 1)]
    assert views[-1] == views[0]
    assert last["subject"] == ["in"]
    assert [view["counter"] for view in seen["empty"]] == ["0 of 0"] * 2


def test_the_reasons_shown_add_up_to_the_lead_over_the_rival_picked(seen):
    decision = visits()["rivals"][0].decisions[0]
    for view, rival in zip(seen["rivals"], [*decision.rivals[:2], None], strict=True):
        reasons = decision.reasons(rival) if rival else decision.chosen.features
        assert view["compared"] == [each.action for each in (decision.chosen, rival) if each]
        assert view["reasons"] == [*list(reasons)[:8], f"{len(reasons) - 8} other features"]
        assert sum(numbers(view["amounts"])) == pytest.approx(sum(reasons.values()), abs=0.05)
    assert seen["searn"][0]["reasons"] == ["Searn's classifiers give only scores."]


def test_the_target_grows_beside_its_source(seen):
    targets = [view["target"] for view in seen["xml"][1:]]
    assert targets[-1] == ["person", "name", "Ada", "age", "20"]
    assert sorted(targets, key=len) == targets
    for decision, view in zip(visits()["xml"][0].decisions, seen["xml"][1:], strict=True):
        assert {"li", "Ada", "Age: 20"} <= set(view["source"])
        if decision.chosen.action.endswith("new age"):
            assert view["current"] == ["Age: 20", "age", "20"]
    assert len(set(map(len, targets))) > 2


@pytest.mark.parametrize("name", VARIANTS)
def test_every_estimator_ends_with_a_full_scene(seen, name):
    decisions, view = visits()[name][0].decisions, seen[name][-1]
    assert view["counter"] == f"{len(decisions)} of {len(decisions)}"
    assert view["subject"] == [decisions[-1].subject]
    assert view["target"] or (view["marks"] and all(view["marks"]))


def test_text_stays_text_and_nothing_is_loaded(seen):
    shown = [escaped or text for text, escaped in HOSTILE.items()]
    assert seen["hostile"][-1]["words"] == seen["hostile"][-1]["marks"] == shown
    for text, view in zip(shown, seen["hostile"], strict=True):
        assert view["subject"] == view["candidates"][:1] == view["compared"][:1] == [text]
    assert any(shown[2] in name for view in seen["hostile"] for name in view["reasons"])
    assert seen["hostile tree"][-1]["target"] == ["record", shown[2], shown[0]]
    assert shown[0] in seen["hostile tree"][-1]["output"]
    for name, views in seen.items():
        expected = 0 if name == "comparison" else 2, 0, 0
        assert {(v["n_scripts"], v["n_injected"], v["n_loaded"]) for v in views} == {expected}


def test_every_page_fits_into_400_pixels(seen):
    assert not [name for name, views in seen.items() if any(v["is_too_wide"] for v in views)]


def test_a_document_opens_on_its_values_and_each_leads_to_its_decision(seen):
    first, second = seen["values"]
    assert first["values"] == ["nameSofa", "price7"]
    assert (first["subject"], second["subject"]) == (["name"], ["price"])
    assert seen["xml"][0]["values"] == ["person/nameAda", "person/age20"]
    assert "Ada" in seen["xml"][0]["current"]


def test_rivals_have_their_place(seen):
    places = {
        'after "Price" at /html/body/dl/dd[1]',
        'after "Shipping" at /html/body/dl/dd[2]',
    }
    assert set(seen["values"][1]["places"]) == places


def test_a_printed_trace_gives_the_places_of_rivals_with_the_same_text():
    chosen, *rivals = (Candidate(text, 1, {}, f"at /p[{n}]") for n, text in enumerate("778", 1))
    printed = str(Trace([Decision("price", chosen, rivals)], None))
    assert re.findall(r"(\d) at /p\[(\d)\]", printed) == [("7", "1"), ("7", "2")]


def test_the_folded_reasons_open(seen):
    reasons = visits()["all reasons"][0].decisions[0].reasons()
    assert [len(view["reasons"]) for view in seen["all reasons"]] == [9, len(reasons)]
    assert seen["all reasons"][1]["reasons"] == list(reasons)


def test_a_choice_of_a_lower_score_is_explained(seen):
    (remark,) = seen["beam"][0]["remark"]
    assert "2.00 more" in remark
    assert remark in str(visits()["beam"][0])
    assert not any(view["remark"] for view in seen["tokens"])


def test_a_count_of_the_comparison_leads_to_those_mistakes_alone(seen):
    everything, chosen, again = seen["comparison"]
    assert everything["headings"] == again["headings"] == ["Document 0"]
    assert [heading.split(":")[0] for heading in chosen["headings"]] == ["name"]
    assert chosen["differences"] == ["Long" * 40, "Sofa"]


def test_the_output_of_a_document_leaves_out_what_predict_does():
    items = [(f"Stool {n}", 10 + n, 30 + n) for n in range(6)]
    pages, records = [SHOP.format(*each) for each in items], [{"name": each[0]} for each in items]
    model = TreeTransformer(random_state=0, min_confidence=1).fit(pages, records)
    followed = trace(model, pages[0])
    assert followed.output == model.predict(pages[:1])[0] != records[0]
    assert "below min_confidence" in followed.to_html()


def test_the_file_and_the_notebook_hold_the_same_page(tmp_path):
    followed = visits()["hostile"][0]
    followed.save(tmp_path / "trace.html")
    page = (tmp_path / "trace.html").read_bytes().decode("ascii")
    frame = lxml.html.fragment_fromstring(followed._repr_html_())
    assert (frame.tag, frame.get("sandbox"), frame.get("srcdoc")) == (
        "iframe",
        "allow-scripts",
        page,
    )
    assert "default-src 'none'" in page
    assert not re.search(r"https?:|url\(|@import", page)


def test_the_example_prints_and_saves_a_trace(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["trace_a_tagger.py"])
    runpy.run_path(HERE.parents[1] / "examples/trace_a_tagger.py", run_name="__main__")
    assert re.search(r"Jordan -> B-LOC", capsys.readouterr().out)
    assert "Jordan" in Path("trace.html").read_text()
