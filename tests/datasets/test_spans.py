"""The files of annotation tools, and the labels of spans."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.scheme import BILOU, IOB2, IOBES, IOE2, Entities

from crsklearn.datasets import labels_to_spans, read_spans, spans_to_labels, write_spans

TEXT = "👩🏽‍🚒 Ada Roth saw\r\nNew York."
SPANS = [(5, 13, "PER"), (19, 27, "LOC")]
#: The same in other ways of counting.
UTF16 = [(8, 16, "PER"), (22, 30, "LOC")]
GRAPHEMES = [(2, 10, "PER"), (15, 23, "LOC")]
WITHOUT_CR = [(5, 13, "PER"), (18, 26, "LOC")]


def dicts(spans, start="start", end="end"):
    return [{start: a, end: b, "label": label} for a, b, label in spans]


def regions(spans):
    quotes = ["Ada Roth", "New York"]
    return [
        {"start": a, "end": b, "text": quote, "labels": [label]}
        for (a, b, label), quote in zip(spans, quotes, strict=False)
    ]


def annotation(spans, **more):
    result = [{"type": "labels", "to_name": "t", "value": value} for value in regions(spans)]
    others = [
        {"type": "relation", "from_id": "a", "to_id": "b"},
        {"type": "choices", "to_name": "t", "value": {"choices": ["news"]}},
    ]
    return {"result": result + others, **more}


RECORDS = {
    "doccano": {"id": 1, "text": TEXT, "label": UTF16, "Comments": []},
    "doccano by grapheme": {"id": 1, "text": TEXT, "label": GRAPHEMES, "Comments": []},
    "doccano with relations": {
        "id": 1,
        "text": TEXT,
        "entities": dicts(UTF16, "start_offset", "end_offset"),
        "relations": [{"id": 0, "from_id": 0, "to_id": 1, "type": "saw"}],
    },
    "older doccano": {"id": 1, "data": TEXT, "label": UTF16},
    "for doccano, from Python": {"id": 1, "text": TEXT, "label": SPANS},
    "Prodigy": {
        "text": TEXT,
        "spans": [*dicts(SPANS), {"start": 0, "end": 4, "label": "X", "answer": "reject"}],
        "answer": "accept",
    },
    "doccano, of a file from Prodigy": {
        "id": 1,
        "text": TEXT,
        "label": UTF16,
        "Comments": [],
        "answer": "accept",
        "spans": [],
    },
    "doccano with stale labels": {
        "id": 1,
        "text": TEXT,
        "label": UTF16[:1],
        "entities": UTF16,
        "relations": [],
    },
    "an empty key first": {"text": TEXT, "label": [], "entities": SPANS},
    "spaCy groups": {"text": TEXT, "ents": [], "spans": {"sc": dicts(SPANS)}},
    "spaCy pair": [TEXT, {"entities": SPANS}],
    "spaCy document": {"text": TEXT, "ents": dicts(SPANS), "spans": {"sc": []}},
    "Label Studio": {"id": 1, "data": {"content": TEXT}, "annotations": [annotation(SPANS)]},
    "older Label Studio": {"data": {"text": TEXT, "url": ""}, "completions": [annotation(UTF16)]},
    "Label Studio without CR": {"data": {"text": TEXT}, "annotations": [annotation(WITHOUT_CR)]},
    "Label Studio, minimal": {"id": 1, "text": TEXT, "label": regions(SPANS)},
}


def save(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("record", RECORDS.values(), ids=RECORDS)
@pytest.mark.parametrize(
    "spell",
    [
        lambda record: 2 * (json.dumps(record) + "\n").encode(),
        lambda record: json.dumps([record, record], indent=2, ensure_ascii=False).encode("utf-16"),
        lambda record: (
            2 * (json.dumps(record, ensure_ascii=False) + "\r\n\r\n").encode("utf-8-sig")
        ),
    ],
    ids=["lines", "array in UTF-16", "joined on Windows"],
)
def test_each_tool_s_export_gives_python_s_offsets(tmp_path, record, spell):
    (tmp_path / "a.json.gz").write_bytes(gzip.compress(spell(record)))
    assert read_spans(tmp_path / "a.json.gz") == ([TEXT] * 2, [SPANS] * 2)


def test_without_word_breaks_the_tool_settles_the_counting(tmp_path):
    record = {"text": "😀東京大阪です", "label": [[2, 4, "LOC"]]}
    assert read_spans(save(tmp_path / "a", record))[1] == [[(2, 4, "LOC")]]
    assert read_spans(save(tmp_path / "a", record | {"id": 7, "Comments": []}))[1] == [
        [(1, 3, "LOC")]
    ]
    with pytest.warns(UserWarning, match="guessed not to be Python's, so check their spans: 1"):
        assert read_spans(save(tmp_path / "a", record | {"id": 7}))[1] == [[(1, 3, "LOC")]]


def test_one_bad_span_is_named_and_shifts_no_other(tmp_path):
    good, bad = (
        {"text": "😀 Ada won it", "spans": [[start, end, "X"]]} for start, end in [(2, 5), (10, 13)]
    )
    with pytest.raises(ValueError, match=r"line 21: the span \(10, 13, 'X'\) does not lie"):
        read_spans(save(tmp_path / "a", *[good] * 20, bad))


def test_label_studio_s_minimal_export_has_one_record_for_each_annotated_task(tmp_path):
    first, second = (
        {"id": 1, "text": TEXT, "ner": regions(each), "annotation_id": 7}
        for each in (SPANS[:1], SPANS)
    )
    with pytest.warns(UserWarning, match=r"not annotated: 1.* have another: 1"):
        assert read_spans(save(tmp_path / "a", [first, second, {"id": 2, "text": "New."}])) == (
            [TEXT],
            [SPANS],
        )


def test_a_task_without_spans_has_its_text_where_the_others_do(tmp_path):
    tasks = [
        {"data": {"url": "u", "t": TEXT}, "annotations": [each]}
        for each in ({"result": []}, annotation(SPANS))
    ]
    assert read_spans(save(tmp_path / "a", tasks)) == ([TEXT] * 2, [[], SPANS])


def test_what_is_left_out_is_counted(tmp_path):
    answers = [RECORDS["Prodigy"] | {"answer": each} for each in ("reject", "accept", "ignore")]
    with pytest.warns(UserWarning, match="not 'accept': 2"):
        assert read_spans(save(tmp_path / "a", *answers, {"text": "", "answer": "accept"})) == (
            [TEXT, ""],
            [SPANS, []],
        )
    several = [annotation(SPANS, ground_truth=True), annotation(SPANS[:1])]
    tasks = [
        {"data": {"text": TEXT}, "annotations": each}
        for each in ([], [annotation(SPANS, was_cancelled=True)], several, [annotation([])])
    ]
    with pytest.warns(UserWarning, match=r"not annotated: 2.* have another: 1"):
        assert read_spans(save(tmp_path / "a", tasks))[1] == [SPANS, []]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Ada B-PER", "line 2: this is not JSON.*read_conll"),
        ('{"text": "a"', "line [23]: this is not JSON"),
        ('{"sentence": "a", "spans": []}', 'line 2: expected a record with a "text"'),
        ('{"text": "a", "label": ["positive"]}', "line 2: 'label' has .*no list of spans"),
        ('{"text": "a", "label": [[0, 2, "X"]]}', r"line 2: the span \(0, 2, 'X'\) does not lie"),
        ('{"text": "a", "spans": [{"start": "/p[1]", "end": 1}]}', "line 2: .* is no span"),
        (
            '{"text": "ab", "spans": [{"start": 0, "end": 1, "label": "X", "text": "b"}]}',
            "cover 'b'",
        ),
        ('{"data": {"a": "x", "b": "y"}, "annotations": [{"result": []}]}', "Name the right one"),
        ('{"data": {"text": "x"}, "annotations": [7]}', "line 2: its annotations are not"),
    ],
)
def test_a_bad_record_is_named(tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text('{"text": "", "spans": []}\n' + line + "\n")
    with pytest.raises(ValueError, match=message):
        read_spans(tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    "record", [{"text": "a", "tags": [[0, 1, "X"]]}, ["a", {"tags": [[0, 1, "X"]]}]]
)
def test_a_file_without_spans_is_refused(tmp_path, record):
    with pytest.raises(ValueError, match=r"no spans under.*\['text', 'tags'\]"):
        read_spans(save(tmp_path / "a", record))


@pytest.mark.parametrize(
    ("mark", "spans"),
    [
        ("", SPANS),
        ("", WITHOUT_CR),
        ("\ufeff", SPANS),
        ("\ufeff", [(a + 1, b + 1, label) for a, b, label in SPANS]),
    ],
    ids=["as it is", "line ends changed since", "mark added since", "mark counted"],
)
def test_brat_folders(tmp_path, mark, spans):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/a.txt").write_bytes((mark + TEXT).encode())
    (a, b, _), (c, d, _) = spans
    (tmp_path / "inner/a.ann").write_bytes(
        f"T2\tLOC {c} {d}\tNew York\r\nT1\tPER {a} {a + 3};{a + 4} {b}\tAda Roth\r\n"
        "R1\tSaw Arg1:T1 Arg2:T2\r\nA1\tSure T1\r\n"
        "#1\tAnnotatorNotes T1\tfine\r\n*\tEquiv T1 T2\r\n".encode()
    )
    (tmp_path / "inner/._a.ann").write_bytes(b"\0")
    assert read_spans(tmp_path) == read_spans(tmp_path / "inner/a.ann") == ([TEXT], [SPANS])


def test_brat_s_discontinuous_spans_and_bare_texts_are_counted(tmp_path):
    (tmp_path / "a.txt").write_text("North and South America")
    (tmp_path / "a.ann").write_text("T1\tLOC 0 5;16 23\tNorth America\n")
    (tmp_path / "b.txt").write_text("Not yet done.")
    with pytest.warns(UserWarning, match=r"no .ann file: 1. Discontinuous.*: 1"):
        assert read_spans(tmp_path)[1] == [[(0, 5, "LOC"), (16, 23, "LOC")]]
    (tmp_path / "b.ann").write_text("T1\tLOC 0 3;8 12\tNot yet\n")
    with pytest.raises(ValueError, match=r"b.ann: the span \(8, 12, 'LOC'\) should cover 'yet'"):
        read_spans(tmp_path)
    (tmp_path / "b.ann").write_text("\nT1\tLOC zero\n")
    with pytest.raises(ValueError, match=r"b.ann, line 2: expected an id"):
        read_spans(tmp_path)


@pytest.mark.parametrize("tool", [None, "doccano", "prodigy"])
def test_what_is_written_is_read_back(tmp_path, tool):
    texts, spans = [TEXT, "\udc80\u2028x", "😀東京大阪"], [SPANS, [], [(1, 3, "LOC")]]
    write_spans(tmp_path / "a.jsonl", texts, spans, tool=tool)
    assert read_spans(tmp_path / "a.jsonl") == (texts, spans)


def test_each_tool_s_corrections_win_over_the_other_s_key(tmp_path):
    write_spans(tmp_path / "a", [TEXT], [SPANS])
    written = json.loads((tmp_path / "a").read_text("utf-8"))
    quoted = [span | {"text": TEXT[span["start"] : span["end"]]} for span in dicts(SPANS)]
    assert written == {"text": TEXT, "spans": quoted, "label": list(map(list, UTF16))}
    for corrected in {"id": 1, "label": UTF16[:1]}, {"answer": "accept", "spans": dicts(SPANS[:1])}:
        assert read_spans(save(tmp_path / "b", written | corrected))[1] == [SPANS[:1]]


@pytest.mark.parametrize("scheme", [IOB2, IOE2, IOBES, BILOU])
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4), st.sampled_from("AB"))))
def test_labels_and_spans_agree_with_seqeval(scheme, steps):
    spans, end = [], 0
    for gap, size, label in steps:
        spans.append((end + gap, end := end + gap + size, label))
    labels = spans_to_labels(spans, end + 1, scheme=scheme.__name__)
    assert [(e.start, e.end, e.tag) for e in Entities([labels], scheme).entities[0]] == spans
    assert labels_to_spans(labels) == spans
    offsets = [(3 * token, 3 * token + 2) for token in range(end + 1)]
    assert (
        spans_to_labels(labels_to_spans(labels, offsets), offsets, scheme=scheme.__name__) == labels
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: spans_to_labels([(0, 2, "A"), (1, 3, "B")], 3), "overlap"),
        (lambda: spans_to_labels([(0, 4, "A")], 3), "where tokens do"),
        (lambda: spans_to_labels([(0, 1, "A")], [(0, 2)]), "where tokens do"),
        (lambda: labels_to_spans([["O"]]), "one sequence"),
        (lambda: labels_to_spans(["O", "NOUN"]), "'NOUN' of token 1"),
    ],
)
def test_labels_that_would_lose_something_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_an_export_as_csv_is_refused_with_the_format_to_choose(tmp_path):
    (tmp_path / "export.csv").write_text('id,text,label\n1,Ada,"[]"\n')
    with pytest.raises(ValueError, match="Export the annotations as JSON"):
        read_spans(tmp_path / "export.csv")
