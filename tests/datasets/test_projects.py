"""Annotation projects as they really are: unfinished, with several passes, texts or annotators."""

import json
import zipfile
from random import Random

import pytest

from crsklearn import ExtractedSpan
from crsklearn.datasets import read_conll, read_spans, write_spans
from tests.spans.notes import latin, notes

TEXT, ADA, OSLO = "Ada was in Oslo.", (0, 3, "PER"), (11, 15, "LOC")


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def read(tmp_path):
    def read(*records):
        (tmp_path / "a.jsonl").write_text(lines(records))
        return read_spans(tmp_path / "a.jsonl")

    return read


def doccano(X, y):
    pairs = enumerate(zip(X, y, strict=True))
    return [{"id": n, "text": text, "label": own or [], "Comments": []} for n, (text, own) in pairs]


def known_names(r, kind):
    return r.choice(["Ada", "Bo Ek", "Oslo", "Lima"])


@pytest.mark.parametrize("name", [latin, known_names])
@pytest.mark.parametrize("done", [slice(40), slice(160, None)], ids=["first", "last"])
def test_a_run_of_unopened_texts_has_no_labels(read, name, done):
    X, true = notes(200, name=name)
    y = [None] * 200
    y[done] = true[done]
    with pytest.warns(UserWarning, match=r"nobody seems to have opened them: 16\d"):
        texts, spans = read(*doccano(X, y))
    assert texts == X
    assert [own or None for own in spans] == [own or None for own in y]
    assert [] in spans[done]


def test_unopened_texts_in_a_random_order_show_by_their_names(read):
    r, (X, true) = Random(0), notes(200, name=known_names)
    y = [own if own and r.random() < 0.3 else None for own in true]
    with pytest.warns(UserWarning, match="opened"):
        assert read(*doccano(X, y))[1] == y


@pytest.mark.parametrize(("name", "is_sorted"), [(latin, 0), (known_names, 0), (known_names, 1)])
def test_a_finished_project_keeps_its_many_texts_without_entities(read, name, is_sorted):
    pairs = [*zip(*notes(60, name=name), strict=True), *[("Nothing happened today.", [])] * 300]
    Random(0).shuffle(pairs)
    X, y = zip(*sorted(pairs, key=lambda pair: is_sorted and not pair[1]), strict=True)
    assert read(*doccano(X, y))[1] == list(y)


def test_brat_s_empty_files_are_unopened_too(tmp_path):
    for number in range(40):
        (tmp_path / f"{number:02}.txt").write_text(TEXT)
        (tmp_path / f"{number:02}.ann").write_text("T1\tPER 0 3\tAda\n" * (number < 10))
    with pytest.warns(UserWarning, match="opened them: 30"):
        assert read_spans(tmp_path)[1] == [[ADA]] * 10 + [None] * 30


def test_doccano_s_zip_file_has_each_text_once_for_each_annotator(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("ann.jsonl", lines(doccano([TEXT] * 3, [[ADA], [], [ADA]])))
        archive.writestr("bo.jsonl", lines(doccano([TEXT] * 3, [[], [OSLO], [ADA, OSLO]])))
        archive.writestr("cy.jsonl", "")
        archive.writestr("__MACOSX/._ann.jsonl", "\0")
    with pytest.warns(UserWarning, match="have another: 1"):
        assert read_spans(tmp_path / "a.zip") == ([TEXT] * 3, [[ADA], [OSLO], [ADA, OSLO]])
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes()[:-30])
    with pytest.raises(ValueError, match="not a sound"):
        read_spans(tmp_path / "a.zip")


def test_white_space_at_the_ends_of_spans_is_dropped(read):
    assert read(*doccano([TEXT], [[(0, 4, "PER"), (10, 15, "LOC")]]))[1] == [[ADA, OSLO]]


@pytest.mark.parametrize(
    ("passes", "expected"),
    [
        ([("ner_manual", ADA), ("ner_manual", OSLO)], [ADA, OSLO]),
        ([("ner_manual", (0, 7, "ORG")), ("ner_manual", ADA)], [ADA]),
        ([("spans_manual", (0, 7, "ORG")), ("spans_manual", ADA)], [ADA, (0, 7, "ORG")]),
        ([("ner", ADA), ("ner", OSLO)], [ADA, OSLO, ...]),
        ([("ner", ADA), ("ner_manual", OSLO)], [ADA, OSLO]),
    ],
)
def test_prodigy_s_passes_are_joined(read, passes, expected):
    shared = {"text": TEXT, "_input_hash": 5, "answer": "accept"}
    records = [shared | {"_view_id": view, "spans": [span]} for view, span in passes]
    assert read(*records) == ([TEXT], [expected])


def test_spacy_s_examples_may_be_under_a_key(read):
    examples = [[TEXT, {"entities": [ADA]}], None]
    assert read({"classes": ["PER"], "annotations": examples}) == ([TEXT], [[ADA]])


def region(text, start, end, label):
    return {"start": start, "end": end, "text": text[start:end], "labels": [label]}


def test_label_studio_s_minimal_export(read):
    task = {"id": 1, "url": "https://a.example", "title": "Bo writes", "review": TEXT}
    newest = {
        "who": [region(TEXT, *ADA)],
        "where": [region(TEXT, *OSLO)],
        "by": [region("Bo", 0, 2, "PER")],
        "mood": "good",
    }
    with pytest.warns(UserWarning, match="have another: 1"):
        assert read(
            task | newest | {"annotation_id": 2, "created_at": "2024-02-01T00:00:00Z"},
            task | {"annotation_id": 1, "created_at": "2024-01-01T00:00:00Z"},
        ) == (["Bo writes", TEXT], [[(0, 2, "PER")], [ADA, OSLO]])


@pytest.mark.parametrize(
    "address", ["/data/upload/3/a b.txt", "upload/1/a.txt", "https://a.example"]
)
def test_an_address_is_not_taken_for_the_text(read, address):
    with pytest.raises(ValueError, match=r"line 1: 'text' has the address"):
        read({"id": 1, "annotation_id": 1, "text": address, "label": [region(TEXT, *ADA)]})


def test_predictions_for_label_studio_come_back_as_annotations(tmp_path, read):
    found = [ExtractedSpan(2, 5, "PER", "Ada", 0.75), ExtractedSpan(6, 8, 7, "Bo", 0.5)]
    write_spans(tmp_path / "a.json", ["😀 Ada Bo", "No."], [found, []], format="label-studio")
    first, second = json.loads((tmp_path / "a.json").read_text("utf-8"))
    (prediction,) = first["predictions"]
    assert [each["score"] for each in (*prediction["result"], prediction)] == [0.75, 0.5, 0.5]
    accepted = [each | {"annotations": each["predictions"]} for each in (first, second)]
    assert read(accepted) == (["😀 Ada Bo", "No."], [[(2, 5, "PER"), (6, 8, "7")], []])


@pytest.mark.parametrize("top", ["Wort Klasse", "Part I\n", "My corpus\n\nmot classe"])
def test_a_title_or_header_of_columns_is_no_token(tmp_path, top):
    (tmp_path / "a.txt").write_text(f"{top}\n" + "Ada B-PER\nran O\n" * 20)
    with pytest.raises(ValueError, match=r"line 1: .* is a header or title"):
        read_conll(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_text(f"{top}\n" + "Ada NNP\nran VBD\n" * 20)
    with pytest.warns(UserWarning, match="Line 1 .* If it is a header"):
        read_conll(tmp_path / "a.txt")


def test_the_first_row_is_judged_by_its_target(tmp_path):
    rows = "1 Ada B-PER _\n2 ran O _\n" * 3
    (tmp_path / "a.txt").write_text(f"id word entity misc\n{rows}")
    with pytest.raises(ValueError, match="is a header"):
        read_conll(tmp_path / "a.txt", columns=1, target=2)
    (tmp_path / "a.txt").write_text(f"1 Bo B-PER SpaceAfter=No\n{rows}")
    assert read_conll(tmp_path / "a.txt", columns=1, target=2)[0][0][0] == "Bo"


def test_keys_that_came_from_label_studio_do_not_hide_doccano_s_spans(read):
    earlier = {"annotation_id": 5, "old": [region(TEXT, *OSLO)]}
    assert read(doccano([TEXT], [[ADA]])[0] | earlier)[1] == [[ADA]]


def test_a_later_pass_of_prodigy_s_removes_a_span(read):
    shared, bo = {"text": TEXT, "_input_hash": 5, "answer": "accept"}, (4, 7, "PER")
    first = shared | {"_view_id": "ner_manual", "spans": [ADA, bo, OSLO]}
    assert read(first, first | {"spans": [ADA]})[1] == [[ADA, OSLO]]
    assert read(first, shared | {"_view_id": "review", "spans": [ADA]})[1] == [[ADA]]
    with pytest.warns(UserWarning, match="not 'accept'"):
        rejected = read(first, shared | {"_view_id": "ner", "spans": [bo], "answer": "reject"})
    assert rejected[1] == [[ADA, OSLO]]


def test_a_long_run_is_unopened_although_it_has_other_names(read):
    X = [f"Ada{n // 10:03} was in Oslo." for n in range(600)]
    y = [[(0, 6, "PER")]] * 60 + [None] * 540
    with pytest.warns(UserWarning, match="opened them: 540"):
        assert read(*doccano(X, y))[1] == y
