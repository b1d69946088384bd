"""The peer of TreeTransformer on flat text: CRFsuite tags each leaf with its path."""

from collections.abc import Iterator
from typing import Any, Self

from lxml import etree

from benchmarks.common.measure import crfsuite


class PathTagger:
    """Converts markup to markup, where the target's leaves are the source's, in order.

    A tag is a path, with how many of its elements the leaf shares with the one before. Without
    that number, no tree could be rebuilt from the tags.
    """

    def fit(self, X: list[str], y: list[str]) -> Self:
        paths = [list(_leaf_tags(etree.fromstring(target))) for target in y]
        self.crf = crfsuite("ap").fit([_features(source) for source in map(_leaves, X)], paths)
        return self

    def predict(self, X: list[str]) -> list[str]:
        return [
            _build(leaves, self.crf.predict_single(_features(leaves))) for leaves in map(_leaves, X)
        ]


def _leaves(source: str) -> list[str]:
    return [text for text in etree.fromstring(source).itertext() if text.strip()]


def _leaf_tags(root: Any) -> Iterator[str]:
    before: list[Any] = []
    for text in root.xpath("//text()[normalize-space()]"):
        holder = text.getparent().getparent() if text.is_tail else text.getparent()
        chain = [holder, *holder.iterancestors()][::-1]
        if text.strip():
            n_shared = sum(a is b for a, b in zip(before, chain, strict=False))
            yield "/".join([str(n_shared), *(element.tag for element in chain)])
            before = chain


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
    chain = [top]
    for leaf, path in zip(leaves, paths, strict=True):
        n_shared, *tags = path.split("/")
        depth = 0
        while (
            depth < min(max(int(n_shared), 1), len(chain) - 1)
            and chain[depth + 1].tag == tags[depth]
        ):
            depth += 1
        del chain[depth + 1 :]
        for tag in tags[depth:]:
            chain.append(etree.SubElement(chain[-1], tag))
        parent = chain[-1]
        last = next(reversed(parent), None)
        if last is None:
            parent.text = (parent.text or "") + leaf
        else:
            last.tail = (last.tail or "") + leaf
    return etree.tostring(top[0], encoding="unicode")
