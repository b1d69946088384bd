import numpy as np
import pytest
from sklearn.metrics import accuracy_score

from crsklearn.metrics import sequence_accuracy, span_f1, token_accuracy


def test_agrees_with_scikit_learn_on_flattened_labels():
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 4, size=50)
    truth, guess, per_token = ([rng.integers(2, size=n) for n in lengths] for _ in range(3))
    per_sequence = rng.random(50)
    flat = np.concatenate(truth), np.concatenate(guess)

    for given, spread in [
        (None, None),
        (per_sequence, per_sequence.repeat(lengths)),
        (per_token, np.concatenate(per_token)),
    ]:
        expected = accuracy_score(*flat, sample_weight=spread)
        assert token_accuracy(truth, guess, sample_weight=given) == pytest.approx(expected)

    whole = list(map(str, truth)), list(map(str, guess))
    expected = accuracy_score(*whole, sample_weight=per_sequence)
    assert sequence_accuracy(truth, guess, sample_weight=per_sequence) == pytest.approx(expected)


def test_unknown_labels_and_empty_sequences_are_not_scored():
    truth = [["a", None], [None], [], ["a", "b"]]
    guess = [["a", "b"], [None], [], ["a", "a"]]
    assert token_accuracy(truth, guess) == 2 / 3
    assert sequence_accuracy(truth, guess) == 1 / 2


@pytest.mark.parametrize("metric", [token_accuracy, sequence_accuracy, span_f1])
@pytest.mark.parametrize(
    ("truth", "guess", "message"),
    [
        ([["O"]], [["O"], ["O"]], "y_true has 1 sequences, but y_pred has 2"),
        ([["O"], ["O", "O"]], [["O", "O"], ["O"]], "In sequence 0"),
        (["O", "O"], ["O", "O"], r"pass \[y_true\]"),
        ([["O"]], ["O"], r"pass \[y_pred\]"),
        ([], [], "nothing to score"),
        ([[None]], [["O"]], "nothing to score"),
    ],
)
def test_bad_input_is_refused(metric, truth, guess, message):
    with pytest.raises((TypeError, ValueError), match=message):
        metric(truth, guess)


def test_meaningless_weights_are_refused():
    with pytest.raises(ValueError, match="weight zero"):
        token_accuracy([["a", None]], [["a", "a"]], sample_weight=[[0, 1]])
    with pytest.raises(ValueError, match="one number for each sequence"):
        sequence_accuracy([["a"]], [["a"]], sample_weight=[[1]])
