"""F1 between documents, over their subtrees, their paths to a text, or their labelled texts."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np

from crsklearn._documents.targets.element import Element, as_read
from crsklearn._documents.targets.pairs import read_pair
from crsklearn._estimator.docstrings import docs_from
from crsklearn._input.weights import sequence_weights
from crsklearn.metrics._scorers import CONVERSION, documented_scorer

# A label, and the children: each a tree or a text.
_Tree = tuple[Hashable, list["_Tree | str"]]
# Numbers each distinct subtree or path, so that comparing two costs the same at any size.
_Numbers = dict[Hashable, int]


def structure_f1(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    attributes: bool = False,
    sample_weight: Any = None,
) -> float:
    """Return the F1 over whole subtrees, averaged over documents.

    An element is right if a true one has the same label and exactly the same content, so one
    wrong text also costs every element above it. Namespaces, blank texts and the order of a
    dict's keys are ignored, and runs of white space count as one space. What `y_true` has
    ``...`` for is left out on both sides.

    Parameters
    ----------
    y_true, y_pred : iterable of documents
        The true and the predicted targets: all XML (str, bytes, `pathlib.Path` or lxml
        element), or all JSON-like dicts and lists.
    attributes : bool, default=False
        Whether an element's attributes are part of its label.
    sample_weight : iterable of float, default=None
        A weight for each document.

    Returns
    -------
    float
        A fraction from 0 to 1.

    Notes
    -----
    A dict's key is an element, repeated for each item of a list, and the record is the root. None,
    ``""`` and ``[]`` are the same as no key. Values are compared as text, so 12, 12.0 and "12" are
    equal. Comments and processing instructions are ignored.

    `path_f1` and `content_f1` read documents alike, but do not see the order of elements or items.
    They are 1 if neither side has a text.

    Examples
    --------
    >>> from crsklearn.metrics import structure_f1
    >>> truth = "<book><title>Tides</title><year>1999</year><isbn>7</isbn></book>"
    >>> structure_f1([truth], [truth.replace("1999", "2001")])
    0.5
    """
    return _mean_f1(_subtrees, y_true, y_pred, attributes, sample_weight)


@docs_from(structure_f1)
def path_f1(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    attributes: bool = False,
    sample_weight: Any = None,
) -> float:
    """Return the F1 over texts with all the labels above them, averaged over documents.

    Examples
    --------
    >>> from crsklearn.metrics import path_f1
    >>> truth = {"name": "Kettle", "offer": {"price": 12.5}}
    >>> path_f1([truth], [{"name": "Kettle", "price": 12.5}])
    0.5
    """
    return _mean_f1(_paths, y_true, y_pred, attributes, sample_weight)


@docs_from(structure_f1)
def content_f1(
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    *,
    attributes: bool = False,
    sample_weight: Any = None,
) -> float:
    """Return the F1 over texts with the label just above them, averaged over documents.

    Examples
    --------
    >>> from crsklearn.metrics import content_f1
    >>> truth = {"name": "Kettle", "offer": {"price": 12.5}}
    >>> content_f1([truth], [{"name": "Kettle", "price": 12.5}])
    1.0
    """
    return _mean_f1(_contents, y_true, y_pred, attributes, sample_weight)


def _mean_f1(
    items: Callable[[_Tree, _Numbers], list[Hashable]],
    y_true: Iterable[Any],
    y_pred: Iterable[Any],
    attributes: bool,
    sample_weight: Any,
) -> float:
    truth, predicted, form, _ = read_pair(y_true, y_pred)
    weights = sequence_weights(sample_weight, len(truth))
    if not weights.any():
        raise ValueError("Every document has weight zero, so there is nothing to score.")
    scores = []
    for pair in zip(truth, predicted, strict=True):
        numbers: _Numbers = {}
        true, found = (
            Counter(items(_tree(root, attributes, form.is_record), numbers)) for root in pair
        )
        size = true.total() + found.total()
        scores.append(2 * (true & found).total() / size if size else 1.0)
    # Scaled, so that the sum of huge weights stays finite.
    return float(np.average(scores, weights=weights / weights.max()))


def _tree(element: Element, attributes: bool, is_json: bool) -> _Tree:
    """Keep only what the scores look at."""
    parts = element.children
    if is_json:
        # The sort is stable, so the items of a list stay in order.
        parts = sorted(parts, key=lambda part: "" if isinstance(part, str) else part.tag)
    children: list[_Tree | str] = []
    for part in parts:
        if not isinstance(part, str):
            children.append(_tree(part, attributes, is_json))
        elif text := as_read(part):
            children.append(text)
    name = element.tag if is_json else element.tag.rpartition("}")[2]
    return (name, frozenset(element.attributes.items())) if attributes else name, children


def _subtrees(tree: _Tree, numbers: _Numbers) -> list[Hashable]:
    found: list[Hashable] = []

    def visit(label: Hashable, children: list[_Tree | str]) -> int:
        content = [child if isinstance(child, str) else visit(*child) for child in children]
        number = numbers.setdefault((label, *content), len(numbers))
        found.append(number)
        return number

    visit(*tree)
    return found


def _paths(tree: _Tree, numbers: _Numbers) -> list[Hashable]:
    return _texts(tree, lambda above, label: numbers.setdefault((above, label), len(numbers)))


def _contents(tree: _Tree, numbers: _Numbers) -> list[Hashable]:
    return _texts(tree, lambda above, label: label)


def _texts(tree: _Tree, descend: Callable[[Hashable, Hashable], Hashable]) -> list[Hashable]:
    """Pair each text with its context, which `descend` folds from the labels above it."""
    found: list[Hashable] = []
    pending: list[tuple[Hashable, _Tree | str]] = [(None, tree)]
    while pending:
        context, node = pending.pop()
        if isinstance(node, str):
            found.append((context, node))
        else:
            label, children = node
            context = descend(context, label)
            pending += [(context, child) for child in children]
    return found


structure_f1_scorer = documented_scorer(structure_f1, CONVERSION)
path_f1_scorer = documented_scorer(path_f1, CONVERSION)
content_f1_scorer = documented_scorer(content_f1, CONVERSION)
