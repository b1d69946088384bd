from itertools import pairwise, product

import numpy as np
import pytest

from crsklearn import LeftToRightTagger
from crsklearn.learners import CRank, Searn
from tests.reference import beams, tagging
from tests.reference.weights import Model
from tests.toys import noisy_chain


@pytest.mark.parametrize(("context", "n"), [(1, 3), (1, 20), (2, 9), (2, 300)])
@pytest.mark.parametrize("pairs", [None, {(0, 1), (1, 2), (2, 0), (1, 1), (2, 1)}])
def test_a_wide_search_ranks_as_brute_force_does(context, n, pairs):
    tagger = LeftToRightTagger(context, beam_size=2, transitions=pairs, random_state=0)
    model = Model(3, CRank())
    model.weights.update(tagging.learned_weights(tagger.fit(*noisy_chain(40, noise=0.8))))
    for x in np.random.default_rng(0).normal(size=(3, 5, 3)).astype(np.float32):
        score = beams.Search(x, None, model, context, 0, 0).score
        paths = [p for p in product(range(3), repeat=5) if not pairs or pairs >= set(pairwise(p))]
        labels, scores = zip(*tagger.predict_nbest([x], n)[0], strict=True)
        assert len(set(map(tuple, labels)) & set(paths)) == len(labels)
        np.testing.assert_allclose(scores, sorted(map(score, paths))[::-1][:n], atol=1e-4)
        np.testing.assert_allclose(scores, list(map(score, labels)), atol=1e-4)


@pytest.mark.parametrize(("beam_size", "n"), [(1, 1), (2, 1), (2, 2), (4, 3)])
def test_the_first_is_the_prediction(beam_size, n):
    tagger = LeftToRightTagger(beam_size=beam_size, random_state=0).fit(*noisy_chain(40, 5, 0.8))
    X = list(np.random.default_rng(0).normal(size=(20, 9, 5)).astype(np.float32))
    assert [ranked[0][0] for ranked in tagger.predict_nbest(X, n)] == tagger.predict(X)


def test_a_greedy_taggers_scores_are_log_probabilities():
    X, y = noisy_chain(20)
    starts = [X[0][:length] for length in (2, 0, 3, 1)]
    found = LeftToRightTagger(random_state=0).fit(X, y).predict_nbest(starts, 100)
    assert list(map(len, found)) == [9, 1, 27, 3]
    for ranked in found:
        assert sum(np.exp(score) for _, score in ranked) == pytest.approx(1)


def test_constraints_strike_labellings_out_and_leave_the_order():
    X, y = noisy_chain(20, noise=0.8)
    tagger = LeftToRightTagger(beam_size=4, random_state=0).fit(X, y)
    free = tagger.predict_nbest(X[:1], 27)[0]
    found = tagger.predict_nbest(X[:1], 27, known=[[None, 0, None]], allowed=[[None, None, {1, 2}]])
    assert [labels for labels, _ in found[0]] == [p for p, _ in free if p[1] == 0 and p[2] != 0]


@pytest.mark.parametrize("n", [0, -1, 1.5, "2", None, True, 2**40])
def test_a_bad_n_is_refused(n):
    X, y = noisy_chain(3)
    with pytest.raises(ValueError, match="an integer n"):
        LeftToRightTagger().fit(X, y).predict_nbest(X, n)


def test_a_classifier_cannot_rank():
    X, y = noisy_chain(5)
    with pytest.raises(TypeError, match="predict_nbest needs linear weights"):
        LeftToRightTagger(learner=Searn(), max_iter=1).fit(X, y).predict_nbest(X, 2)
