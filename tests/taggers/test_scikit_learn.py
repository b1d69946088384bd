import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted

from crsklearn import LeftToRightTagger, metrics
from crsklearn.features import TokenFeatures
from crsklearn.learners import CRank
from tests.toys import TAGGERS, entities, noisy_chain


def words_of(X):
    return [[token["word"] for token in x] for x in X]


@pytest.mark.parametrize("tagger", TAGGERS)
def test_grid_search_over_a_pipeline_in_two_processes(tagger):
    X, y = entities(90)
    name = tagger.__name__.lower()
    grid = {f"{name}__learner__loss": ["hinge", "softmax"], "tokenfeatures__window": [0, 1]}
    pipeline = make_pipeline(TokenFeatures(), tagger(random_state=0))
    search, serial = (
        GridSearchCV(pipeline, grid, scoring=metrics.span_f1_scorer, n_jobs=n, error_score="raise")
        .fit(words_of(X), y)
        .cv_results_["mean_test_score"]
        for n in (2, None)
    )
    np.testing.assert_array_equal(search, serial)
    assert len(set(search)) > 2
    assert search.min() > 0.3
    assert pipeline[-1].learner is None


@pytest.mark.parametrize(
    "lengths", [[1, 2, 3] * 4, [2] * 12, [1] * 12, [2] * 4 + [1, 3] * 4], ids=str
)
@pytest.mark.parametrize("tagger", TAGGERS)
def test_cross_val_predict_on_any_lengths(tagger, lengths):
    y = [[(i + t) % 2 for t in range(n)] for i, n in enumerate(lengths)]
    X = [np.eye(2)[labels] for labels in y]
    expected = []
    for train, test in KFold(3).split(X):
        fitted = tagger(random_state=0).fit([X[i] for i in train], [y[i] for i in train])
        expected += fitted.predict([X[i] for i in test])
    assert cross_val_predict(tagger(random_state=0), X, y, cv=3).tolist() == expected


def test_weights_are_routed_through_a_pipeline():
    X, y = entities(30)
    weights = np.arange(30.0)
    with sklearn.config_context(enable_metadata_routing=True):
        tagger = LeftToRightTagger(random_state=0).set_fit_request(sample_weight=True)
        pipeline = make_pipeline(TokenFeatures(), tagger.set_score_request(sample_weight=True))
        pipeline.fit(words_of(X), y, sample_weight=weights)
        score = pipeline.score(words_of(X), y, sample_weight=weights)
    assert score == metrics.token_accuracy(y, pipeline.predict(words_of(X)), sample_weight=weights)


def test_the_default_learner_is_tunable_and_never_shared():
    tuned = LeftToRightTagger().set_params(learner__loss="softmax")
    assert clone(tuned).learner.loss == "softmax"
    assert LeftToRightTagger().get_params()["learner__loss"] == CRank().loss == "auto"


@pytest.mark.parametrize("tagger", TAGGERS)
def test_parameters_set_after_fit_do_not_change_the_model(tagger):
    X, y = noisy_chain(50)
    fitted = tagger(random_state=0).fit(X, y)
    before = fitted.predict(X)
    assert fitted.set_params(context=0, transitions=[]).predict(X) == before


@pytest.mark.parametrize("tagger", TAGGERS)
def test_before_fit(tagger):
    assert tagger.__name__ in tagger()._repr_html_()
    with pytest.raises(NotFittedError):
        tagger().predict([[{}]])


@pytest.mark.parametrize(
    "check",
    [
        "check_no_attributes_set_in_init",
        "check_get_params_invariance",
        "check_set_params",
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_parameters_default_constructible",
    ],
)
@pytest.mark.parametrize("estimator", [*TAGGERS, CRank])
def test_checks_that_need_no_fit(estimator, check):
    getattr(estimator_checks, check)(estimator.__name__, estimator())


class RowsAsSequences(BaseEstimator):
    """Lets scikit-learn's checks reach a tagger, by making each row a sequence of one."""

    def __init__(self, tagger=None):
        self.tagger = tagger

    def fit(self, X, y):
        labels = np.asarray(y).astype(int)[:, None]
        self.tagger_ = clone(self.tagger).fit(np.asarray(X)[:, None], labels)
        return self

    def predict(self, X):
        check_is_fitted(self)
        return np.concatenate(self.tagger_.predict(np.asarray(X)[:, None]))


@pytest.mark.parametrize(
    "check",
    [
        "check_dict_unchanged",
        "check_estimators_dtypes",
        "check_estimators_overwrite_params",
        "check_estimators_pickle",
        "check_fit_idempotent",
        "check_fit2d_1feature",
        "check_fit2d_1sample",
        "check_methods_sample_order_invariance",
        "check_methods_subset_invariance",
        "check_pipeline_consistency",
        "check_readonly_memmap_input",
    ],
)
@pytest.mark.parametrize("tagger", TAGGERS)
def test_checks_that_fit(tagger, check):
    getattr(estimator_checks, check)(tagger.__name__, RowsAsSequences(tagger(random_state=0)))
