import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder

from crsklearn import LeftToRightTagger
from crsklearn.features import PerToken, SequenceBatch, TokenFeatures

ROWS = np.random.default_rng(0).normal(size=(6, 3))
WORDS = ["the", "cat", "sat", "the", "dog", "ran"]
FRAME = pd.DataFrame({"word": WORDS, "size": ROWS[:, 0]})
OFFSETS = [0, 2, 2, 6]


def split(table):
    return [table[:2], table[2:2], table[2:]]


@pytest.mark.parametrize(
    ("transformer", "table"),
    [
        (PCA(2), ROWS),
        (PCA(2), list(ROWS)),
        (MaxAbsScaler(), sparse.csr_array(ROWS)),
        (CountVectorizer(analyzer="char"), WORDS),
        (DictVectorizer(), [{"word": word} for word in WORDS]),
        (make_column_transformer((OneHotEncoder(), ["word"]), remainder="passthrough"), FRAME),
    ],
)
def test_agrees_with_the_transformer_on_all_tokens(transformer, table):
    per_token = PerToken(transformer).set_output(transform="pandas")
    with config_context(transform_output="pandas"):
        batches = [per_token.fit_transform(iter(split(table))), per_token.transform(split(table))]
    expected = sparse.csr_array(transformer.fit_transform(table)).toarray()
    for batch in batches:
        np.testing.assert_allclose(batch.to_csr().toarray(), expected, rtol=1e-5)
        assert batch.offsets.tolist() == OFFSETS
        assert batch.feature_names == list(transformer.get_feature_names_out())
    assert list(per_token.transform([[], []])) == [[], []]


def test_a_batch_is_matched_by_name():
    per_token = PerToken(FunctionTransformer(feature_names_out="one-to-one"))
    per_token.fit(SequenceBatch([[1, 2]], [0, 1], feature_names=["a", "b"]))
    later = SequenceBatch([[3, 4, 5]], [0, 1], feature_names=["c", "b", "a"])
    assert list(per_token.transform(later)) == [[{"a": 5, "b": 4}]]
    with pytest.raises(TypeError, match="SequenceBatch"):
        per_token.transform([np.eye(2)])


def test_only_labelled_tokens_teach_a_supervised_transformer():
    X = [np.array([[1, 0], [0, 0], [0, 9]]), np.array([[0, 9]])]
    batch = PerToken(SelectKBest(chi2, k=1)).fit_transform(X, [["a", "b", None], [None]])
    assert list(batch) == [[{"x0": 1}, {}, {}], [{}]]


def test_in_a_grid_search():
    X, y = [WORDS[:3], WORDS[3:]] * 4, [["D", "N", "V"]] * 8
    model = make_pipeline(TokenFeatures(), PerToken(SelectKBest(chi2)), LeftToRightTagger())
    search = GridSearchCV(model, {"pertoken__transformer__k": [20]}, cv=2).fit(X, y)
    assert search.best_score_ == 1
    assert search.best_estimator_[1].n_features_out_ == 20


@pytest.mark.parametrize(
    ("transformer", "X", "error", "message"),
    [
        (None, [ROWS], TypeError, "fit and transform"),
        (PCA(), [[]], ValueError, "no tokens"),
        (PCA(), ROWS, ValueError, r"Sequence 0.*pass \[X\]"),
        (CountVectorizer(), WORDS, TypeError, r"Sequence 0.*pass \[X\]"),
        (PCA(), [ROWS, ROWS[:, :2]], ValueError, "Sequence 1.*2 columns.*3 columns"),
        (PCA(), [FRAME, FRAME[["size"]]], ValueError, "Sequence 1.*DataFrame"),
        (FunctionTransformer(np.transpose), [ROWS], ValueError, "each of 6 tokens"),
        (FunctionTransformer(), [ROWS, ROWS * np.inf], ValueError, "Sequence 1, token 0"),
    ],
)
def test_refusals(transformer, X, error, message):
    with pytest.raises(error, match=message):
        PerToken(transformer).fit(X)
