"""The peer of TreeTransformer on flat text: CRFsuite tags each leaf with its path."""

from collections.abc import Iterator
from typing import Any, Self

from lxml import etree

from benchmarks.measure import crfsuite


class PathTagger:
    """Converts markup to markup, where the target's leaves are the source's, in order.

    A tag is only a path, so neighbours with the same path share their ancestors. Marking where
    elements start would be more accurate, but more tags would make CRFsuite slower still.
    """

    def fit(self, X: list[str], y: list[str]) -> Self:
        paths = [list(_leaf_paths(etree.fromstring(target), "")) for target in y]
        self.crf = crfsuite("ap").fit([_features(source) for source in map(_leaves, X)], paths)
        return self

    def predict(self, X: list[str]) -> list[str]:
        return [
            _build(leaves, self.crf.predict_single(_features(leaves))) for leaves in map(_leaves, X)
        ]


def _leaves(source: str) -> list[str]:
    return [text for text in etree.fromstring(source).itertext() if text.strip()]


def _leaf_paths(element: Any, above: str) -> Iterator[str]:
    path = f"{above}/{element.tag}"
    if element.text and element.text.strip():
        yield path
    for child in element:
        yield from _leaf_paths(child, path)
        if child.tail and child.tail.strip():
            yield path


def _features(leaves: list[str]) -> list[list[str]]:
    own = [_leaf_features(leaf) for leaf in leaves]
    return [
        [*here, *(f"-{name}" for name in before), *(f"+{name}" for name in after)]
        for before, here, after in zip([[], *own], own, [*own[1:], []], strict=False)
    ]


def _leaf_features(leaf: str) -> list[str]:
    words = leaf.lower().split()
    shape = "".join("9" if c.isdigit() else "A" if c.isupper() else "a" for c in leaf[:4])
    size = len(leaf).bit_length()
    return [f"first={words[0]}", f"last={words[-1]}", f"end={leaf[-1]}", f"{shape=}", f"{size=}"]


def _build(leaves: list[str], paths: list[str]) -> str:
    top = etree.Element("top")
    for leaf, path in zip(leaves, paths, strict=True):
        parent = top
        for tag in path.split("/")[1:]:
            last = next(reversed(parent), None)
            is_open = last is not None and last.tag == tag and not last.tail
            parent = last if is_open else etree.SubElement(parent, tag)
        last = next(reversed(parent), None)
        if last is None:
            parent.text = (parent.text or "") + leaf
        else:
            last.tail = (last.tail or "") + leaf
    return etree.tostring(top[0], encoding="unicode")
