from itertools import pairwise, product

import numpy as np
import pytest

from crsklearn import LeftToRightTagger
from crsklearn.learners import CRank
from tests.reference import beams, tagging
from tests.reference.weights import Model
from tests.toys import noisy_chain


def ranked(tagger, x, n, monkeypatch):
    tasks, make_task = [], tagger._make_task
    with monkeypatch.context() as patch:
        patch.setattr(
            tagger, "_make_task", lambda *a, **k: tasks.append(make_task(*a, **k)) or tasks[0]
        )
        tagger.predict([x])
    rounds = tagger._policy.rank(tasks[0], np.zeros(1, np.int64), tagger.beam_size, n)
    return [(tasks[0].labels().tolist(), scores[0]) for scores in rounds]


@pytest.mark.parametrize(("context", "n"), [(1, 3), (1, 20), (2, 9), (2, 300)])
@pytest.mark.parametrize("pairs", [None, {(0, 1), (1, 2), (2, 0), (1, 1), (2, 1)}])
def test_a_wide_search_ranks_as_brute_force_does(context, n, pairs, monkeypatch):
    tagger = LeftToRightTagger(context, beam_size=2, transitions=pairs, random_state=0)
    model = Model(3, CRank())
    model.weights.update(tagging.learned_weights(tagger.fit(*noisy_chain(40, noise=0.8))))
    for x in np.random.default_rng(0).normal(size=(3, 5, 3)).astype(np.float32):
        score = beams.Search(x, None, model, context, 0, 0).score
        paths = [p for p in product(range(3), repeat=5) if not pairs or pairs >= set(pairwise(p))]
        labels, scores = zip(*ranked(tagger, x, n, monkeypatch), strict=True)
        assert len(set(map(tuple, labels)) & set(paths)) == len(labels)
        np.testing.assert_allclose(scores, sorted(map(score, paths))[::-1][:n], atol=1e-4)
        np.testing.assert_allclose(scores, list(map(score, labels)), atol=1e-4)


@pytest.mark.parametrize(("beam_size", "n"), [(1, 1), (2, 1), (2, 2), (4, 3)])
def test_the_first_is_the_prediction(beam_size, n, monkeypatch):
    tagger = LeftToRightTagger(beam_size=beam_size, random_state=0).fit(*noisy_chain(40, 5, 0.8))
    for x in np.random.default_rng(0).normal(size=(20, 9, 5)).astype(np.float32):
        assert [ranked(tagger, x, n, monkeypatch)[0][0]] == tagger.predict([x])
