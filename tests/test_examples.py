import io
import json
import pickle
import re
import runpy
import sys
from contextlib import redirect_stderr
from pathlib import Path

import pytest

from crsklearn.datasets import read_spans, write_spans
from tests.spans.notes import notes
from tests.trees.sites import adverts

EXAMPLES = Path(__file__).parents[1] / "examples"
ENTITIES = "Ada B-PER\nLovelace I-PER\nleft O\nLondon B-LOC\n\nShe O\nwrote O\n\n" * 10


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


def test_tag_conll_reports_spans_and_saves_the_model(run):
    Path("data.txt").write_text(ENTITIES)
    report = run("tag_conll.py", "data.txt", "data.txt", "--save", "model.pkl")
    assert re.search(r"all spans +1.0000 +1.0000 +1.0000 +20", report)
    model = pickle.loads(Path("model.pkl").read_bytes())
    assert model.predict([["Ada", "Lovelace", "left"]]) == [["B-PER", "I-PER", "O"]]


def test_tag_conll_writes_predictions_but_not_over_its_input(run):
    text = "# text = Hi\n1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_\n\n"
    Path("train").write_text(text + text.replace("Hi", "dog").replace("INTJ", "NOUN"))
    Path("test").write_text(text.replace("INTJ", "X"))
    run("tag_conll.py", "train", "test", "--target", "upos", "--output", "tagged")
    assert Path("tagged").read_text() == text
    with pytest.raises(SystemExit):
        run("tag_conll.py", "train", "test", "--target", "upos", "--output", "test")
    assert "\tX\t" in Path("test").read_text()


def test_tag_conll_reports_accuracy_for_other_labels(run):
    Path("data.txt").write_text("dogs dog NOUN\nbark bark VERB\n\n" * 10)
    assert run("tag_conll.py", "data.txt", "data.txt") == "token accuracy: 1.0000\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "test.txt"), ("a O\nb\n", "test.txt, line 2"), ("a DT O\n", "column")],
)
def test_tag_conll_explains_a_bad_file_in_one_line(run, content, message):
    Path("train.txt").write_text(ENTITIES)
    if content:
        Path("test.txt").write_text(content)
    with pytest.raises(SystemExit, match=rf"\Aerror: .*{message}.*\Z"):
        run("tag_conll.py", "train.txt", "test.txt")


def test_parse_conllu_writes_its_trees_but_not_over_its_input(run):
    text = "# text = Go on\n1 Go go VERB _ _ 0 root _ _\n2 on on ADV _ _ 1 advmod _ _\n\n"
    text = re.sub(r"(?m)^\d.*", lambda line: line[0].replace(" ", "\t"), text)
    Path("train").write_text(text * 5)
    Path("test").write_text(text.replace("advmod", "obj"))
    report = run("parse_conllu.py", "train", "test", "--output", "parsed")
    assert report == "UAS: 1.0000\nLAS: 0.5000\n"
    assert Path("parsed").read_text() == text
    with pytest.raises(SystemExit):
        run("parse_conllu.py", "train", "test", "--output", "test")
    assert "obj" in Path("test").read_text()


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


def write_sites(folder, sites):
    Path(folder).mkdir()
    pages, records = adverts(sites, n_pages=2)
    rows = []
    for index, (page, record) in enumerate(zip(pages, records, strict=True)):
        Path(folder, f"{index:02}.html").write_text(page, "utf-8")
        rows.append({"page": f"{index:02}.html", "site": index // 2, "record": record})
    return rows


def test_records_from_sites_reports_by_site_and_converts_a_folder(run):
    labelled, new = write_sites("labelled", range(16)), write_sites("new", [100, 101])
    lines = "".join(json.dumps(row) + "\r\n" for row in labelled)
    Path("records.jsonl").write_text(lines + "\n", "utf-8-sig")
    report = run("records_from_sites.py", "labelled", "records.jsonl", "new", "out.jsonl")
    assert float(re.search(r"title +\S+ +\S+ +(\S+)", report)[1]) > 0.9
    written = map(json.loads, Path("out.jsonl").read_text("utf-8").splitlines())
    assert list(written) == [{"page": row["page"], "record": row["record"]} for row in new]


def test_records_from_sites_names_the_page_of_a_mistyped_label(run):
    labelled = write_sites("labelled", range(8))
    labelled[5]["record"]["title"] = "Mistyped"
    Path("records.jsonl").write_text("\n".join(map(json.dumps, labelled)))
    with redirect_stderr(io.StringIO()) as errors:
        run("records_from_sites.py", "labelled", "records.jsonl", "labelled", "out.jsonl")
    page = Path("labelled", labelled[5]["page"])
    assert errors.getvalue() == f"{page}: title is not in the page: 'Mistyped'\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 1 is not JSON"),
        ("[]", "line 1 needs"),
        ('{"page": "a", "record": null}', "line 1: its"),
        ("", "four sites"),
    ],
)
def test_records_from_sites_explains_bad_records_in_one_line(run, line, message):
    write_sites("pages", [0])
    Path("records.jsonl").write_text(line)
    with pytest.raises(SystemExit, match=rf"\Aerror: .*{message}.*\Z"):
        run("records_from_sites.py", "pages", "records.jsonl", "pages", "out.jsonl")


def test_entities_from_a_dictionary_finds_names_that_it_lacks(run):
    X, y = notes(200)
    marked = {(text[a:b], kind) for text, own in zip(X, y, strict=True) for a, b, kind in own}
    Path("names.csv").write_text("".join(f"{name},{kind}\n" for name, kind in sorted(marked)[::2]))
    Path("corpus.txt").write_text("\n".join(X))
    Path("new.txt").write_text("Yesterday we met Quixby at the station.")
    report = run("entities_from_a_dictionary.py", "names.csv", "corpus.txt", "new.txt")
    assert report == "new.txt\t17\t23\tPER\tnew\tQuixby\n"


def test_entities_from_text_learns_from_an_export_and_tags_a_file(run):
    write_spans("export.jsonl", *notes(60), tool="doccano")
    Path("new.txt").write_bytes("😀\r\nKalo lives in Mira.".encode())
    outputs = "--output", "out.jsonl", "--page", "page.html", "--save", "model.pkl"
    report = run("entities_from_text.py", "export.jsonl", "new.txt", *outputs)
    assert re.search(r"^new.txt\t3\t7\tPER\t[\d.]+\tKalo$", report, re.MULTILINE)
    assert re.search(r"all spans +1.0000 +1.0000", report)
    texts, spans = read_spans("out.jsonl")
    assert spans == [[(3, 7, "PER"), (17, 21, "LOC")]]
    assert pickle.loads(Path("model.pkl").read_bytes()).predict(texts) == spans
    assert "<mark" in Path("page.html").read_text("utf-8")
