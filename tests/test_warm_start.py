"""`warm_start` and `compact` beyond the taggers."""

import pickle

import pytest
from sklearn.base import clone

from crsklearn import ProgramEstimator, TreeTransformer
from crsklearn.learners import CRank
from tests.learners.test_every_task import chains, notes, tag

CASES = [(ProgramEstimator(tag), chains), (TreeTransformer(), notes)]


@pytest.mark.parametrize(("estimator", "data"), CASES)
def test_a_warm_start_builds_on_what_was_learned(estimator, data):
    X, y = data(0)
    model = clone(estimator).set_params(random_state=0, warm_start=True).fit(X, y)
    model = pickle.loads(pickle.dumps(model))
    model.set_params(max_iter=1, learner=CRank(learning_rate=1e-9)).fit(X, y)
    assert model.n_iter_ == 11
    assert model.history_[-1]["loss"] < 0.5 * clone(model).fit(X, y).history_[-1]["loss"]
    assert model.score(*data(1)) > 0.95


@pytest.mark.parametrize(("estimator", "data"), CASES)
def test_a_compact_model_predicts_but_does_not_learn(estimator, data):
    model = clone(estimator).set_params(random_state=0, warm_start=True).fit(*data(0))
    size = len(pickle.dumps(model))
    assert len(pickle.dumps(model.compact())) < size
    assert pickle.loads(pickle.dumps(model)).score(*data(1)) > 0.95
    with pytest.raises(ValueError, match=r"compact\(\) has dropped"):
        model.fit(*data(0))


def test_a_warm_start_refuses_what_the_weights_are_not_for():
    with pytest.raises(ValueError, match="same examples"):
        TreeTransformer(warm_start=True).fit(*notes(0)).fit(*notes(1))
    program = ProgramEstimator(tag, warm_start=True).fit(*chains(0))
    with pytest.raises(ValueError, match="same sites"):
        program.set_params(learner={None: CRank()}).fit(*chains(0))
