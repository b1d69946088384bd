"""`n_shards`: what a shard holds, how weights are mixed, and the rest of the fit loop."""

import pickle
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from crsklearn import GraphLabeler, LeftToRightTagger, ProgramEstimator, choose, reward
from crsklearn._engine.model.keys import KeyTable
from crsklearn._engine.model.optimizer import Optimizer
from crsklearn._engine.model.weights import Weights
from crsklearn._estimator import trainer
from crsklearn._estimator.base import EngineEstimator
from crsklearn.learners import OLPOMDP, Chain, CRank, Searn
from crsklearn.search import BestFirstSearch
from tests.learners.test_every_task import LEARNERS, chains
from tests.parallel.cases import CASES, Spell, for_every_estimator, same_model, sentences, words
from tests.programs.toys import two_sites
from tests.toys import communities, entities, noisy_chain


def test_every_estimator_has_the_common_parameters():
    def public_subclasses(base):
        for subclass in base.__subclasses__():
            if subclass.__module__.startswith("crsklearn.") and not subclass.__subclasses__():
                yield subclass
            yield from public_subclasses(subclass)

    assert set(public_subclasses(EngineEstimator)) <= {type(estimator) for estimator, _ in CASES}
    common = {
        "learner": None,
        "max_iter": 10,
        "early_stopping": False,
        "validation_fraction": 0.1,
        "n_iter_no_change": 5,
        "warm_start": False,
        "n_shards": 1,
        "n_jobs": None,
        "random_state": None,
        "verbose": 0,
    }
    for estimator, _ in CASES:
        own = {"max_iter": "auto"} if type(estimator).__name__.endswith("Tagger") else {}
        assert estimator.get_params().items() >= (common | own).items()
        assert all(f"\n{name} : " in estimator.__doc__.replace("    ", "") for name in common)


@for_every_estimator
def test_shards_learn_as_well_and_threads_change_nothing(estimator, data):
    plain = clone(estimator).set_params(random_state=0)
    sharded = clone(plain).set_params(n_shards=3).fit(*data(0))
    assert sharded.score(*data(1)) > plain.fit(*data(0)).score(*data(1)) - 0.07
    assert not same_model(sharded, plain)
    with parallel_config(backend="threading"):
        sharded.set_params(max_iter=2).fit(*data(0))
        assert same_model(sharded, clone(sharded).set_params(n_jobs=2).fit(*data(0)))


@for_every_estimator
def test_a_shard_plays_like_the_whole_task_and_is_smaller(estimator, data, monkeypatch):
    seen = []
    monkeypatch.setattr(trainer, "_start_on_shards", lambda _, data, *rest: seen.append(data))
    clone(estimator).set_params(n_shards=2, max_iter=1, random_state=0).fit(*data(0))
    task, cut = seen[0].task, seen[0].shard
    everything = np.arange(task.traits.n_examples)
    training = CRank()._start(task, 1, 0)
    training.epoch(everything[:3])
    policy, examples = training.policy(), everything[-4:]

    shard = cut(examples)
    stored = pickle.dumps(shard.job())
    own_task = pickle.loads(stored).make_task()
    found = shard.local_policy(policy).play(own_task, shard.local_ids(examples), 1)
    np.testing.assert_array_equal(found, policy.play(task, examples, 1))
    assert len(stored) < len(pickle.dumps(cut(everything).job()))


@for_every_estimator
def test_shards_stop_early_and_start_warm(estimator, data):
    model = clone(estimator).set_params(
        n_shards=2, early_stopping=True, n_iter_no_change=1, max_iter=30, random_state=0
    )
    n_epochs = model.fit(*data(0)).n_iter_
    assert n_epochs < 30
    assert model.history_[-1]["validation_score"] > 0.5
    predictions = model.predict(data(1)[0])
    model.set_params(
        early_stopping=False, warm_start=True, max_iter=1, learner=CRank(learning_rate=1e-9)
    )
    score = model.score(*data(1))
    assert model.fit(*data(0)).n_iter_ == n_epochs + 1
    assert model.score(*data(1)) > score - 0.05
    assert len(model.predict(data(1)[0])) == len(predictions)


def snapshot(current, average, squares, scales, n_steps, keys=()):
    current, sizes = np.float32(current), [len(row) for row in current]
    progress = {"current": current.ravel(), "n_steps": n_steps}
    progress |= {"squares": np.float32(squares), "scales": np.float32(scales)}
    table = KeyTable(np.uint32([[key, 0, 0, 0] for key in keys]).reshape(-1, 4))
    return Weights.from_rows(current.shape[1], table, sizes, np.ravel(average), progress=progress)


@pytest.mark.parametrize("width", [3, 40])
def test_mixing_weights_each_feature_by_the_squares_that_it_gained(width):
    random = np.random.default_rng(0)
    (start, a, b), (start_mean, a_mean, b_mean) = random.normal(size=(2, 3, 4, width))
    optimizer = Optimizer(4, width)
    optimizer.configure(dict(adaptive=1, average=1, rate=0, damping=1, l1=0, l2=0))  # noqa: C408
    optimizer.resume(snapshot(start, start_mean, [1, 1, 1, 1], [1, 1, 1, 1], 2))
    copies = [
        snapshot(a, a_mean, [2, 1, 5, 7], [1, 1, 1, 1], 3, keys=[8]),
        snapshot(b, b_mean, [1, 4, 2, 1], [1, 2, 1, 1], 5, keys=[9, 8]),
    ]
    optimizer.mix(copies, [np.array([0, 1, 2]), np.array([1, 0])])

    def mixed(a, b, untouched):
        rescaled, unchanged, of_one = a[0] / 4 / 2 + b[1] * 3 / 4, (a[1] + b[0]) / 2, a[2]
        return [rescaled, unchanged, of_one, untouched, (7 * a[3] + b[3]) / 8, b[2]]

    found = optimizer.snapshot()
    progress = found.progress()
    np.testing.assert_allclose(progress["squares"], [1 + 10 / 4, 1, 5, 1, 50 / 8, 2])
    current = progress["current"].reshape(-1, width)
    if width == 3:  # wider rows may store their columns in another order
        np.testing.assert_allclose(current, mixed(a, b, start[3]), atol=1e-5)
    # Steps 1 and 2 of the four count 3 in 10, and the weights have stood still since.
    expected = mixed(a_mean, b_mean, 0.3 * start_mean[3] + 0.7 * start[3])
    np.testing.assert_allclose(found.to_coo().toarray(), expected, atol=1e-5)


@pytest.mark.parametrize(
    "learner",
    [
        *(learner for learner in LEARNERS if not isinstance(learner, Searn)),
        CRank(optimizer="constant", average=False),
        CRank(l1=1e-4, l2=1e-4, shrinking=True),
    ],
    ids=repr,
)
def test_every_linear_learner_takes_shards(learner):
    tagger = LeftToRightTagger(learner=learner, n_shards=2, random_state=0).fit(*chains(0))
    assert tagger.score(*chains(1)) > 0.9


def test_a_chain_takes_its_learners_in_turn():
    chain = Chain([(CRank(), 3), (OLPOMDP(learning_rate=1e-12), 2)])
    first, both = (
        LeftToRightTagger(learner=learner, max_iter=3, n_shards=2, random_state=0).fit(*chains(0))
        for learner in (CRank(), chain)
    )
    assert both.n_iter_ == 5
    weights = [
        tagger._fitted_model.policy.heads[0].to_coo().toarray()[:3] for tagger in (first, both)
    ]
    np.testing.assert_allclose(10 * weights[0], weights[1], atol=1e-4)  # sharpened for OLPOMDP


def test_a_beam_still_scores_whole_paths():
    assert (
        LeftToRightTagger(beam_size=3, n_shards=2).fit(*chains(0))._fitted_model.policy.scores_paths
    )


def test_partial_fit_takes_shards_with_new_features_and_labels():
    tagger = LeftToRightTagger(n_shards=2, random_state=0)
    for seed in range(5):
        tagger.partial_fit(*sentences(seed))
    score, (X, y) = tagger.score(*sentences(9)), sentences(5)
    tagger.partial_fit(X + [[{"word": "Monday"}]] * 40, y + [["B-DAY"]] * 40)
    tagger.partial_fit([[{"word": "Monday"}]], [["B-DAY"]])  # fewer sequences than shards
    assert tagger.predict([[{"word": "Monday"}]]) == [["B-DAY"]]
    assert tagger.score(*sentences(9)) > score - 0.1 > 0.5


def test_probabilities_stay_calibrated():
    tagger = LeftToRightTagger(n_shards=2, random_state=0).fit(*noisy_chain(600, noise=0.6))
    X, y = noisy_chain(600, noise=0.6, seed=1)
    confidence = np.concatenate(tagger.predict_proba(X)).max(axis=1).mean()
    assert confidence == pytest.approx(tagger.score(X, y), abs=0.05)


def test_one_graph_is_shared_out_by_its_episodes():
    (X, y), labeler = communities(1, n_nodes=90), GraphLabeler(random_state=0)
    score = labeler.fit(X, y).score(X, y)
    assert labeler.set_params(n_shards=2).fit(X, y).score(X, y) > score - 0.1


def recall(x, y=None):
    """Shards meet the sites, the choices and the features in orders of their own."""
    site, number = x
    choices = [f"{site}{(number + step) % 40}" for step in (7, 0, 19, 33)]
    choice = yield choose(choices, features=[f"n{number}"], oracle=y, site=site)
    same = yield choose([0, 1], choice_features=[[f"m{number % 2}"], []], oracle=y and number % 2)
    yield reward(choice == y and same == number % 2)


def test_programs_merge_their_sites_choices_and_features_by_name():
    X = [(site, number) for site in "abc" for number in range(40)]
    y = [f"{site}{number}" for site, number in X]
    learner = CRank(rare_dropout=0)
    for max_iter in 1, 5:
        model = ProgramEstimator(recall, learner=learner, max_iter=max_iter, random_state=0)
        plain = model.fit(X, y).score(X, y)
        assert model.set_params(n_shards=4).fit(X, y).score(X, y) > plain - 0.1
    assert model.score(X, y) > 0.95


def test_a_learner_for_each_site_takes_shards():
    learners = {"same": CRank(), "other": OLPOMDP()}
    model = ProgramEstimator(two_sites, learner=learners, n_shards=2, random_state=0)
    assert model.fit([0, 1] * 30, [0, 1] * 30).predict([0, 1]) == [(0, 1), (1, 0)]


def pick(choices, x, y=None):
    yield choose(choices, features={"x": x}, oracle=choices[0])


def test_choices_must_be_equal_to_their_copies():
    @dataclass(frozen=True)
    class Colour:
        name: str

    ProgramEstimator(partial(pick, [Colour("red"), Colour("blue")]), n_shards=2).fit([1, 2])
    with pytest.raises(ValueError, match="not equal to a copy of itself"):
        ProgramEstimator(partial(pick, [object(), object()]), n_shards=2).fit([1, 2])


def test_errors_name_the_example_and_leave_no_model():
    model = ProgramEstimator(partial(pick, [0, 1]), n_shards=3)
    with pytest.raises(ValueError, match="example 7"):
        model.fit([1.0] * 7 + [np.nan])
    with pytest.raises(ValueError, match="dense block 'x'"):
        model.fit([np.ones(2), np.ones(3)])
    assert not hasattr(model, "history_")


def test_a_sharded_search_warns_if_nothing_is_solved():
    with pytest.warns(ConvergenceWarning, match="No search reached a goal"):
        BestFirstSearch(Spell(), max_nodes=2, n_shards=2, max_iter=1).fit(*words(0))


@pytest.mark.parametrize(
    ("params", "error", "message"),
    [
        ({"n_shards": 2, "learner": Searn()}, TypeError, "Searn cannot learn from shards"),
        ({"n_shards": 2, "learner": CRank(loss="nice")}, ValueError, "'loss' parameter"),
        ({"n_shards": 0}, ValueError, "'n_shards' parameter"),
        ({"n_jobs": 0}, ValueError, "'n_jobs' parameter"),
        ({"n_jobs": 1.5}, ValueError, "'n_jobs' parameter"),
    ],
)
def test_bad_parameters_are_refused(params, error, message):
    with pytest.raises(error, match=message):
        LeftToRightTagger(**params).fit(*entities(4))
