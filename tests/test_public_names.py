"""Every public name is documented, and no estimator shows more than it documents."""

import doctest
import inspect
import re
from pathlib import Path

import pytest
from sklearn.base import BaseEstimator

from tests.public import PAIRS, PUBLIC

SCORERS = [name for name in PUBLIC if name.endswith("_scorer")]
MANUAL = "".join(page.read_text("utf-8") for page in Path(__file__).parents[1].glob("docs/*.md"))


def documented(doc):
    """The names that head the entries of a numpydoc docstring."""
    heads = re.findall(r"^(\*{0,2}\w+(?:, \w+)*) :", doc, re.MULTILINE)
    return {name.lstrip("*") for head in heads for name in head.split(", ")}


def test_a_name_has_one_public_path():
    assert len(PUBLIC) == len(PAIRS) > 50


@pytest.mark.parametrize("name", [name for name in PUBLIC if name not in SCORERS])
def test_a_public_name_has_its_parameters_an_example_and_a_place_in_the_manual(name):
    doc = inspect.cleandoc(PUBLIC[name].__doc__)  # its own, not an inherited one
    assert re.search(r"^Examples\n-{8}\n.*^>>> ", doc, re.MULTILINE | re.DOTALL)
    assert set(inspect.signature(PUBLIC[name]).parameters) <= documented(doc)
    assert re.search(rf"\b{name}\b", MANUAL)


@pytest.mark.parametrize("name", SCORERS)
def test_the_example_of_a_scorer_runs(name):
    """Doctest collects only functions and classes."""
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert failed == 0 < attempted


def test_the_examples_of_methods_run():
    """Doctest skips a method whose module is not that of its class."""
    classes = [each for each in PUBLIC.values() if inspect.isclass(each)]
    docs = {each.__doc__ or "" for cls in classes for each in vars(cls).values() if callable(each)}
    runner = doctest.DocTestRunner(verbose=False)
    for doc in sorted(docs):
        runner.run(doctest.DocTestParser().get_doctest(doc, {}, "a method", None, 0))
    assert runner.failures == 0 < runner.tries


@pytest.mark.parametrize("name", [name for name in PUBLIC if hasattr(PUBLIC[name], "fit")])
def test_an_estimator_has_no_public_member_but_documented_methods(name):
    members = set(dir(PUBLIC[name])) - set(dir(BaseEstimator))
    for member in members:
        if not member.startswith("_"):
            value = inspect.getattr_static(PUBLIC[name], member)
            assert hasattr(value, "__get__"), member
            assert inspect.getdoc(getattr(PUBLIC[name], member)), member


def test_the_api_reference_lists_every_public_name():
    page = (Path(__file__).parents[1] / "docs" / "api.rst").read_text("utf-8")
    assert sorted(re.findall(r"^   (\w+)$", page, re.MULTILINE)) == sorted(PUBLIC)
