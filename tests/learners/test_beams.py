import pickle
from dataclasses import replace
from functools import partial
from html import escape
from itertools import pairwise, product

import numpy as np
import pytest

from crsklearn import LeftToRightTagger, ProgramEstimator, TreeTransformer, choose, reward
from crsklearn.datasets import make_shop_pages
from crsklearn.learners import OLPOMDP, Chain, CRank, IncrementalPerceptron, LaSO, Sarsa
from crsklearn.metrics import structure_f1
from tests.reference import beams, tagging
from tests.reference.weights import Model
from tests.toys import assert_same_weights, entities, noisy_chain

WARM_UP = CRank(loss="softmax", rare_dropout=0, supervision="rollout")


@pytest.mark.parametrize(
    ("learner", "update", "margin"),
    [
        (CRank(shrinking=False), beams.lattice, 1),
        (CRank(loss="hinge", shrinking=False), beams.violation, 1),
        (IncrementalPerceptron(), beams.violation, 0),
        (IncrementalPerceptron(update="early"), partial(beams.violation, is_early=True), 0),
        (LaSO(), beams.laso, 1),
        (LaSO(update="perceptron"), beams.laso, 0),
    ],
    ids=lambda value: "" if callable(value) else repr(value),
)
@pytest.mark.parametrize("width", [2, 5])
def test_updates_follow_the_reference(learner, update, margin, width):
    X, y = noisy_chain(12, noise=0.7)
    learner.set_params(rare_dropout=0)
    tagger = partial(LeftToRightTagger, 2, beam_size=width, random_state=7)
    start = tagging.learned_weights(tagger(learner=WARM_UP, max_iter=1).fit(X, y))
    fitted = tagger(learner=Chain([(WARM_UP, 1), (learner, 3)])).fit(X, y)
    model = beams.train(update, X, y, learner, 4, 7, start, context=2, width=width, margin=margin)
    assert_same_weights(tagging.learned_weights(fitted), model.final())
    assert any(np.abs(model.final()[name] - start[name]).max() > 0.01 for name in start)


@pytest.mark.parametrize(("context", "width"), [(1, 2), (2, 2), (2, 4), (1, 9)])
def test_the_lattice_follows_the_reference_with_gaps_and_weights(context, width):
    X, y = noisy_chain(15, noise=0.7)
    random = np.random.default_rng(0)
    for labels in y[1:]:
        labels[1:] = [label if random.random() < 0.6 else None for label in labels[1:]]
    weights = [random.uniform(0.1, 3, len(s)) * np.not_equal(s, None) for s in y]
    mean = np.mean([weight for weight in np.concatenate(weights) if weight])
    weights = [sequence / mean for sequence in weights]
    learner = CRank(rare_dropout=0, shrinking=False)
    tagger = partial(LeftToRightTagger, context, beam_size=width, random_state=7)
    start = tagging.learned_weights(tagger(learner=WARM_UP, max_iter=1).fit(X, y, weights))
    fitted = tagger(learner=Chain([(WARM_UP, 1), (learner, 3)])).fit(X, y, weights)
    model = beams.train(
        beams.lattice, X, y, learner, 4, 7, start, weights, context=context, width=width, margin=1
    )
    assert_same_weights(tagging.learned_weights(fitted), model.final())


@pytest.mark.parametrize("y", [[0, 1, 2, 2, 0], [0, 1, None, 2, None]], ids=str)
def test_a_beam_that_holds_every_state_has_the_loss_of_a_crf(y):
    x = np.random.default_rng(0).uniform(-1, 1, size=(5, 3)).astype(np.float32)
    tagger = partial(LeftToRightTagger, 1, beam_size=10, random_state=0)
    model = Model(3, CRank())
    model.weights.update(
        tagging.learned_weights(tagger(learner=WARM_UP, max_iter=10).fit([x], [y]))
    )
    paths = list(product(range(3), repeat=5))
    odds = np.exp(list(map(beams.Search(x, y, model, 1, 0, 0).score, paths)))
    mistakes = (np.not_equal(paths, y) & np.not_equal(y, None)).sum(axis=1)
    expected = np.log((odds * 3**mistakes).sum() / odds[mistakes == 0].sum())
    chained = tagger(learner=Chain([(WARM_UP, 10), (CRank(rare_dropout=0), 1)])).fit([x], [y])
    assert 5 * chained.history_[-1]["loss"] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("context", [1, 2])
@pytest.mark.parametrize("pairs", [None, {(0, 1), (1, 2), (2, 0), (1, 1), (2, 1)}])
def test_a_beam_as_wide_as_the_states_finds_what_brute_force_does(context, pairs):
    tagger = LeftToRightTagger(context, beam_size=3**context, transitions=pairs, random_state=0)
    model = Model(3, CRank())
    model.weights.update(tagging.learned_weights(tagger.fit(*noisy_chain(40, noise=0.8))))
    for x in np.random.default_rng(0).normal(size=(8, 5, 3)).astype(np.float32):
        paths = [p for p in product(range(3), repeat=5) if not pairs or pairs >= set(pairwise(p))]
        best = max(paths, key=beams.Search(x, None, model, context, 0, 0).score)
        assert tagger.predict([x]) == [list(best)]


@pytest.mark.parametrize("learner", [CRank(), LaSO(), IncrementalPerceptron()], ids=repr)
def test_a_beam_lets_a_late_clue_revise_early_labels(learner):
    X, y = [[{}, {}, {"clue": clue}] for clue in "ab" * 50], [[c] * 3 for c in "ab" * 50]
    assert (
        LeftToRightTagger(beam_size=4, learner=learner, random_state=0).fit(X, y).score(X, y) == 1
    )


@pytest.mark.parametrize("learner", [CRank(), LaSO(), Sarsa()], ids=repr)
def test_beams_cope_with_slips_gaps_and_empty_sequences(learner):
    X, y = entities(150)
    y = [[None if t % 5 == 4 else label for t, label in enumerate(labels)] for labels in y]
    X, y = [*X, [{"word": "LOC1"}], []], [*y, ["I-LOC"], []]
    tagger = LeftToRightTagger(beam_size=4, learner=learner, random_state=0).fit(X, y)
    assert tagger.score(*entities(100, seed=1)) > 0.7
    assert tagger.predict([[]]) == [[]]


def as_xml(tag, value):
    if isinstance(value, list):
        return "".join(as_xml(tag, item) for item in value)
    parts = map(as_xml, value, value.values()) if isinstance(value, dict) else [escape(str(value))]
    return f"<{tag}>{''.join(parts)}</{tag}>"


@pytest.mark.filterwarnings("ignore:.*could not be traced")
@pytest.mark.parametrize("collapsed", [False, True])
def test_rewinding_a_tree_keeps_its_reward_true(collapsed):
    pages, records = make_shop_pages(12)
    records = [as_xml("product", record) for record in records]
    model = TreeTransformer(collapsed=collapsed, beam_size=3, max_iter=1, random_state=0)
    fitted = model.fit(pages[:6], records[:6])._fitted_model
    data = model._training_set(pages[:6], records[:6], None, fitted)
    rewards = data.initial_policy(fitted.policy).play(data.task, np.arange(6), 3).rewards
    expected = [
        structure_f1([record], model.predict([page]))
        for page, record in zip(pages[:6], records, strict=False)
    ]
    assert min(expected) < 1
    np.testing.assert_allclose(rewards, expected)


def test_a_chain_starts_each_learner_from_the_weights_of_the_last():
    X, y = noisy_chain(40)
    alone = LeftToRightTagger(max_iter=4, random_state=0).fit(X, y)
    chain = Chain([(CRank(), 4), (OLPOMDP(learning_rate=1e-9), 2)])
    chained = LeftToRightTagger(learner=chain, random_state=0).fit(X, y)
    assert chained.n_iter_ == 6
    # A learner that draws by the softmax gets them ten times as large.
    sharpened = {name: 10 * each for name, each in tagging.learned_weights(alone).items()}
    assert_same_weights(tagging.learned_weights(chained), sharpened)


@pytest.mark.parametrize("steps", [[], [CRank()], [(CRank(), 0)], [("crank", 2)], None], ids=str)
def test_bad_steps_are_refused(steps):
    with pytest.raises(ValueError, match="'steps' parameter"):
        LeftToRightTagger(learner=Chain(steps)).fit(*noisy_chain(3))


@pytest.mark.parametrize("learner", [CRank(), CRank(loss="hinge"), LaSO()], ids=repr)
def test_a_beam_learns_leaves_that_take_many_decisions(learner):
    """Skipping a leaf takes one decision. Paths that did so must not crowd out the good one."""
    random = np.random.default_rng(0)
    rows = [[f"{key}{random.integers(999)}" for key in "abcd"] for _ in range(30)]
    pages = [
        f"<r><p>{'; '.join(row)}</p><q>note</q><p>{'/'.join(row[::2])}</p></r>" for row in rows
    ]
    records = [
        as_xml("t", {"u": dict(zip("abcd", row, strict=True)), "v": {"e": row[0], "f": row[2]}})
        for row in rows
    ]
    model = TreeTransformer(beam_size=2, learner=learner, random_state=0).fit(pages, records)
    assert structure_f1(records, model.predict(pages)) == 1


def segments(n_sequences, seed, clue_at):
    """Stretches of one label, in which only some words tell it."""
    random, X, y = np.random.default_rng(seed), [], []
    for labels in random.integers(6, size=(n_sequences, 3)).tolist():
        words = [
            f"{label}!" if t in clue_at else random.integers(50)
            for label in labels
            for t in range(8)
        ]
        X.append([{"word": str(word)} for word in words])
        y.append(np.repeat(labels, 8).tolist())
    return X, y


def test_a_beam_follows_paths_only_as_far_behind_as_the_data_needs():
    easy, late = (
        LeftToRightTagger(beam_size=8, random_state=0).fit(*segments(300, 0, clue_at))
        for clue_at in (range(8), [7])
    )
    assert easy._fitted_model.policy.max_lag == 5 < late._fitted_model.policy.max_lag
    assert easy.score(*segments(100, 1, range(8))) == 1
    assert late.score(*segments(100, 1, [7])) > 0.7


def test_every_method_agrees_on_the_best_path_where_lagging_ones_are_dropped():
    tagger = LeftToRightTagger(beam_size=8, random_state=0).fit(*noisy_chain(40, noise=0.8))
    X = list(np.random.default_rng(0).normal(size=(100, 6, 3)))
    model, before = tagger._fitted_model, tagger.predict(X)
    tagger._fitted_model = replace(model, policy=replace(model.policy, max_lag=2))
    found = tagger.predict(X)
    assert found != before
    for ranked, best in zip(tagger.predict_nbest(X, 8), found, strict=True):
        labellings, scores = zip(*ranked, strict=True)
        assert (labellings[0], len(set(map(tuple, labellings)))) == (best, 8)
        assert (np.diff(scores) < 1e-9).all()
    assert [table.argmax(axis=1).tolist() for table in tagger.predict_proba(X)] == found
    assert pickle.loads(pickle.dumps(tagger)).predict(X) == found


def test_training_does_not_search_again_where_the_beam_has_settled():
    def describe(word):
        described.append(word)
        return {"word": word}

    def tag(words, labels=None):
        for t, word in enumerate(words):
            truth = labels and labels[t]
            label = yield choose("ab", features=partial(describe, word), oracle=truth, state=0)
            yield reward(label == truth)

    X = [["x", "y"] * 20 + ["either"]] * 20
    y, counts = ["ab" * 20 + last for last in "ab" * 10], []
    for shrinking in False, True:
        described, learner = [], CRank(shrinking=shrinking)
        model = ProgramEstimator(tag, beam_size=4, learner=learner, max_iter=20, random_state=0)
        counts.append(model.fit(X, y) and described.count("x"))
        assert model.score(X, y) == 40.5
    assert counts[1] < counts[0] / 2
