"""The `crsklearn` command, as a user runs it."""

import csv
import io
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from crsklearn import SpanExtractor
from crsklearn._cli import formats
from crsklearn._cli.main import main
from crsklearn.datasets import read_spans, write_spans
from tests.relations.test_extractor import TRAIN
from tests.spans.notes import notes
from tests.trees.sites import adverts
from tests.trees.test_formats import NEW, RECORDS, WRITERS

ENTITIES = "Ada B-PER\nLovelace I-PER\nleft O\nLondon B-LOC\n\nShe O\nwrote O\n\n" * 10
TREE = "# text = Go on\n1|Go|go|VERB|_|_|0|root|_|_\n2|on|on|ADV|_|_|1|advmod|_|_\n\n".replace(
    "|", "\t"
)
TEXT, SPANS = "Kalo lives in Mira.", [(0, 4, "PER"), (14, 18, "LOC")]


class Result(NamedTuple):
    status: int
    out: str
    errors: list[str]
    log: str

    @property
    def lines(self):
        return list(map(json.loads, self.out.splitlines()))


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(command, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status, (out, log) = main(command.split()), capsys.readouterr()
        return Result(status, out, re.findall("^error: (.*)", log, re.MULTILINE), log)

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture(scope="module")
def stored_extractor():
    return pickle.dumps(SpanExtractor(random_state=0).fit(*notes(80)))


@pytest.fixture
def spans_model(run, stored_extractor):
    write({"m": stored_extractor})


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def spans_of(line):
    return [(each["start"], each["end"], each["label"]) for each in line["spans"]]


def write_sites(folder, sites):
    pages, records = adverts(sites, n_pages=2)
    write({f"{folder}/{at:02}.html": page for at, page in enumerate(pages)})
    return [{"file": f"{at:02}.html", "site": at // 2, "record": y} for at, y in enumerate(records)]


def as_lines(rows):
    return "".join(json.dumps(row) + "\r\n" for row in rows)


def test_entities_from_an_export_go_back_to_the_tool(run):
    write_spans("export.jsonl", *notes(60), tool="doccano")
    fitted = run("fit spans export.jsonl --output m --page page.html")
    assert re.search(r"all spans +1.0000 +1.0000", fitted.out)
    assert "testing on 15" in fitted.log
    assert "<mark" in Path("page.html").read_text("utf-8")
    write({"new.txt": f"😀\r\n{TEXT}"})
    assert run("predict m new.txt --output out.jsonl").status == 0
    texts, spans = read_spans("out.jsonl")
    assert spans == [[(3, 7, "PER"), (17, 21, "LOC")]]
    assert pickle.loads(Path("m").read_bytes()).predict(texts) == spans


def test_evaluate_counts_the_mistakes_by_kind(run, spans_model):
    write_spans("true.jsonl", [TEXT] * 2, [SPANS, [(0, 4, "LOC"), (11, 18, "LOC")]])
    table = run("evaluate m true.jsonl").out.split("\n\n")[-1]
    assert " ".join(table.split()) == "right wrong label wrong bounds LOC 1 1 1 PER 1 0 0"


def test_relations_as_a_table_and_for_the_tool(run):
    write_spans("export.jsonl", *TRAIN)
    write({"new.txt": "Cleo joined Hooli ."})
    assert "works_at" in run("fit relations export.jsonl -o m --page page.html").out
    _, row = csv.reader(run("predict m new.txt --format csv").out.splitlines())
    assert row[:6] == ["new.txt", "Cleo", "P", "works_at", "Hooli", "O"]
    run("predict m new.txt -o out.jsonl")
    assert read_spans("out.jsonl", relations=True)[1][0]["relations"] == [(0, 1, "works_at")]


def test_records_are_reported_by_site_and_a_mistyped_label_by_its_file(run):
    labelled, new = write_sites("labelled", range(16)), write_sites("new", [100, 101])
    labelled[5]["record"]["title"] = "Mistyped"
    labelled[6]["record"]["duties"][2:] = ["..."]
    write({"labelled/records.jsonl": (as_lines(labelled) + "\n").encode("utf-8-sig")})
    fitted = run("fit records labelled -o m")
    assert "testing on 8 of other sites" in fitted.log
    assert re.findall("warning: (.*)", fitted.log) == [
        f"{Path('labelled/05.html')}: title is not in the document: 'Mistyped'"
    ]
    found = run("predict m new --jobs 2").lines
    assert [line["record"] for line in found] == [row["record"] for row in new]
    assert all(0.5 <= line["confidences"]["title"] <= 1 for line in found)
    (piped,) = run("predict m", Path("new/00.html").read_bytes()).lines
    assert piped == found[0] | {"file": "stdin"}


def test_records_beside_pdfs_and_a_damaged_one_among_the_new(run):
    for number, record in enumerate(RECORDS):
        write({f"a/{number}.pdf": WRITERS["pdf"](record), f"a/{number}.json": json.dumps(record)})
    write({"new/bad.pdf": "%PDF-1.4 nothing", "new/good.pdf": WRITERS["pdf"](NEW)})
    assert run("fit records a -o m").status == 0
    result = run("predict m new")
    assert [line["record"] for line in result.lines] == [NEW]
    assert (result.status, [error.split()[0] for error in result.errors]) == (1, ["new/bad.pdf"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "line 1: this is not JSON"),
        ("[]", 'line 1: it needs the key "file"'),
        ('{"file": "00.html", "record": null}', 'line 1: it needs the key "record"'),
        ('{"file": "a.html", "record": {}}', "line 1: there is no file"),
        ("", "holds no record"),
        (
            as_lines([{"file": "00.html", "record": {}} | more for more in ({"site": 0}, {})]),
            'line 2: give a "site"',
        ),
    ],
)
def test_bad_records_are_explained_in_one_line(run, line, message):
    write_sites("pages", [0])
    write({"pages/r.jsonl": line})
    status, _, (error,), log = run("fit records pages -o m")
    assert (status, log.count("\n"), Path("m").exists()) == (2, 1, False)
    assert re.match(rf"pages.r.jsonl,? {message}", error)


def test_tags_with_and_without_labels(run):
    write(
        {"train.txt": ENTITIES, "words.txt": "Ada\nLovelace\nleft\n", "prose.txt": "Ada left us."}
    )
    assert re.search(r"all spans +1.0000", run("fit tags train.txt -o m").out)
    assert run("predict m train.txt").out == ENTITIES.replace(" ", "\t")
    (line,) = run("predict m words.txt --format jsonl").lines
    assert (line["words"][0], line["labels"]) == ("Ada", ["B-PER", "I-PER", "O"])
    assert "prose.txt, line 1: it has 3 columns" in run("predict m prose.txt").errors[0]


@pytest.mark.parametrize(
    ("kind", "wrong", "report"),
    [
        ("tags", ("ADV", "X"), "token accuracy: 0.5000"),
        ("dependencies", ("advmod", "obj"), "UAS: 1.0000\nLAS: 0.5000"),
    ],
)
def test_conllu_comes_back_with_its_comments_and_other_columns(run, kind, wrong, report):
    write({"train.conllu": TREE * 8, "test.conllu": TREE.replace(*wrong)})
    run(f"fit {kind} train.conllu -o m")
    assert run("predict m test.conllu").out == TREE
    assert run("evaluate m test.conllu").out == report + "\n"
    assert len(run("predict m test.conllu --format csv").out.splitlines()) == 3


def test_a_folder_is_read_without_its_hidden_files_and_past_its_bad_ones(run, spans_model):
    hidden = ".DS_Store", ".git/a.txt", "Thumbs.db", "~$a.txt", "a.ann"
    write({f"new/{name}": b"\xff\0" for name in hidden} | {"new/b.txt": b"caf\xe9"})
    for at, encoding in enumerate(["utf-8", "utf-8-sig", "utf-16"]):
        write({f"new/more/{at}.txt": TEXT.encode(encoding)})
    write({"new/z.jsonl": f'{{"id": 7, "text": "{TEXT}", "label": []}}\n{{"txt": ""}}\n'})
    result = run("predict m new")
    assert list(map(spans_of, result.lines)) == [SPANS] * 4
    assert list(result.lines[-1]) == ["id", "text", "spans"]
    assert result.status == 1
    patterns = "b.txt, line 1: .* --encoding", "z.jsonl, line 2: "
    assert all(re.search(*pair) for pair in zip(patterns, result.errors, strict=True))
    write({"c.txt": "café"})
    mixed = run("predict m --encoding cp1252 new/b.txt c.txt")
    assert [line["text"] for line in mixed.lines] == ["café"] * 2


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.pdf", "a", "-"])
def test_a_structured_file_is_not_taken_for_a_text(run, spans_model, name):
    write({name: (lines := as_lines([{"text": TEXT}] * 2))})
    result = run(f"predict m {name}", lines.encode())
    assert (result.status, result.out) == (1, "")
    assert ".jsonl" in result.errors[0]


def test_standard_input_is_one_text_or_lines_of_them(run, spans_model):
    assert list(map(spans_of, run("predict m", TEXT.encode()).lines)) == [SPANS]
    lines = as_lines([{"text": TEXT}] * 70).encode()
    assert list(map(spans_of, run("predict m - --stdin-name a.jsonl", lines).lines)) == [SPANS] * 70


@pytest.mark.parametrize(
    "command",
    [
        "predict m data/a.txt -o data/a.txt --force",
        "predict m data -o data/../data/a.txt --force",
        "predict m data -o link --force",
        "predict m data -o m --force",
        "predict m data/a.txt -o data/labels.jsonl",
        "predict m absent -o data/labels.jsonl --force",
        "fit spans data/a.ann -o data/a.txt --force",
        "fit spans data/labels.jsonl -o data/labels.jsonl --force",
        "fit spans data/labels.jsonl -o new --page new",
        "fit spans data/labels.jsonl -o absent/new",
        "evaluate m data/labels.jsonl --page m --force",
    ],
)
def test_no_file_is_lost(run, spans_model, command):
    write({"data/a.txt": TEXT, "data/a.ann": "T1\tPER 0 4\tKalo\n"})
    write_spans("data/labels.jsonl", *notes(5))
    Path("link").hardlink_to("data/a.txt")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, _, errors, _ = run(command)
    assert (status, len(errors)) == (2, 1)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_standard_input_is_an_input_too(spans_model, monkeypatch):
    write({"a.txt": TEXT})
    with Path("a.txt").open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert main(["predict", "m", "-o", "a.txt", "--force"]) == 2
    assert Path("a.txt").read_text() == TEXT


def test_a_run_that_reads_nothing_leaves_the_earlier_output(run, spans_model):
    write({"a.txt": b"caf\xe9", "out.csv": "old"})
    assert run("predict m a.txt -o out.csv --force").status == 2
    assert Path("out.csv").read_text() == "old"


def test_a_tagger_remembers_its_column(run):
    tagged = TREE.replace("VERB\t_", "VERB\tVB").replace("ADV\t_", "ADV\tRP")
    write({"train.conllu": tagged * 8, "test.conllu": TREE})
    run("fit tags train.conllu --column xpos -o m")
    assert run("predict m test.conllu").out == tagged
    assert run("evaluate m train.conllu").out == "token accuracy: 1.0000\n"


def test_each_record_has_one_document_and_the_others_are_counted(run):
    write({f"a/{at}.html": f"<h1>Item {at}</h1>" for at in "abc"} | {"a/a_files/x.json": "{}"})
    write({f"a/{at}.json": json.dumps({"name": f"Item {at}"}) for at in "ab"})
    assert f"left out: 1, such as {Path('a/c.html')}" in run("fit records a -o m").log
    found = run("predict m a")
    assert (found.status, len(found.lines)) == (0, 3)
    write({"a/a.bak": "<h1>Item a</h1>"})
    assert "but has a.bak and a.html" in run("fit records a -o n").errors[0]


def test_an_interrupted_run_leaves_the_earlier_output(run, spans_model, monkeypatch):
    def interrupt(kind, document, found):
        if document.name.endswith("99"):
            raise KeyboardInterrupt
        return "new\n"

    write({"in.jsonl": as_lines([{"text": TEXT}] * 100), "out.jsonl": "old"})
    monkeypatch.setitem(formats.FORMATS, "jsonl", interrupt)
    assert run("predict m in.jsonl -o out.jsonl --force").status == 130
    assert sorted(each.name for each in Path().iterdir()) == ["in.jsonl", "m", "out.jsonl"]
    assert Path("out.jsonl").read_text() == "old"


@pytest.mark.parametrize("name", ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1", "\t=A1", "＝A1"])
def test_text_in_a_table_is_no_formula(run, name):
    write({f"a/{at}.html": f"<h1>Item {at}</h1>" for at in "ab"} | {"n.html": f"<h1>{name}</h1>"})
    write({f"a/{at}.json": json.dumps({"name": f"Item {at}"}) for at in "ab"})
    run("fit records a -o m")
    run("predict m n.html -o out.csv --min-confidence 0")
    _, row = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert row[2] == f"'{name.strip()}"


@pytest.mark.parametrize(
    "content", [b"", b"a text", pickle.dumps({}), pickle.dumps(SpanExtractor())]
)
def test_what_is_no_model_is_refused(run, content):
    write({"m": content, "a.txt": TEXT})
    status, _, (error,), _ = run("predict m a.txt")
    assert (status, error[:2]) == (2, "m ")


def test_it_runs_as_a_program_and_stops_quietly_when_its_reader_does(spans_model):
    write({"in.jsonl": as_lines([{"text": TEXT}] * 3000)})
    command = [sys.executable, "-P", "-m", "crsklearn", "predict", "m", "in.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert spans_of(json.loads(process.stdout.readline())) == SPANS
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
