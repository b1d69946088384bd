import pickle
from functools import partial

import numpy as np
import pytest

from crsklearn import LeftToRightTagger, MultiPassTagger, OrderFreeTagger
from crsklearn.baselines import IndependentTagger
from crsklearn.learners import CRank
from tests.reference import tagging
from tests.reference.weights import Model
from tests.toys import TAGGERS, entities, noisy_chain


@pytest.mark.parametrize(
    ("tagger", "procedure", "params"),
    [
        (OrderFreeTagger, tagging.in_any_order, {"context": 0}),
        (OrderFreeTagger, tagging.in_any_order, {"context": 1}),
        (OrderFreeTagger, tagging.in_any_order, {"context": 6}),
        *((LeftToRightTagger, tagging.in_passes, {"context": n}) for n in (0, 2, 4, 6)),
        (MultiPassTagger, tagging.in_passes, {"context": 2, "n_passes": 2}),
        (MultiPassTagger, tagging.in_passes, {"context": 6, "n_passes": 3}),
    ],
)
def test_decoding_agrees_with_rescoring_everything(tagger, procedure, params):
    fitted = tagger(**params, random_state=0).fit(*noisy_chain(60))
    model = Model(3, CRank())
    model.weights.update(tagging.learned_weights(fitted))
    random = np.random.default_rng(0)
    X = [random.normal(size=(n, 3)).astype(np.float32) for n in (1, 2, 3, 8, 33, 5, 70)]
    assert fitted.predict(X) == [tagging.decode(procedure, x, model, **params) for x in X]


@pytest.mark.parametrize(
    "tagger", [*(tagger() for tagger in TAGGERS), OrderFreeTagger(completion=True)], ids=repr
)
def test_context_beats_independent_tokens(tagger):
    train, test = noisy_chain(300), noisy_chain(300, seed=1)
    baseline = IndependentTagger().fit(*train).score(*test)
    assert tagger.set_params(random_state=0).fit(*train).score(*test) > baseline + 0.03


@pytest.mark.parametrize("tagger", [OrderFreeTagger, MultiPassTagger])
def test_a_clue_on_the_right_reaches_the_tokens_before_it(tagger):
    X = [[{}, {}, {"clue": clue}] for clue in "ab" * 50]
    y = [[clue] * 3 for clue in "ab" * 50]
    assert tagger(random_state=0).fit(X, y).score(X, y) == 1
    assert LeftToRightTagger(random_state=0).fit(X, y).score(X, y) < 0.7


@pytest.mark.parametrize("tagger", TAGGERS)
def test_one_long_sequence_teaches_as_much_as_its_sentences(tagger):
    def cut(data, size):
        streams = [[item for sequence in side for item in sequence] for side in data]
        return [[s[i : i + size] for i in range(0, len(s), size)] for s in streams]

    train, test = entities(3000), cut(entities(500, seed=1), 10**6)
    in_sentences = tagger(random_state=0).fit(*cut(train, 25)).score(*test)
    assert tagger(random_state=0).fit(*cut(train, 10**6)).score(*test) > in_sentences - 0.01


def test_memory_follows_the_weights_in_use():
    y = [[f"label {i}"] for i in range(1000)] * 3
    X = [[[labels[0], *(f"{i}/{j}" for j in range(20))]] for i, labels in enumerate(y)]
    tagger = LeftToRightTagger(random_state=0).fit(X, y)
    assert tagger.score(X, y) > 0.99
    assert len(tagger._fitted_model.policy.heads[0].to_state()["cells"]) < 10 * 61_000


@pytest.mark.parametrize("tagger", [*TAGGERS, partial(LeftToRightTagger, beam_size=4)])
def test_short_calls_give_what_a_batch_does_whatever_came_before(tagger):
    X, y = entities(300)
    model = tagger(max_iter=1, random_state=0).fit(X[:8], y[:8])
    expected, stored = model.predict(X), pickle.dumps(model)
    for x, labels in zip(X[:60], expected, strict=False):
        assert model.predict([x]) == [labels]
        assert model.predict([[], x, x]) == [[], labels, labels]
        model.predict([x], known=[["O"] * len(x)])
    assert pickle.dumps(model) == stored
    assert model.fit(X, y).predict(X[:1]) == model.predict(X)[:1]
