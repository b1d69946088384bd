"""What a release offered keeps working: the programs of its manual, and what it stored."""

import doctest
import json
import lzma
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
import skops.io
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from crsklearn import learners
from crsklearn._compat.migrations import FORMAT_VERSION
from crsklearn.features import PretrainedVectors
from tests.public import CLASSES
from tests.stored.outputs import can_compact, extracted, outputs, summary, train_further
from tests.stored.recipes import COMPOSITES, RECIPES
from tests.stored.write import CONTENTS

STORED = Path(__file__).parent / "stored"
FILES = sorted(STORED.glob("format-*/*.pickle.xz"))

# A stored Pipeline or grid search may be from another release of scikit-learn.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def each_file(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


each_model = each_file([path for path in FILES if path.name != "others.pickle.xz"])


def load(path):
    return pickle.loads(lzma.decompress(path.read_bytes()))


@each_file(sorted(STORED.glob("manual-*/*.txt")))
def test_the_programs_of_a_released_manual_run(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(path.read_text("utf-8"), {})


@each_file(sorted(STORED.glob("manual-*/*.doctest")))
def test_the_examples_of_released_docstrings_give_what_they_showed(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(path), False, encoding="utf-8", verbose=False)
    assert failed == 0 < attempted


def test_a_released_skops_file_opens_under_the_names_that_it_has():
    data = lzma.decompress((STORED / "format-2" / "tagger.skops.xz").read_bytes())
    trusted = ["crsklearn.taggers._estimators.LeftToRightTagger", "crsklearn.learners._crank.CRank"]
    stored = load(STORED / "format-2" / "crank.pickle.xz")
    assert skops.io.loads(data, trusted=trusted).predict(stored["X"]) == stored["models"][0][1][0]


def test_every_estimator_and_learner_is_stored_in_the_current_format():
    estimators = {
        kind for kind in CLASSES if issubclass(kind, BaseEstimator) and hasattr(kind, "fit")
    }
    estimators.remove(PretrainedVectors)  # which needs PyTorch, so tests/pretrained loads it
    assert (FILES[-1].parent / "vectors.pickle").exists()
    assert {type(estimator) for estimator, _ in RECIPES.values()} == estimators
    models = [model for model, _ in (RECIPES | COMPOSITES).values()]
    assert {type(getattr(model, "learner", None)).__name__ for model in models} >= {
        *learners.__all__
    }
    stored = {path.name for path in FILES if path.parent.name == f"format-{FORMAT_VERSION}"}
    assert stored == {f"{name}.pickle.xz" for name in CONTENTS}


@each_model
def test_a_stored_model_predicts_as_it_did_also_once_stored_again(path):
    stored = load(path)
    for model, (answers, numbers) in stored["models"]:
        for each in model, pickle.loads(pickle.dumps(model)):
            found = outputs(each, stored["X"])
            assert found[0] == answers
            np.testing.assert_allclose(found[1], numbers, atol=1e-4)


@each_model
def test_a_stored_model_extracts_what_it_did(path):
    stored = load(path)
    for (model, _), values in zip(stored["models"], stored.get("extracted", []), strict=False):
        # Since format 3, selecting weighs a page's kind, and an XPath does not name `tbody`.
        is_earlier = path.parent.name != "format-3"
        tolerance = 0.01 if is_earlier and getattr(model, "method_", "") == "selecting" else None
        for now, then in zip(extracted(model, stored["X"]), values, strict=True):
            assert now[:3] == (*then[:2], pytest.approx(then[2], abs=tolerance))
            to_row = r"(tbody(\[\d+\])?/|descendant::)tr(\[\d+\])?" * is_earlier
            assert len({re.sub(to_row, "", str(each[3])) for each in (now, then)}) == 1


@each_model
def test_a_stored_model_clones_prints_and_fits_again(path):
    stored = load(path)
    for model, _ in stored["models"]:
        twin = clone(model)
        assert repr(twin) == repr(model)
        assert type(model).__name__ in model._repr_html_()
        assert twin.get_params().keys() == model.get_params().keys()
    assert len(outputs(twin.fit(stored["X"], stored["y"]), stored["X"])[0]) == len(
        outputs(model, stored["X"])[0]
    )


@each_model
def test_a_stored_model_goes_on_learning(path):
    stored = load(path)
    model, X = stored["models"][0][0], stored["X"]
    model = getattr(model, "best_estimator_", model)
    if isinstance(model, Pipeline):
        model, X = model[-1], model[0].partial_fit(X).transform(X)
    if can_compact(model) and not path.name.startswith("crf_spans"):  # a CRF is fitted at once
        n_epochs, before = getattr(model, "tagger_", [model])[-1].n_iter_, outputs(model, X)[0]
        train_further(model, X, stored["y"])
        assert getattr(model, "tagger_", [model])[-1].n_iter_ > n_epochs
        assert len(outputs(model.compact(), X)[0]) == len(before)
    elif hasattr(model, "partial_fit") and hasattr(model, "transform"):
        n_features = model.n_features_out_
        assert model.partial_fit([["unseen"]]).n_features_out_ > n_features


@each_file([path for path in FILES if path.name == "others.pickle.xz"])
def test_stored_batches_results_traces_and_scorers_work_as_they_did(path):
    for name, (value, expected) in load(path).items():
        found = summary(name, value)
        if name.endswith("_trace"):
            found, expected = first_view(*found), first_view(*expected)
        assert found == expected, name


def first_view(text, data):
    """A trace's text and page, bar the folded reasons and the remarks on a beam's choices."""
    text, page = re.sub(r"\n +A rival scores .*", "", text), json.loads(data)

    def candidate(each):
        reasons = [(page["names"][name], amount) for name, amount in each.get("reasons", ())]
        return each["action"], each["score"], reasons[:8], len(reasons) + each.get("rest", [0])[0]

    decisions = [
        (each["subject"], each["focus"], list(map(candidate, each["candidates"])))
        for each in page["decisions"]
    ]
    scene = [page[key] for key in ("title", "titles", "source", "target", "marks", "output")]
    return text, decisions, scene
