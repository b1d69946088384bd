import json

import pytest

from crsklearn.datasets import read_spans, write_spans

TEXT = "Ada sold Acme to Bob"
ADA, SOLD, ACME, BOB = (0, 3, "PER"), (4, 8, "Sale"), (9, 13, "ORG"), (17, 20, "PER")
BRAT = "T1\tPER 17 20\tBob\nT2\tPER 0 3\tAda\nT3\tSale 4 8\tsold\nT4\tORG 9 13\tAcme\n"


def read(path):
    """Give the relations of the only text, between the spans themselves."""
    _, [target] = read_spans(path, relations=True)
    return {(target["spans"][a], target["spans"][b], label) for a, b, label in target["relations"]}


@pytest.fixture
def brat(tmp_path):
    def write(lines):
        (tmp_path / "a.txt").write_text(TEXT)
        (tmp_path / "a.ann").write_text(BRAT + lines)
        return tmp_path

    return write


@pytest.fixture
def export(tmp_path):
    def write(*records):
        (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
        return tmp_path / "a.jsonl"

    return write


def as_dict(span):
    return dict(zip(("start", "end", "label"), span, strict=True))


def prodigy(spans, *links):
    relations = [
        {"head_span": as_dict(a), "child_span": as_dict(b), "label": k} for a, b, k in links
    ]
    record = {"text": TEXT, "_input_hash": 1, "answer": "accept", "relations": relations}
    return record | {"spans": list(map(as_dict, spans))}


def doccano(*ids, to_id=7):
    pairs = zip(ids, (BOB, ADA), strict=True)
    entities = [{"id": i, "start_offset": a, "end_offset": b, "label": k} for i, (a, b, k) in pairs]
    relations = [{"id": 1, "from_id": 5, "to_id": to_id, "type": "r"}]
    return {"id": 1, "text": TEXT, "entities": entities, "relations": relations}


def task(**relation):
    result = [{"type": "relation", "from_id": "a", "to_id": "b"} | relation] + [
        {"id": name, "type": "labels", "value": {"start": a, "end": b, "labels": labels}}
        for name, a, b, labels in [("a", 0, 4, ["PER"]), ("b", 17, 20, ["PER"]), ("c", 4, 8, [])]
    ]
    return {"data": {"text": TEXT}, "annotations": [{"result": result}]}


def test_brat_has_relations_events_and_equivalences(brat):
    lines = "R1\tr Arg2:T1 Arg1:E1\t\nE1\tSale:T3 Party:T2 Party2:T1 \nE2\tORG:T4 Of:E1\n"
    assert read(brat(lines + "*\tEquiv T1 T2 T4\n")) == {
        *[(SOLD, BOB, "r"), (SOLD, ADA, "Party"), (SOLD, BOB, "Party"), (ACME, SOLD, "Of")],
        *[(a, b, "Equiv") for a, b in [(ADA, ACME), (ACME, ADA), (ACME, BOB), (BOB, ACME)]],
    }


def test_brat_relates_the_first_part_and_no_span_to_itself(brat):
    lines = "T5\tX 4 8;14 16\tsold to\nR1\tr Arg1:T5 Arg2:T1\nE1\tSale:T3 Of:E2\nE2\tSale:T3\n"
    with pytest.warns(UserWarning, match="Relations left out.*: 1"):
        assert read(brat(lines)) == {((4, 8, "X"), BOB, "r")}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("R1\tr Arg1:T1 Arg2:T9", "R1 refers to T9"),
        ("E1\tSale:E1", "E1 refers to E1"),
        ("R1\tr Arg1:T1", "expected a line"),
        ("T1\tX 0 3\tAda", "line 1 has the id T1"),
    ],
)
def test_bad_brat_line_matters_only_for_relations(brat, line, cause):
    assert BOB in read_spans(brat(line))[1][0]
    with pytest.raises(ValueError, match=f"a.ann.*5.*{cause}"):
        read(brat(line))


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (doccano(5, 7), {(BOB, ADA, "r")}),
        (prodigy([BOB, ADA], (BOB, ADA, "r")), {(BOB, ADA, "r")}),
        (task(), {(ADA, BOB, "")}),
        (task(direction="left", labels=["r", "s"]), {(BOB, ADA, "r"), (BOB, ADA, "s")}),
        (task(direction="bi", labels=["r"]), {(ADA, BOB, "r"), (BOB, ADA, "r")}),
    ],
)
def test_json_exports(export, record, expected):
    assert read(export(record)) == expected


def test_later_pass_replaces_the_relations_of_its_labels(export):
    first = prodigy([ADA, BOB], (ADA, BOB, "r"), (ADA, BOB, "s"))
    found = read(export(first, prodigy([ADA, BOB], (BOB, ADA, "r"))))
    assert found == {(BOB, ADA, "r"), (ADA, BOB, "s")}


@pytest.mark.parametrize(
    "records",
    [
        [task(to_id="c")],
        [prodigy([ADA], (ADA, (4, 8, None), "r"))],
        [prodigy([ADA, BOB], (ADA, BOB, "r")), prodigy([ADA])],
        [{"text": TEXT, "spans": [ADA]}],
    ],
)
def test_lack_of_relations_is_counted(export, records):
    with pytest.warns(UserWarning, match="elations.*: 1"):
        assert read(export(*records)) == set()


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        (doccano(5, 7, to_id=9), "to_id 9, but there is no such span"),
        (doccano(5, 5), "several spans have the id 5"),
        (doccano(5, 7) | {"relations": [[0, 1, "r"]]}, "is no relation"),
        (prodigy([ADA], (ADA, BOB, "r")), "no such span"),
        (task(to_id="z"), "no region has the id 'z'"),
        (task(direction="up"), "goes 'up'"),
        (task(labels="r"), "not a list"),
        ({"text": TEXT, "annotation_id": 1, "x": [{"start": 0, "end": 3, "labels": ["A"]}]}, "MIN"),
    ],
)
def test_bad_json_matters_only_for_relations(export, record, cause):
    read_spans(export(record))
    with pytest.raises(ValueError, match=f"a.jsonl.*{cause}"):
        read(export(record))


@pytest.mark.parametrize(
    "options", [{}, {"tool": "doccano"}, {"tool": "prodigy"}, {"format": "label-studio"}]
)
def test_round_trip(tmp_path, options):
    path, texts = tmp_path / "a.json", ["\N{GRINNING FACE} Ada\r\nBobs", TEXT]
    spans = [(2, 5, "A"), (2, 5, "B"), (7, 10, "A")]
    y = [
        {"spans": spans, "relations": [(0, 1, ""), (1, 2, "r"), (1, 2, "s"), (2, 1, "r")]},
        {"spans": [ADA, BOB], "relations": [(1, 0, "r")]},
    ]
    untidy = {"spans": [BOB, (0, 4, "PER"), ADA], "relations": [(0, 1, "r"), (0, 2, "r")]}
    write_spans(path, texts, [y[0], untidy], **options)
    if options.get("tool") == "prodigy":
        line = json.loads(path.read_text("utf-8").splitlines()[0])
        ends = [line["tokens"][line["relations"][1][key]]["text"] for key in ("head", "child")]
        assert ends == ["Ada", "Bob"]
        assert "".join(each["text"] + " " * each["ws"] for each in line["tokens"]) == texts[0]
    # In Label Studio, predictions become annotations once someone accepts them.
    path.write_bytes(path.read_bytes().replace(b'"predictions"', b'"annotations"'))
    assert read_spans(path, relations=True) == (texts, y)
