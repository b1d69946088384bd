"""A training pair, with its target flattened into the values that the source must explain."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from crsklearn._documents.source import Source, local_name
from crsklearn._documents.targets.dtd import Declaration
from crsklearn._documents.targets.element import Element, Unlabelled, list_elements
from crsklearn._documents.values.operations import Constant, Operation
from crsklearn._documents.values.scalars import DateText, NumberText
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._markup import recurrence


class NodeLabel(NamedTuple):
    """A tag with its categorical attributes. Any other attribute is a child tagged "@name"."""

    tag: str
    attributes: tuple[tuple[str, str], ...] = ()

    @property
    def attribute(self) -> str | None:
        return self.tag[1:] if self.is_attribute else None

    @property
    def is_attribute(self) -> bool:
        return self.tag.startswith("@")


#: Equal labels that are also identical are much faster to compare.
_make_label = lru_cache(4096)(NodeLabel)

#: The labels of an element's parent and of itself.
Place = tuple[NodeLabel | None, NodeLabel]


class Node:
    __slots__ = ("chain", "children", "element", "gaps", "label", "parent", "place", "position")

    def __init__(self, label: NodeLabel, parent: Node | None, element: Element) -> None:
        self.element = element  # for an attribute, the one that has it
        self.label = label
        self.parent = parent
        self.place: Place = parent.label if parent else None, label
        self.position = len(parent.children) if parent else 0
        #: The nodes from the root to this one.
        self.chain: tuple[Node, ...] = (*parent.chain, self) if parent else (self,)
        self.children: list[Node | TargetText] = []
        #: For each child, the white space or separator between it and the one before.
        self.gaps: list[str] = []


class Origin(NamedTuple):
    leaf: int
    operation: Operation
    piece: int = 0


@dataclass(eq=False, slots=True)
class TargetText:
    """A text of the target. An empty element holds an empty one."""

    text: str
    raw: str
    parent: Node
    origin: Origin | None = None
    #: The values that stand in for it, if it is joined from several leaves.
    parts: Sequence[TargetText] = ()
    #: Whether it is placed after all else that its leaf gives.
    comes_last: bool = False

    @property
    def is_traced(self) -> bool:
        return all(part.origin for part in self.parts) if self.parts else bool(self.origin)

    @property
    def typed_text(self) -> str:
        """The text, as a `NumberText` or `DateText` if it is one."""
        return self.raw if isinstance(self.raw, NumberText | DateText) else self.text

    @property
    def is_number(self) -> bool:
        return isinstance(self.raw, NumberText)


class Unknown(NamedTuple):
    """Where the target has `...`, or a value that could not be traced."""

    parent: Node
    position: int  # among the parent's children
    label: NodeLabel


class Example:
    def __init__(
        self,
        source: Source,
        paths: list[str],
        target: Element,
        categorical: Collection[tuple[str, str]],
    ) -> None:
        self.source = source
        self.paths = paths
        self.nodes: list[Node] = []
        self.values: list[TargetText] = []
        self.unlabelled: list[Unknown] = []
        self.root = self._add(target, None, categorical)
        #: The values as the user gave them, before any is split into parts.
        self.given = [value for value in self.values if value.text]

    def _add(
        self, element: Element, parent: Node | None, categorical: Collection[tuple[str, str]]
    ) -> Node:
        attributes = element.attributes.items()
        fixed = tuple([(k, v) for k, v in attributes if (element.tag, k) in categorical or not v])
        node = self._open(_make_label(element.tag, fixed), parent, element)
        for name, value in attributes:
            if (name, value) not in fixed:
                self._add_value(value, self._open(NodeLabel(f"@{name}"), node, element), "")
        gap = ""
        for child in element.children:
            if isinstance(child, Unlabelled):
                self.unlabelled.append(Unknown(node, len(node.children), NodeLabel(child.tag)))
            elif not isinstance(child, str):
                self._add(child, node, categorical)
                node.gaps[-1], gap = gap, ""
            elif child.strip():
                self._add_value(child, node, " " * child[0].isspace())
                gap = " " * child[-1].isspace()
            elif child:
                gap = " "
        if not node.children and parent:
            self._add_value("", node, "")
        return node

    def _open(self, label: NodeLabel, parent: Node | None, element: Element) -> Node:
        self.nodes.append(Node(label, parent, element))
        if parent:
            parent.children.append(self.nodes[-1])
            parent.gaps.append("")
        return self.nodes[-1]

    def _add_value(self, raw: str, parent: Node, gap: str) -> None:
        self.values.append(TargetText(" ".join(raw.split()), raw, parent))
        parent.children.append(self.values[-1])
        parent.gaps.append(gap)

    def renumber(self, leaves: Sequence[int]) -> None:
        """Follow a change to the source. `leaves` has the old number of each leaf."""
        renumbered = {leaf: index for index, leaf in reversed(list(enumerate(leaves)))}
        self.paths = [self.paths[leaf] for leaf in leaves]
        for value in self.values:
            if value.origin:
                value.origin = value.origin._replace(leaf=renumbered[value.origin.leaf])

    def leaves_by_node(self) -> dict[Node, list[int]]:
        """List the leaves that the values within each node are read from."""
        leaves = defaultdict(list)
        for value in self.values:
            if value.origin and not isinstance(value.origin.operation, Constant):
                for node in value.parent.chain[1:]:
                    leaves[node].append(value.origin.leaf)
        return dict(leaves)

    @cached_property
    def repeating(self) -> set[Place]:
        """Where it has two siblings of one label."""
        counts = Counter((node.parent, node.label) for node in self.nodes)
        counts.update((each.parent, each.label) for each in self.unlabelled)
        return {(parent.label, label) for (parent, label), n in counts.items() if parent and n > 1}

    @cached_property
    def explained(self) -> list[tuple[Origin, TargetText]]:
        """The result of `in_source_order`, for use once the alignment is final."""
        return self.in_source_order()

    def in_source_order(self) -> list[tuple[Origin, TargetText]]:
        """List the explained values in the order in which the task will place them."""
        found = [(value.origin, value) for value in self.values if value.origin]
        if all(one.leaf < other.leaf for (one, _), (other, _) in pairwise(found)):
            return found
        first_use: dict[tuple[int, Operation, int], int] = {}
        n_uses: Counter[Origin] = Counter()
        keys = []
        for origin, value in found:
            application = first_use.setdefault((*origin[:2], n_uses[origin]), len(first_use))
            n_uses[origin] += 1
            keys.append((origin.leaf, value.comes_last, application, origin.piece))
        return [found[i] for i in sorted(range(len(found)), key=keys.__getitem__)]


def repeating_places(examples: Sequence[Example]) -> set[Place]:
    """Find where some example has two siblings of one label."""
    return set().union(*(example.repeating for example in examples))


def categorical_attributes(
    sources: Sequence[Source], targets: Sequence[Element], dtd: dict[str, Declaration]
) -> set[tuple[str, str]]:
    """Find the (tag, attribute) pairs whose values are chosen from a few, rather than copied."""
    documents: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    uses: Counter[tuple[tuple[str, str], str]] = Counter()
    n_in_source: Counter[tuple[str, str]] = Counter()
    n_copies: Counter[tuple[str, str]] = Counter()
    for source, target in zip(sources, targets, strict=True):
        texts, found = set(source.texts), Counter(_attributes(target))
        copies = Counter(zip(source.kinds, source.texts, strict=True))
        uses.update(found)
        for (key, value), count in found.items():
            documents[key][value] += 1
            n_in_source[key] += value in texts
            n_copies[key] += copies[f"@{local_name(key[1])}", value] >= count
    categorical = set()
    for key, counts in documents.items():
        n_recurring = sum(
            n for value, n in counts.items() if n >= recurrence(targets) and uses[key, value] > 1
        )
        # A single value may be in the source by chance, but hardly under the same name.
        n_copied, total = (n_in_source if len(counts) > 1 else n_copies)[key], counts.total()
        is_copied = n_copied >= settings.COPIED * total
        is_choice = n_recurring >= settings.RECURRING_CATEGORIES * total
        is_choice &= len(counts) <= settings.MOST_CATEGORIES
        is_declared = key[0] in dtd and local_name(key[1]) in dtd[key[0]].enumerated
        if (is_choice and not is_copied) or is_declared:
            categorical.add(key)
    return categorical


def _attributes(element: Element) -> Iterator[tuple[tuple[str, str], str]]:
    for each in list_elements([element]):
        for name, value in each.attributes.items():
            yield (each.tag, name), value
