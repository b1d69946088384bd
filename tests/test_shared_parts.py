"""Transformers that several pipelines share, or that have been fitted again."""

import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from crsklearn import LeftToRightTagger, compact
from crsklearn.baselines import CRFTagger
from crsklearn.features import PerToken, TokenFeatures

X = [[f"w{n}{letter}" for letter in "abc"] + ["Ada"] for n in range(40)]
ENDINGS, TITLES = ([list(map(f, x)) for x in X] for f in (lambda w: w[-2], str.istitle))


@pytest.mark.parametrize("wrap", [lambda step: step, make_pipeline])
def test_compacting_a_pipeline_leaves_another_alone(wrap):
    features = wrap(TokenFeatures()).fit(X)
    one, other = (
        make_pipeline(features, LeftToRightTagger(random_state=0).fit(features.transform(X), y))
        for y in (TITLES, ENDINGS)
    )
    assert compact(one).predict(X) == TITLES
    assert other.predict(X) == ENDINGS


@pytest.mark.parametrize("tagger", [LeftToRightTagger(n_jobs=2), CRFTagger()], ids=repr)
@pytest.mark.parametrize(
    "features",
    [TokenFeatures(), TokenFeatures(gazetteers={"g": ["ada"]}), PerToken(CountVectorizer())],
    ids=["words", "gazetteer", "per token"],
)
def test_a_pipeline_whose_refit_failed_refuses_or_is_right(features, tagger):
    model = make_pipeline(features, tagger)
    before = model.fit(X, ENDINGS).predict(X)
    with pytest.raises(TypeError, match="mixes"):
        model.fit([["Zoe", "runs"]], [["a", 1]])
    with pytest.raises(ValueError, match="lacks features"):
        model.predict(X)
    with pytest.raises(ValueError, match="lacks features"):
        tagger.predict(features.transform(X)[:5])
    features.fit([["Zoe", "runs"], *reversed(X)])
    assert model.predict(X) == before


def test_a_warm_start_may_fit_the_transformer_on_other_data():
    model = make_pipeline(TokenFeatures(), LeftToRightTagger(warm_start=True, random_state=0))
    model.fit(X[:20], TITLES[:20]).fit(X[20:], TITLES[20:])
    assert model.predict(X[20:]) == compact(model).predict(X[20:]) == TITLES[20:]
