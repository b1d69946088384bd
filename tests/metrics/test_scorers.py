import pickle

import pytest
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from crsklearn import metrics


class ConstantTagger(BaseEstimator):
    def __init__(self, label="O"):
        self.label = label

    def fit(self, X, y):
        self.label_ = self.label
        return self

    def predict(self, X):
        if isinstance(self.label_, dict):
            return [self.label_] * len(X)
        return [[self.label_] * len(sequence) for sequence in X]


@pytest.mark.parametrize("name", [name for name in metrics.__all__ if name.endswith("_scorer")])
def test_pickled_scorer_drives_a_search_over_ragged_data(name):
    rare, common = [(1, "dep"), (0, "root")] if name[:3] in ("uas", "las") else ["O", "B-A"]
    y = [[common], [common, rare, common]] * 2
    if name.startswith("relation"):
        rare, common = ({"spans": [(0, 1, 0), (1, 2, 0)], "relations": [(0, 1, k)]} for k in "ab")
        y = [common, rare, common] * 2
    search = GridSearchCV(
        make_pipeline(FunctionTransformer(), ConstantTagger()),
        {"constanttagger__label": [rare, common]},
        scoring=pickle.loads(pickle.dumps(getattr(metrics, name))),
        cv=2,
        error_score="raise",
    ).fit(y, y)
    metric = getattr(metrics, name.removesuffix("_scorer"))
    assert search.best_params_ == {"constanttagger__label": common}
    assert search.best_score_ == metric(y, search.predict(y))
