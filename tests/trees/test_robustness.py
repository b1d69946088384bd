"""Nothing that a user can pass, or a disk can damage, may crash or hang the interpreter."""

import json
import pickle
import warnings
from contextlib import suppress
from copy import deepcopy
from functools import cache
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from crsklearn import TreeTransformer
from crsklearn.trees._pairs import read_pairs
from crsklearn.trees.build._training import BuildingSet
from tests.stored.damage import forge
from tests.trees.conversions import draw

# Few words, so that targets often have something in common with their sources.
WORDS = ["a", "b", "Ab", "1", "2.50", "-3", "山", ", ", " ", ": ", ".", "\n", "\xa0", "<", "true"]
texts = st.lists(st.sampled_from(WORDS), max_size=4).map("".join)


def element(tag, attributes, children):
    written = "".join(f" {name}={quoteattr(value)}" for name, value in attributes.items())
    return f'<{tag} xmlns:n="urn:n"{written}>{"".join(children)}</{tag}>'


def elements(children):
    attributes = st.dictionaries(st.sampled_from(["class", "k", "n:k"]), texts, max_size=2)
    tags = st.sampled_from(["p", "b", "pre", "n:p"])
    return st.builds(element, tags, attributes, st.lists(children, max_size=4))


markup = elements(st.recursive(texts.map(escape), elements, max_leaves=8))
segments = st.lists(texts | st.text(max_size=3), max_size=6)
scalars = texts | st.sampled_from([None, True, False, 1, 2.5, -3, 1e300])


def containers(values):
    keys = st.sampled_from(["a", "b", "@c", ""])
    return st.lists(values, max_size=3) | st.dictionaries(keys, values, max_size=3)


records = containers(st.recursive(scalars, containers, max_leaves=6))


@settings(max_examples=100)
@given(
    st.data(),
    st.sampled_from([("html", markup), ("xml", markup), ("auto", segments)]),
    st.sampled_from([markup, records, None]),
    st.booleans(),
)
def test_any_examples_give_well_formed_output(data, sources, targets, collapsed):
    source_format, documents = sources
    X = data.draw(st.lists(documents, min_size=1, max_size=4))
    y = X if targets is None else [data.draw(targets) for _ in X]
    model = TreeTransformer(
        source_format=source_format, collapsed=collapsed, max_iter=2, random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model.fit(X, y)
    assert 0 <= model.score(X, y) <= 1
    X = [*X, data.draw(documents)]
    predictions = model.predict(X)
    assert pickle.loads(pickle.dumps(model)).predict(X) == predictions
    for prediction in (
        predictions
        + BuildingSet(
            read_pairs(X[:-1], y, None, model.source_format, model.schema),
            collapsed=model.collapsed,
        ).rebuild()
    ):
        if isinstance(y[0], str):
            etree.fromstring(prediction)
        else:
            json.dumps(prediction, allow_nan=False)


@cache
def stored(name):
    X, y = draw(name, 8)
    with warnings.catch_warnings(action="ignore"):
        return TreeTransformer(max_iter=2, random_state=0).fit(X, y).__getstate__(), X[:2]


def places(container):
    """Yield (container, key) for everything that is stored, at any depth."""
    for key in container if isinstance(container, dict) else range(len(container)):
        yield container, key
        if isinstance(container[key], dict | list):
            yield from places(container[key])


def damaged(value, random):
    if isinstance(value, np.ndarray) and value.size and random.random() < 0.8:
        scrambled = value.copy()
        scrambled.reshape(-1).view(np.uint8)[random.randrange(value.nbytes)] = random.randrange(256)
        return random.choice([scrambled, scrambled, value[:-1], value[::-1], value.astype(float)])
    if isinstance(value, list) and random.random() < 0.8:
        return random.choice([value[1:], value[:-1], value[::-1], value * 2])
    if isinstance(value, int) and random.random() < 0.8:
        return value + random.choice([-3, -2, -1, 1, 2, 3, 10**6])
    return random.choice([None, -1, 0, 2**31, 2**70, 0.5, "", "@", "x", [], {}, [[]]])


DAMAGED = ["nested_lists", "leaf_with_three_values", "namespaces", "fixed_slice", "empty_cells"]


@settings(max_examples=800)
@given(st.sampled_from(DAMAGED), st.randoms(use_true_random=True))
def test_damaged_state_fails_in_python_or_still_works(name, random):
    state, X = deepcopy(stored(name))
    container, key = random.choice([*places(state["_method"]), *places(state["_policy"])])
    container[key] = damaged(container[key], random)
    model = TreeTransformer()
    with suppress(AttributeError, LookupError, OverflowError, TypeError, ValueError):
        model.__setstate__(forge(state))
        model.predict(X)


@pytest.mark.filterwarnings("ignore:.*could not be traced")
def test_a_joined_value_may_consist_of_constants():
    first = (
        "<ul class=c><a class=f>12<table class=c></table><td class=b></td></a>"
        "<span class=g></span><div class=c><img alt='a b'>É</div>Ann</ul>"
    )
    y = [{"a": "a b\nAnn"}, {"a": "Ann"}, {"a": "a b"}]
    model = TreeTransformer(source_format="html", random_state=0).fit([first, "-", "12"], y)
    assert model.method_ == "building"
    assert model.predict(["-"]) == [{"a": "Ann"}]
