import numpy as np
import pytest

from crsklearn.metrics import las, uas

TRUTH = [[(2, "nsubj:pass"), (0, "root"), (2, "obj"), (2, "punct")], [(0, "root")]]
GUESS = [[(2, "nsubj"), (0, "root"), (2, "iobj"), (3, "punct")], [(0, "root")]]


def test_words_are_pooled_and_punctuation_counts():
    assert uas(TRUTH, GUESS) == 4 / 5
    assert las(TRUTH, GUESS) == 3 / 5
    assert las(TRUTH, GUESS, subtypes=True) == 2 / 5


def test_weights_for_sentences_or_words():
    assert uas(TRUTH, GUESS, sample_weight=[1, 4]) == 7 / 8
    assert las(TRUTH, GUESS, sample_weight=[[1, 1, 1, 0], 1]) == 3 / 4


def test_an_unknown_arc_is_not_scored_and_a_missing_one_is_wrong():
    assert las([[None, (0, "root"), (2, "obj")]], [[(3, "det"), (0, "root"), None]]) == 1 / 2


def test_pairs_may_come_from_json_or_numpy():
    assert las(TRUTH, [[[np.int32(head), np.str_(r)] for head, r in arcs] for arcs in TRUTH]) == 1
    assert las(TRUTH, (np.array(arcs, dtype=object) for arcs in TRUTH)) == 1


@pytest.mark.parametrize("score", [uas, las])
@pytest.mark.parametrize(
    "arc", ["NN", 1, ("1", "obj"), ("obj", 1), (1.0, "obj"), (True, "obj"), (-1, "obj"), (3, "obj")]
)
def test_a_bad_arc_is_refused_with_its_place(score, arc):
    with pytest.raises((TypeError, ValueError), match="equence 1, token 0 in y_pred"):
        score([[], [(2, "obj"), (0, "root")]], [[], [arc, (0, "root")]])


def test_nothing_to_score_or_unequal_lengths():
    with pytest.raises(ValueError, match="nothing to score"):
        uas([[None]], [[(0, "root")]])
    with pytest.raises(ValueError, match="In sequence 0, y_true has length 4"):
        uas(TRUTH, GUESS[::-1])
