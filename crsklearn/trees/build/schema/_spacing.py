"""What the examples show about white space: where it is kept, and what goes between two texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from crsklearn._documents.values.conversion import COPY
from crsklearn.trees.build._assembly import junction_keys, with_hard_spaces
from crsklearn.trees.build.alignment._example import Example, Node, TargetText

_HARD_SPACE = re.compile(r"[^\S \t\n\r\f]")


@dataclass(frozen=True)
class Spacing:
    #: The tags that take a leaf's white space as it is.
    verbatim: frozenset[str]
    #: The tags that hold text, so that white space between their children counts.
    mixed: frozenset[str]
    #: Whether no-break spaces and the like stay in a collapsed text, rather than become plain.
    keeps_hard_spaces: bool
    #: What goes between two children of a mixed tag, by the keys of `junction_keys`.
    glue: dict[tuple[Any, ...], str]

    @classmethod
    def induce(cls, examples: Sequence[Example]) -> Self:
        votes: Counter[str] = Counter()
        hard_space_votes = 0
        for example in examples:
            for value in example.values:
                if value.text:
                    votes[value.parent.label.tag] += _verbatim_vote(example, value)
                    hard_space_votes += _hard_space_vote(example, value)
        verbatim = frozenset(tag for tag, n in votes.items() if n > 0)
        spacing = cls(verbatim, frozenset(votes), hard_space_votes > 0, {})

        counts: defaultdict[tuple[Any, ...], Counter[str]] = defaultdict(Counter)
        for example in examples:
            for node in example.nodes:
                if node.label.tag in spacing.mixed and len(node.children) > 1:
                    spacing._count_glue(example, node, counts)
        for key, found in counts.items():
            spacing.glue[key] = found.most_common(1)[0][0]
        return spacing

    def _count_glue(
        self, example: Example, node: Node, counts: dict[tuple[Any, ...], Counter[str]]
    ) -> None:
        left = None
        for right, gap in zip(node.children, node.gaps, strict=True):
            if isinstance(right, Node) and right.label.is_attribute:
                continue
            first = _edge(right, 0)
            if left and first.origin:
                spaced = example.source.spaced[first.origin.leaf]
                ends = self._text(_edge(left, -1))[-1:], self._text(first)[:1]
                for key in junction_keys(node.label.tag, _tag(left), _tag(right), spaced, *ends):
                    counts[key][gap] += 1
            left = right

    def _text(self, value: TargetText) -> str:
        if value.parent.label.is_attribute:
            return ""
        return value.raw if value.parent.label.tag in self.verbatim else value.text


def _verbatim_vote(example: Example, value: TargetText) -> int:
    """Return 1 if only the raw leaf gives the value, and -1 if only its collapsed text does."""
    if not value.origin or value.origin.operation != COPY:
        return 0
    # Spaces at the ends of a text that has siblings can come from glue as well.
    raw = value.raw.strip(" ") if len(value.parent.children) > 1 else value.raw
    is_collapsed = raw == with_hard_spaces(value.text, value.text, str(raw))
    return (value.raw == example.source.raws[value.origin.leaf]) - is_collapsed


def _hard_space_vote(example: Example, value: TargetText) -> int:
    """Return 1 if the value has hard spaces, and -1 if it has made those of its leaf plain."""
    if not value.origin:
        return 0
    if _HARD_SPACE.search(value.raw):
        return 1
    source, leaf = example.source, value.origin.leaf
    return -(with_hard_spaces(value.text, source.texts[leaf], source.raws[leaf]) != value.text)


def _edge(item: Node | TargetText, side: int) -> TargetText:
    """Find the first or last value within an item, and not an attribute if there is another."""
    while isinstance(item, Node):
        children = reversed(item.children) if side else item.children
        contents = (c for c in children if isinstance(c, TargetText) or not c.label.is_attribute)
        item = next(contents, item.children[side])
    return item


def _tag(item: Node | TargetText) -> str:
    return item.label.tag if isinstance(item, Node) else ""
