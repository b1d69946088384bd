import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import metrics as seqeval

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


@pytest.mark.parametrize("label", ["NOUN", "INTJ", "B_PER", "PER-B", "B-", "O-PER", "", 0])
def test_labels_of_no_scheme_are_refused(label):
    with pytest.raises(ValueError, match=r"sequence 1, token 1 in y_true.*token_accuracy"):
        span_f1([["O"], ["O", label]], [["O"], ["O", "O"]])
    with pytest.raises(ValueError, match="in y_pred"):
        span_f1([["O"]], [[label]])
