"""A model's greatest weights, by name."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._estimator.explainer import Explainer
from crsklearn.inspection._models import check_count, explainer_of, unwrap


def top_features(model: Any, *, n: int | None = 10) -> dict[Any, list[tuple[str, float]]]:
    """List the features that weigh most for and against each label or action.

    Parameters
    ----------
    model : estimator
        A fitted estimator with linear weights, a Pipeline that ends in one, or a refitted search.
    n : int or None, default=10
        How many features to give for each, by the size of their weights. None gives all.

    Returns
    -------
    dict
        For each label or action its (name, weight) pairs, from the most in favour to the most
        against. A feature adds its weight, times its value, to the score.

    Notes
    -----
    What decides is the difference between two labels' weights. Those of numeric features compare
    only at equal scales.

    ``word:Paris``, ``embedding[7]`` and ``x3`` are an input feature, a dimension of a dense block
    and an unnamed column. ``<bias>`` is always there. ``label[-2]=O label[-1]=B-LOC`` is the labels
    around a token, with ``<start>`` and ``<end>`` beyond the sequence. ``pass 2:`` and ``3 around
    labelled:`` mark the weights of one pass, and of one stage of `completion`.

    In a graph, ``nearby word:Paris`` is averaged over the node's surroundings. In a parser, ``s0``
    is the top of the stack, ``s0l`` its leftmost dependent, and ``b0`` the next word.

    In a tree's source, ``node`` is the leaf's element and ``before.text`` the text before it. In
    the target, ``in`` is an open element, ``last_child`` its latest child, and ``last_holder``
    where the last text went. ``deeper:`` marks the moves after the first for a text. A move such as
    "in book: new title" also gets the weights under "anywhere: go to title" and "<any open
    element>". In selecting, ``mark`` is a word in the attributes of a run's element, and ``within``
    one in those of an element around it.

    A program's actions are its choices, or ``(site, choice)`` where it names sites. The weights of
    `choice_features` are under "<any choice>", and a search's under "<any node>".

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.inspection import top_features
    >>> X = [[{"word": "dogs"}], [{"word": "bark"}], [{"word": "cats"}]] * 5
    >>> tagger = LeftToRightTagger(random_state=0).fit(X, [["noun"], ["verb"], ["noun"]] * 5)
    >>> name, weight = top_features(tagger)["verb"][0]
    >>> name, weight > 0
    ('word:bark', True)
    """
    check_count("n", n)
    explainer = explainer_of(unwrap(model)[1], "top_features")
    labels = np.asarray(getattr(explainer.model, "classes_", ())).tolist()
    found: dict[Any, list[tuple[str, float]]] = {label: [] for label in labels}
    first_copies = explainer.first_copies()
    for head, (table, keys) in enumerate(explainer.weights()):
        if first_copies is not None and table.shape[0] > len(keys):
            table = _merge_copies(table, first_copies)
        for action, name, weight in _name_greatest(explainer, head, table, keys, n):
            found.setdefault(action, []).append((name, weight))
    for pairs in found.values():
        pairs[:] = sorted(pairs, key=lambda pair: -abs(pair[1]))[:n]
        pairs.sort(key=lambda pair: -pair[1])
    return found


def _merge_copies(table: sparse.coo_array, first_copies: NDArray[np.int64]) -> sparse.coo_array:
    rows = np.append(first_copies, np.arange(len(first_copies), table.shape[0]))[table.row]
    merged = sparse.coo_array((table.data, (rows, table.col)), shape=table.shape)
    merged.sum_duplicates()
    return merged


def _name_greatest(
    explainer: Explainer,
    head: int,
    table: sparse.coo_array,
    keys: NDArray[np.uint32],
    n: int | None,
) -> Iterator[tuple[Any, str, float]]:
    """Yield the action, feature and weight of the `n` greatest weights in each column of a head."""
    n_inputs, prefix = table.shape[0] - len(keys), explainer.name_head(head)
    features, columns, weights = (
        each[table.data != 0] for each in (table.row, table.col, table.data)
    )
    bands = np.append(np.zeros(n_inputs, np.int64), explainer.bands(head, keys))
    actions = bands[features] * table.shape[1] + columns
    order = np.argsort(actions, kind="stable")
    numbers, starts = np.unique(actions[order], return_index=True)
    for number, cells in zip(numbers.tolist(), np.split(order, starts[1:]), strict=False):
        action = explainer.name_column(head, *divmod(number, table.shape[1]))
        greatest = cells[np.argsort(-np.abs(weights[cells]), kind="stable")[:n]]
        for feature, weight in zip(features[greatest].tolist(), weights[greatest], strict=True):
            if feature < n_inputs:
                name = explainer.name_input(feature)
            else:
                name = explainer.name_key(head, tuple(keys[feature - n_inputs].tolist()))
            yield action, prefix + name, float(weight)
