import re
import runpy
import sys
from pathlib import Path

import pytest

from tests.spans.notes import notes

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(script, *args):
        monkeypatch.setattr(sys, "argv", [script, *args])
        runpy.run_path(str(EXAMPLES / script), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run


def test_quickstart_shows_that_label_context_helps(run):
    rows = run("quickstart.py").splitlines()[1:]
    maxent, svm, *taggers = (float(re.search(r"([\d.]+)%", row)[1]) for row in rows)
    assert len(taggers) == 3
    assert min(taggers) > max(maxent, svm) + 5


def test_pages_to_records_gets_nearly_every_record_exactly(run):
    assert int(re.search(r"exact records: (\d+) of 100", run("pages_to_records.py"))[1]) >= 90


def test_text_to_xml_marks_up_a_new_recipe(run):
    assert re.sub(r"\n *", "", run("text_to_xml.py")) == (
        "<recipe><title>Rice &amp; beans</title><serves>3</serves><ingredients><item>rice</item>"
        "<item>black beans</item><item>a lime</item><item>cumin</item></ingredients><steps>"
        "<step>Boil the rice.</step><step>Warm the beans with the cumin.</step>"
        "<step>Squeeze the lime over both.</step></steps></recipe>"
    )


def test_tag_and_chunk_tells_a_noun_from_a_verb(run):
    rows = "a DT B-NP,duck NN I-NP,can MD B-VP,duck VB I-VP,,a DT B-NP,can NN I-NP,sank VBD B-VP,,"
    Path("data.txt").write_text(rows.replace(",", "\n") * 10)
    for options in [], ["--beam", "4"]:
        report = run("reproductions/tag_and_chunk.py", "data.txt", "data.txt", *options)
        assert report == "joint accuracy: 1.000\nchunk F1: 1.000\ntag accuracy: 1.000\n"


def test_optimise_span_f1_beats_imitation(run):
    imitation, by_reward = map(float, re.findall(r"F1 ([\d.]+)$", run("optimise_span_f1.py"), re.M))
    assert by_reward > imitation + 0.05


def test_pack_a_knapsack_comes_near_the_optimum(run):
    crank, olpomdp = map(float, re.findall(r"([\d.]+)%", run("pack_a_knapsack.py")))
    assert min(crank, olpomdp) > 85


def test_active_learning_beats_asking_at_random(run):
    at_random, least_sure = map(float, re.findall(r"([\d.]+)%", run("active_learning.py")))
    assert least_sure > at_random


@pytest.mark.filterwarnings("ignore:No search reached a goal")
def test_countdown_compares_five_methods(run, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES / "reproductions")
    report = run("reproductions/countdown.py", "--train", "8", "--test", "2")
    methods = re.findall(r"^(\S+)(?: +[\d.]+%){3}$", report, re.M)
    assert methods == ["CRank", "Monte-Carlo", "LaSO", "greedy", "random"]


def test_entities_from_a_dictionary_finds_names_that_it_lacks(run):
    X, y = notes(200)
    marked = {(text[a:b], kind) for text, own in zip(X, y, strict=True) for a, b, kind in own}
    Path("names.csv").write_text("".join(f"{name},{kind}\n" for name, kind in sorted(marked)[::2]))
    Path("corpus.txt").write_text("\n".join(X))
    Path("new.txt").write_text("Yesterday we met Quixby at the station.")
    report = run("entities_from_a_dictionary.py", "names.csv", "corpus.txt", "new.txt")
    assert report == "new.txt\t17\t23\tPER\tnew\tQuixby\n"
