from itertools import pairwise, product

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.baselines import CRFTagger, IndependentTagger, StructuredSVMTagger
from crsklearn.features import TokenFeatures
from crsklearn.learners import Searn
from tests.toys import TAGGERS, entities, noisy_chain

PAIRS = [(0, 1), (1, 2), (2, 0), (2, 2)]
VARIANTS = [
    *(tagger() for tagger in TAGGERS),
    LeftToRightTagger(beam_size=3),
    LeftToRightTagger(learner=Searn(), max_iter=2),
]


@pytest.mark.parametrize("tagger", VARIANTS, ids=repr)
def test_constraints_are_met_exactly_when_brute_force_can_meet_them(tagger):
    tagger = tagger.set_params(transitions=PAIRS, random_state=0).fit(*noisy_chain(40))
    random = np.random.default_rng(0)
    n_impossible = 0
    for _ in range(60):
        x = random.normal(size=(random.integers(1, 6), 3))
        sets = [set(random.choice(3, random.integers(1, 5)).tolist()) for _ in x]
        known = [min(labels) if len(labels) == 1 else None for labels in sets]
        allowed = [labels if len(labels) == 2 else None for labels in sets]
        possible = [list(run) for run in product(*sets) if set(pairwise(run)) <= set(PAIRS)]
        if possible:
            assert tagger.predict([x], known=[known], allowed=[allowed])[0] in possible
        else:
            n_impossible += 1
            with pytest.raises(ValueError, match=r"Sequence 1, token \d cannot be labelled"):
                tagger.predict([x[:0], x], known=[[], known], allowed=[[], allowed])
    assert 5 < n_impossible < 55


def test_the_error_names_the_token_that_cannot_be_reached():
    X, y = entities(50)
    tagger = LeftToRightTagger(random_state=0).fit(X, y)
    with pytest.raises(ValueError, match="Sequence 0, token 2 cannot be labelled"):
        tagger.predict([[{}] * 4], known=[[None, "O", "I-PER", None]])


@pytest.mark.parametrize(
    "tagger", [LeftToRightTagger(beam_size=2), OrderFreeTagger(), MultiPassTagger()], ids=repr
)
def test_a_known_label_informs_the_token_before_it(tagger):
    X = [[{}, {"clue": clue}][::step] for clue in "ab" * 50 for step in (1, -1)]
    y = [[clue] * 2 for clue in "aabb" * 50]
    tagger.set_params(random_state=0).fit(X, y)
    known = [[None, "a"], [None, "b"]]
    assert tagger.predict([[{}, {}]] * 2, known=known) == [["a", "a"], ["b", "b"]]


@pytest.mark.parametrize("tagger", [*TAGGERS, CRFTagger, IndependentTagger, StructuredSVMTagger])
def test_probabilities_respect_the_constraints(tagger):
    X, y = noisy_chain(40)
    fitted = tagger().fit(X, y)
    (table,) = fitted.predict_proba(X[:1], known=[[2, None, None]], allowed=[[None, {0, 2}, None]])
    assert table[0, :2].tolist() == [0, 0]
    assert table[1, 1] == 0
    np.testing.assert_allclose(table.sum(axis=1), 1, rtol=1e-6)
    assert (table[2] > 0).all()


@pytest.mark.parametrize(
    ("constraints", "error", "message"),
    [
        ({"known": [[0, 1]]}, ValueError, "X has length 3, but known has length 2"),
        ({"known": [0, 1, 2]}, TypeError, r"pass \[known\]"),
        ({"known": [[None, 7, None]]}, ValueError, "token 1 .* 7, which the model was not trained"),
        ({"allowed": [[None, None, set()]]}, ValueError, "token 2 cannot be labelled"),
        ({"allowed": [[None, {"x"}, None]]}, ValueError, "token 1 cannot be labelled"),
        ({"allowed": [[1, None, None]]}, TypeError, "token 0 has 1 in allowed"),
        ({"allowed": [["ab", None, None]]}, TypeError, "token 0 has 'ab' in allowed"),
        ({"allowed": [np.eye(3, dtype=bool)]}, TypeError, "token 0 .* not a Boolean mask"),
        ({"allowed": [[None, None, np.ones(3, bool)]]}, TypeError, "token 2 .* Boolean mask"),
        ({"allowed": []}, ValueError, "allowed has 0"),
        ({"known": [[0] * 3], "allowed": [[None, {1}, None]]}, ValueError, "allowed leaves out"),
    ],
)
def test_bad_constraints_are_named(constraints, error, message):
    X, y = noisy_chain(5)
    with pytest.raises(error, match=message):
        LeftToRightTagger().fit(X, y).predict(X[:1], **constraints)


def test_constraints_pass_through_a_pipeline():
    model = make_pipeline(TokenFeatures(), LeftToRightTagger()).fit([["a", "b"]], [["x", "y"]])
    assert model.predict([["a", "b"]], known=[["y", None]])[0][0] == "y"


@pytest.mark.parametrize("labels", [["a", "b"], [0, 1], [False, True]])
@pytest.mark.parametrize("container", [set, list, iter, np.array])
def test_labels_of_any_type_are_allowed_in_any_container(labels, container):
    tagger = LeftToRightTagger().fit([[{"first": 1}, {}]], [labels])
    allowed = [[container([label]) for label in labels[::-1]]]
    assert tagger.predict([[{"first": 1}, {}]], allowed=allowed) == [labels[::-1]]


@pytest.mark.parametrize("tagger", TAGGERS)
def test_constraints_on_one_sequence_leave_the_others_alone(tagger):
    fitted = tagger().fit([[{}, {}]] * 5, [["B-X", "E-X"]] * 5)
    X = [[{}], [{}, {}]]  # the scheme has no labelling for the first, which thus goes free
    assert fitted.predict(X, known=[[None], ["B-X", None]]) == fitted.predict(X)
    with pytest.raises(ValueError, match="Sequence 0, token 0 cannot be labelled"):
        fitted.predict(X, known=[["B-X"], [None, None]])
