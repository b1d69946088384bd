from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.toys import TAGGERS, entities


def spans_of(labels):
    """Read spans leniently, as (type, length), with "" for a token outside."""
    spans, closed = [], True
    for label in labels:
        prefix, kind = label[0], label[2:]
        if closed or prefix in "BSUO" or kind != spans[-1][0]:
            spans.append([kind, 0])
        spans[-1][1] += 1
        closed = prefix in "ELSUO"
    return spans


def write(spans, scheme):
    labels = []
    kinds = [None, *(kind for kind, _ in spans), None]
    for before, (kind, size), after in zip(kinds, spans, kinds[2:], strict=False):
        prefixes = ["I"] * size
        if scheme in ("IOB2", "IOBES", "BILOU") or (scheme == "IOB1" and before == kind):
            prefixes[0] = "B"
        if scheme in ("IOE2", "IOBES", "BILOU") or (scheme == "IOE1" and after == kind):
            prefixes[-1] = "L" if scheme == "BILOU" else "E"
        if size == 1 and scheme in ("IOBES", "BILOU"):
            prefixes = ["U" if scheme == "BILOU" else "S"]
        labels += [f"{prefix}-{kind}" if kind else "O" for prefix in prefixes]
    return labels


def noise_for(y, seed):
    """Features that tell nothing, so that an unconstrained tagger breaks the rules."""
    random = np.random.default_rng(seed)
    return [random.normal(size=(len(labels), 30)) for labels in y]


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOE1", "IOE2", "IOBES", "BILOU"])
@pytest.mark.parametrize("tagger", TAGGERS)
def test_output_is_well_formed_in_the_scheme_of_the_data(tagger, scheme):
    y = [write(spans_of(labels), scheme) for labels in entities(40)[1]]

    def n_ill_formed(transitions):
        fitted = tagger(0, transitions=transitions, random_state=0).fit(noise_for(y, 0), y)
        predicted = fitted.predict(noise_for(y * 5, 1))
        return sum(labels != write(spans_of(labels), scheme) for labels in predicted)

    assert n_ill_formed("auto") == 0
    assert n_ill_formed(None) > 0


@pytest.mark.parametrize("scheme", ["IOB1", "IOB2", "IOE1", "IOE2", "IOBES", "BILOU"])
@pytest.mark.parametrize("tagger", TAGGERS)
def test_nothing_that_the_scheme_allows_is_ruled_out(tagger, scheme):
    y = [write(spans_of(labels), scheme) for labels in entities(200)[1]]
    X = [[[label] for label in labels] for labels in y]
    assert tagger(0, random_state=0).fit(X, y).predict(X) == y


@pytest.mark.parametrize("tagger", TAGGERS)
def test_a_few_slips_neither_hide_the_scheme_nor_go_unlearned(tagger):
    X, y = entities(200)
    X += [[{"word": "0"}, {"word": "slip"}]] * 6
    y += [["O", "I-LOC"]] * 6
    fitted = tagger(random_state=0).fit(X, y)
    in_span, alone = fitted.predict([[{"word": "LOC1"}, {"word": "slip"}], X[-1]])
    assert in_span == ["B-LOC", "I-LOC"]
    assert alone != ["O", "I-LOC"]


@pytest.mark.parametrize(
    "y",
    [
        [list("BIKE"), list("IRIS"), list("BIB")],
        [["B-X", "I-X", "O"]] * 9 + [["O", "I-Y", "I-Y"]],
        [["B-X", "E-X"], ["O"], ["PAD", "B-X", "E-X"]],
        [["I-X", "O", "I-Y", "I-X"]],
    ],
    ids=["letters", "a type without B", "a stranger", "IO"],
)
@pytest.mark.parametrize("tagger", TAGGERS)
def test_unusual_label_sets_can_still_be_predicted(tagger, y):
    X = [[[label] for label in labels] for labels in y]
    assert tagger(random_state=0).fit(X * 9, y * 9).predict(X) == y


@given(
    st.sampled_from(TAGGERS),
    st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3))),
    st.integers(1, 6),
)
def test_listed_pairs_are_obeyed_whenever_brute_force_finds_a_way(tagger, pairs, length):
    y = [[label] for label in range(4)]
    fitted = tagger(transitions=pairs, random_state=0).fit(noise_for(y, 0), y)
    X = noise_for([[0], [0] * length], 1)
    if any(pairs.issuperset(pairwise(run)) for run in product(range(4), repeat=length)):
        assert pairs.issuperset(pairwise(fitted.predict(X)[1]))
    else:
        with pytest.raises(ValueError, match="Sequence 1 cannot be labelled"):
            fitted.predict(X)


@pytest.mark.parametrize("tagger", TAGGERS)
def test_pairs_among_more_labels_than_a_machine_word_has_bits(tagger):
    y = [list(range(150))]
    pairs = {(label, (label + 1) % 150) for label in range(150)}
    fitted = tagger(transitions=pairs, max_iter=1, random_state=0).fit(noise_for(y, 0), y)
    assert pairs.issuperset(pairwise(fitted.predict(noise_for([[0] * 400], 1))[0]))


@pytest.mark.parametrize("transitions", ["iob", 3, True, ["BI"], [("a", "b", "c")]])
def test_bad_transitions_are_refused(transitions):
    with pytest.raises(ValueError, match="transitions"):
        TAGGERS[0](transitions=transitions).fit(*entities(3))
