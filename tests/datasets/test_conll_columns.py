"""CoNLL files whose words and labels are not simply first and last."""

import pytest

from crsklearn.datasets import read_conll

WORDS, LABELS = [["Bo", "left"], ["Oslo", "won"]], [["B-PER", "O"], ["B-LOC", "O"]]
NUMBERED = "1\tBo\tB-PER\tann\n2\tleft\tO\tann\n\n1\tOslo\tB-LOC\tcy\n2\twon\tO\tcy\n"
PLUS = "# global.columns = ID FORM NE MISC\n# sent_id = 1\n1-2\tBoleft\t_\t_\n" + NUMBERED.replace(
    "\n\n", "\n2.1\tgone\t_\t_\n\n# text = Oslo won\n"
)


def read(tmp_path, text, **options):
    (tmp_path / "a.txt").write_bytes(text.encode())
    return read_conll(tmp_path / "a.txt", **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("B-PER Bo\nO left\n\nB-LOC Oslo\nO won\n", {"target": 0}),
        (NUMBERED, {"columns": 1, "target": -2}),
        ("#\tsource\t[2020]\n" + NUMBERED, {"columns": 1, "target": 2}),
        (PLUS, {"target": "NE"}),
        (PLUS, {"columns": "form", "target": 2}),
        (
            "# id=1\nBo B-PER\n# a.b = c\nleft O\n\n# newpar\n# made by hand\nOslo B-LOC\nwon O\n",
            {},
        ),
        ("# id 3f\tdomain=en\nBo B-PER\nleft O\n\n# id 4\nOslo B-LOC\nwon O\n", {}),
        ("# id = 1\t\nBo\tB-PER\nleft\tO\n\t\n# checked\t\nOslo\tB-LOC\nwon\tO\n", {}),
        ("#\tsource\t[2020]\t\n" + NUMBERED, {"columns": 1, "target": 2}),
        (PLUS.replace("\n1\t", "\ns_1\t"), {"target": "NE"}),
    ],
    ids=[
        "label first",
        "numbered",
        "comment with tabs",
        "Plus",
        "Plus by name",
        "comments",
        "ids",
        "padded comments",
        "padded with tabs",
        "other ids",
    ],
)
def test_columns_are_chosen_and_comments_left_out(tmp_path, text, options):
    assert read(tmp_path, text, **options) == (WORDS, LABELS)


def test_a_list_of_columns_gives_tuples(tmp_path):
    assert read(tmp_path, NUMBERED, columns=[1, 0], target=2)[0][0] == [("Bo", "1"), ("left", "2")]
    assert read(tmp_path, NUMBERED, columns=[1], target=2)[0][0] == [("Bo",), ("left",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NUMBERED, r"target=2.*columns=1"),
        ("B-PER Bo\nO left\n", "target=0"),
        ("Bo B-PER O\nleft O O\n", "target=1"),
        (PLUS, "target=2"),
    ],
)
def test_span_labels_in_another_column_are_pointed_out(tmp_path, text, message):
    with pytest.warns(UserWarning, match=message):
        read(tmp_path, text)


def test_chunks_beside_entities_are_no_cause_for_a_warning(tmp_path):
    text = "Bo B-NP B-PER\n" + "left B-VP O\n" * 9
    assert read(tmp_path, text)[1] == [["B-PER", *"O" * 9]]


@pytest.mark.parametrize("token", ["New York", "New York\tNNP"])
@pytest.mark.parametrize("labels", [["", "O", "O"], ["O", "", "O"], ["", "", "O"]])
def test_an_empty_label_is_unknown_and_shifts_nothing(tmp_path, token, labels):
    X, y = read(tmp_path, "".join(f"{token}\t{label}\r\n" for label in labels))
    assert [[tuple(token.split("\t")) if "\t" in token else token] * 3] == X
    assert y == [[label or None for label in labels]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('{"text": "Bo left", "label": []}\n' * 2, {}, "line 1: this is JSON.*read_spans"),
        ('[\n  {\n    "id": 1\n', {}, "line 1: this is JSON"),
        ("Bo\tB-PER\n\n#Oslo B-LOC\nwon\tO\n", {}, "line 3: expected 2 columns"),
        (NUMBERED, {"target": 4}, "4 columns, and no column 4"),
        (PLUS, {"target": "NER"}, "no column 'NER'. They are ID, FORM, NE, MISC"),
        (NUMBERED, {"columns": [1, 2], "target": 2}, "not the target"),
    ],
)
def test_the_cause_is_named(tmp_path, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path, text, **options)
