from itertools import permutations, product

import numpy as np
import pytest
from sklearn.metrics import f1_score

from crsklearn.metrics import relation_f1, relation_report

SPANS = [(0, 3, "A"), (0, 3, "B"), (4, 8, "A")]
GOOD = {"spans": SPANS, "relations": [(0, 2, "r")]}


def test_scores_equal_scikit_learns_over_all_possible_relations():
    rng = np.random.default_rng(0)
    possible = [(*ends, label) for ends, label in product(permutations(range(3), 2), "rs")]
    marks, weights = rng.random((2, 9, len(possible))) < 0.3, rng.random(9) ** 9

    def target(row):
        order = rng.permutation(3).tolist()
        chosen = [each for each, is_in in zip(possible, row, strict=True) if is_in] * 2
        relations = [(order.index(head), order.index(tail), label) for head, tail, label in chosen]
        return {"spans": [SPANS[at] for at in order], "relations": relations}

    y = [list(map(target, side)) for side in marks]
    for own in None, weights:
        expected = f1_score(*marks, average="micro", sample_weight=own)
        assert relation_f1(*y, sample_weight=own) == pytest.approx(expected)
    row = relation_report(*y, output_dict=True)["r"]
    assert row["f1-score"] == pytest.approx(f1_score(*marks[:, :, ::2], average="micro"))
    assert row["support"] == marks[0, :, ::2].sum()


def test_what_is_not_labelled_is_not_scored():
    more = {"spans": [*SPANS, (9, 12, "A")], "relations": [(0, 2, "r"), (0, 3, "r")]}
    assert relation_f1([GOOD, None], [more, more]) == 2 / 3
    assert relation_f1([GOOD | {"spans": [*SPANS, ...]}], [more]) == 1


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        (None, "is None"),
        (SPANS, "must be {"),
        ({"spans": SPANS}, "lacks the key 'relations'"),
        (GOOD | {"spans": set(SPANS)}, "must be a list"),
        (GOOD | {"spans": [*SPANS[:2], ...]}, "tail out of range: the text has 2 spans"),
        (GOOD | {"relations": [(-1, 0, "r")]}, "head out of range"),
        (GOOD | {"relations": [(0, 1.0, "r")]}, "an int for its tail"),
        (GOOD | {"relations": [(0, 1)]}, "is not .head, tail, label"),
        (GOOD | {"relations": [(1, 1, "r")]}, "to itself"),
        (GOOD | {"relations": [(0, 1, None)]}, "a str or an int"),
        (GOOD | {"relations": [(0, 1, 7)]}, "all str or all int"),
    ],
)
def test_bad_target_is_named(target, cause):
    with pytest.raises((TypeError, ValueError), match=f"ext 1 in y_pred.*{cause}"):
        relation_f1([GOOD, GOOD], [GOOD, target])
