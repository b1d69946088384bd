from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import metrics as seqeval
from seqeval import scheme as seqeval_schemes

from crsklearn.datasets import labels_to_spans
from crsklearn.metrics import span_f1, span_precision, span_recall, span_report

LABELS = st.sampled_from(["O", *(f"{p}-{kind}" for p in "BIES" for kind in ("PER", "NP-SBJ"))])
CORPORA = st.lists(st.lists(st.tuples(LABELS, LABELS), min_size=1, max_size=8), min_size=1)


def split(corpus):
    return [[[pair[side] for pair in sequence] for sequence in corpus] for side in (0, 1)]


@given(CORPORA)
def test_agrees_with_seqeval_even_on_illegal_transitions(corpus):
    truth, guess = split(corpus)
    for ours, theirs in [
        (span_precision, seqeval.precision_score),
        (span_recall, seqeval.recall_score),
        (span_f1, seqeval.f1_score),
    ]:
        assert ours(truth, guess) == pytest.approx(theirs(truth, guess, zero_division=0))


def test_report_agrees_with_seqeval():
    truth = [["B-A", "I-A", "B-B", "O", "B-A"], ["B-C", "B-A"]]
    guess = [["B-A", "I-A", "B-A", "B-D", "O"], ["B-C", "B-C"]]
    expected = seqeval.classification_report(truth, guess, output_dict=True, zero_division=0)
    expected["all spans"] = expected["micro avg"]
    rows = [line.rsplit(maxsplit=4) for line in span_report(truth, guess).splitlines()[1:]]
    assert [name for name, *_ in rows] == ["A", "B", "C", "D", "all spans"]
    for name, *figures in rows:
        assert list(map(float, figures)) == pytest.approx(list(expected[name].values()), abs=1e-4)


@pytest.mark.parametrize(
    "labels",
    [
        pytest.param("I-A I-A I-A B-A O I-B", id="IOB1"),
        pytest.param("I-A I-A E-A I-A O I-B", id="IOE1"),
        pytest.param("I-A I-A E-A E-A O E-B", id="IOE2"),
        pytest.param("B-A I-A E-A S-A O S-B", id="IOBES"),
        pytest.param("B-A I-A L-A U-A O U-B", id="BILOU"),
        pytest.param("B_A M_A E_A S_A O S_B", id="BMES"),
    ],
)
def test_every_scheme_spells_the_same_spans(labels):
    assert span_f1([["B-A", "I-A", "I-A", "B-A", "O", "B-B"]], [labels.split()]) == 1


def test_spans_need_no_kind():
    assert span_recall([["B", "I", "O", "B"]], [["B", "O", "O", "B"]]) == 0.5


def test_spans_end_with_their_sequence():
    assert span_recall([["I-A"], ["I-A"]], [["I-A"], ["O"]]) == 0.5


def test_predictions_for_unknown_tokens_do_not_count():
    assert span_f1([["B-A", None, "O", None]], [["B-A", "I-A", "O", "B-B"]]) == 1


@pytest.mark.parametrize("label", ["NOUN", "INTJ", "PER-B", "B-", "O-PER", "", 0])
def test_labels_of_no_scheme_are_refused(label):
    with pytest.raises(ValueError, match=r"sequence 1, token 1 in y_true.*token_accuracy"):
        span_f1([["O"], ["O", label]], [["O"], ["O", "O"]])
    with pytest.raises(ValueError, match="in y_pred"):
        span_f1([["O"]], [[label]])


PREFIXES = {
    "IOB1": "BI",
    "IOB2": "BI",
    "IOE1": "IE",
    "IOE2": "IE",
    "IOBES": "BIES",
    "BILOU": "BILU",
}


def every_sequence(scheme, length):
    labels = ["O", *(f"{prefix}-{kind}" for prefix in PREFIXES[scheme] for kind in "AB")]
    return [list(sequence) for sequence in product(labels, repeat=length)]


def strict_scores(truth, guess, strict):
    return [score(truth, guess, strict=strict) for score in (span_precision, span_recall, span_f1)]


def seqeval_scores(truth, guess, scheme):
    options = {"mode": "strict", "scheme": getattr(seqeval_schemes, scheme)}
    report = seqeval.classification_report(truth, guess, output_dict=True, **options)
    return list(report["micro avg"].values())[:3]


@pytest.mark.parametrize("scheme", ["IOB2", "IOE2", "IOBES", "BILOU"])
def test_strict_agrees_with_seqeval_on_every_short_sequence(scheme):
    truth = every_sequence(scheme, 3)
    for shift in (1, len(truth) // 3):
        guess = truth[shift:] + truth[:shift]
        expected = seqeval_scores(truth, guess, scheme)
        assert strict_scores(truth, guess, scheme) == pytest.approx(expected)


def test_strict_iob1_agrees_with_seqeval_on_well_formed_labels():
    truth = [["I-A", "I-A", "B-A", "I-A", "O", "I-B"], ["I-B", "I-A", "B-A", "B-A", "O", "O"]]
    guess = [["I-A", "I-A", "B-A", "O", "I-B", "I-B"], ["I-B", "I-A", "I-A", "B-A", "O", "I-A"]]
    assert strict_scores(truth, guess, "IOB1") == pytest.approx(
        seqeval_scores(truth, guess, "IOB1")
    )


@pytest.mark.parametrize(
    ("truth", "guess"),
    [
        pytest.param("I-A B-A O I-B I-B", "I-A B-A O B-B I-B", id="IOB1"),
        pytest.param("B-A B-A O B-B I-B", "B-A B-A O I-B I-B", id="IOB2"),
        pytest.param("E-A I-A O I-B I-B", "E-A I-A O I-B E-B", id="IOE1"),
        pytest.param("E-A E-A O I-B E-B", "E-A E-A O I-B I-B", id="IOE2"),
        pytest.param("S-A S-A O B-B E-B", "S-A S-A O B-B I-B", id="IOBES"),
        pytest.param("U-A U-A O B-B L-B", "U-A U-A O I-B L-B", id="BILOU"),
    ],
)
def test_strict_drops_an_ill_formed_span_in_the_named_or_found_scheme(truth, guess, request):
    truth, guess = [truth.split()], [guess.split()]
    assert span_f1(truth, guess) == 1
    for strict in (True, request.node.callspec.id):
        assert strict_scores(truth, guess, strict) == [1, 2 / 3, 4 / 5]
        assert span_report(truth, guess, strict=strict).split()[-2:] == ["0.8000", "3"]


def test_unknown_labels_do_not_hide_the_scheme():
    assert span_f1([[None, "I-A", "O", "B-A"]], [["O", "O", "O", "B-A"]], strict=True) == 1


@pytest.mark.parametrize(
    ("strict", "message"),
    [
        ("IOB2", "'S-A' of sequence 0, token 1 in y_pred is not in the scheme"),
        (True, "Name the scheme"),
        ("BIO2", "strict must be"),
        (None, "strict must be"),
    ],
)
def test_strict_refuses_what_it_cannot_judge(strict, message):
    with pytest.raises(ValueError, match=message):
        span_f1([["B-A", "I-A"]], [["O", "S-A"]], strict=strict)


@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_offsets_and_averages_agree_with_seqeval(average):
    truth = [["B-A", "I-A", "O", "B-B"], ["O"], ["B-A", "B-A", "B-C"]]
    guess = [["B-A", "O", "B-D", "B-B"], ["B-B"], ["B-A", "B-A", "O"]]
    expected = seqeval.classification_report(truth, guess, output_dict=True, zero_division=0)
    scores = {"precision": span_precision, "recall": span_recall, "f1-score": span_f1}
    for pair in (truth, guess), [list(map(labels_to_spans, side)) for side in (truth, guess)]:
        report = span_report(*pair, output_dict=True)
        assert report["macro avg"] == pytest.approx(expected["macro avg"])
        for key, score in scores.items():
            assert score(*pair, average=average) == pytest.approx(expected[f"{average} avg"][key])
            by_kind = {kind: expected[kind][key] for kind in "ABCD"}
            assert score(*pair, average=None) == pytest.approx(by_kind)
            assert {kind: report[kind][key] for kind in "ABCD"} == pytest.approx(by_kind)


def test_nested_spans_count_each():
    assert span_f1([[], [(0, 9, "A"), (0, 4, "B")]], [[], [(0, 4, "B")]]) == pytest.approx(2 / 3)
    with pytest.raises(ValueError, match="2 texts, but y_pred has 1"):
        span_f1([[], []], [[(0, 4, "B")]])


def test_a_report_lines_up_with_wide_and_combining_characters():
    spans = [[(0, 1, "政治的組織名"), (1, 2, "e\u0301")]]
    lines = span_report(spans, spans).replace("\u0301", "").splitlines()
    assert len({len(line.encode("gbk")) for line in lines}) == 1  # two bytes for a wide one
