"""Reading a value across inline markup that no example has in its place.

Nothing is learned about such markup, so "Do <em>not</em> open" would otherwise give "Do".
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from crsklearn._documents.source import TEXT, Source
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._leaf_features import signatures
from crsklearn.trees.build._markup import MarkupProfile
from crsklearn.trees.build.alignment._example import Example


@dataclass(frozen=True)
class InlineMarkup:
    #: For the signature of each element whose text gives values, the inline tags that it has held.
    known: dict[str, list[str]]

    @classmethod
    def induce(cls, examples: Sequence[Example], markup: MarkupProfile) -> Self:
        holders, children = set[str](), defaultdict(set)
        for example in examples:
            source = example.source
            names = signatures(source, markup.naming_tokens) if source.semantics.inline else []
            leaves = (origin.leaf for origin, _ in example.explained if names)
            holders.update(
                names[source.nodes[leaf]] for leaf in leaves if source.kinds[leaf] == TEXT
            )
            for node in range(1, len(names)):
                if source.tags[node] in source.semantics.inline:
                    children[names[source.parents[node]]].add(source.tags[node])
        return cls({name: sorted(children[name]) for name in sorted(holders)})

    def dissolve(self, source: Source, markup: MarkupProfile) -> None:
        """Give the texts of unknown markup to the element around it, and join them with its own."""
        if not (owners := self._owners(source, markup) if self.known else {}):
            return
        texts = [leaf for leaf, kind in enumerate(source.kinds) if kind == TEXT]
        joined = set()
        homes = [owners.get(node, node) for node in source.nodes]
        for node, group in groupby(texts, homes.__getitem__):
            first, *rest = leaves = _without_badges(source, node, list(group))
            if any(source.nodes[leaf] != node for leaf in leaves):
                # The raw text shows a number where markup parts its digits.
                text, raw = _join(source, leaves, ""), _join(source, leaves, "\n")
                source.texts[first], source.raws[first] = text, raw
                source.nodes[first] = node
                joined.update(rest)
        if joined:
            source.keep([leaf for leaf in range(len(source.kinds)) if leaf not in joined])

    def _owners(self, source: Source, markup: MarkupProfile) -> dict[int, int]:
        """Map each element of unknown markup to the element that it is in."""
        names, inline = signatures(source, markup.naming_tokens), source.semantics.inline
        owners: dict[int, int] = {}
        for node, (tag, parent) in enumerate(zip(source.tags, source.parents, strict=True)):
            if tag not in inline:
                continue
            if parent in owners:
                owners[node] = owners[parent]
            # Its own signature may give values elsewhere, as a bare <b> does. A named one is known.
            elif tag not in self.known.get(names[parent], [tag]) and (
                names[node] == tag or names[node] not in self.known
            ):
                owners[node] = parent
        return owners


def _join(source: Source, leaves: list[int], between_digits: str) -> str:
    parts = [source.texts[leaves[0]]]
    for leaf in leaves[1:]:
        are_digits = (parts[-1][-1] + source.texts[leaf][0]).isdigit()
        parts += [" " if source.spaced[leaf] else between_digits * are_digits, source.texts[leaf]]
    return "".join(parts)


def _without_badges(source: Source, node: int, leaves: list[int]) -> list[int]:
    """Leave out what stands apart at an end, as in `Lamp <small>New</small>`.

    That is whatever has a class, and beside a short text also whatever is no mere emphasis.
    """
    if not (own := [at for at, leaf in enumerate(leaves) if source.nodes[leaf] == node]):
        return leaves
    is_short = sum(len(source.texts[leaves[at]]) for at in own) <= settings.SHORT_TEXT

    def is_badge(at: int, gap: int) -> bool:
        element = source.nodes[leaves[at]]
        has_class = any(name == "class" for name, _ in source.attributes[element])
        is_odd = is_short and source.tags[element] not in source.semantics.emphasis
        return source.spaced[leaves[gap]] and (has_class or is_odd)

    first, last = own[0], own[-1]
    start = first if first and is_badge(first - 1, first) else 0
    end = last + 1 if last + 1 < len(leaves) and is_badge(last + 1, last + 1) else len(leaves)
    return leaves[start:end]
