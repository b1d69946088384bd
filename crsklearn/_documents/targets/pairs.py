"""True and predicted targets, side by side."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from crsklearn._documents.targets.element import Element, TargetFormat, Unlabelled
from crsklearn._documents.targets.reading import read_targets


def read_pair(
    y_true: Iterable[Any], y_pred: Iterable[Any]
) -> tuple[list[Element], list[Element], TargetFormat, TargetFormat]:
    """Read both sides, check that they line up, and cut them down to what is labelled."""
    truth, true_format = read_targets(y_true, "y_true")
    predicted, predicted_format = read_targets(y_pred, "y_pred")
    if len(truth) != len(predicted):
        raise ValueError(f"y_true has {len(truth)} documents, but y_pred has {len(predicted)}.")
    if not truth:
        raise ValueError("y_true has no document, so there is nothing to score.")
    if true_format.is_record != predicted_format.is_record:
        raise TypeError("y_true and y_pred must both hold XML, or both hold dicts and lists.")
    if true_format.is_record:
        for pair in zip(truth, predicted, strict=True):
            keep_labelled(*pair)
    return truth, predicted, true_format, predicted_format


def keep_labelled(truth: Element, predicted: Element) -> None:
    """Drop each `...`, and what is predicted in its place.

    Items pair off from the start of a list up to its first `...`, and from its end to the last.
    """
    found, unwanted = _by_tag(predicted), set[Element]()
    for tag, items in _by_tag(truth).items():
        others = found[tag]
        if gaps := [index for index, item in enumerate(items) if isinstance(item, Unlabelled)]:
            n_first, n_last = gaps[0], len(items) - 1 - gaps[-1]
            middle = slice(n_first, max(len(others) - n_last, n_first))
            unwanted.update(items[n_first : len(items) - n_last], others[middle])
        items, others = (
            [each for each in side if each not in unwanted] for side in (items, others)
        )
        for index, item in enumerate(items):
            keep_labelled(item, others[index] if index < len(others) else Element(tag, {}, []))
    for element in (truth, predicted) if unwanted else ():
        element.children = [child for child in element.children if child not in unwanted]


def _by_tag(element: Element) -> defaultdict[str, list[Element]]:
    groups = defaultdict(list)
    for child in element.children:
        if not isinstance(child, str):
            groups[child.tag].append(child)
    return groups
