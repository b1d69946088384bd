"""Values that stand once above several records, such as the date of a day's entries.

The task reads each leaf once. So such a leaf is repeated in every record under it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from crsklearn._documents.source import Source
from crsklearn._documents.values.operations import Constant
from crsklearn.trees.build.alignment._example import Example, Place, TargetText, repeating_places

#: The path of a heading, and that of a leaf which begins a record.
Heading = tuple[str, str]


class _Use(NamedTuple):
    """A field of one record."""

    example: Example
    value: TargetText
    leaf: int
    others: list[int]  # the leaves of the record's other fields


def induce_headings(examples: Sequence[Example]) -> list[Heading]:
    """Find the headings, repeat them in the sources, and trace their values to the repeats."""
    uses, repeating = defaultdict(list), repeating_places(examples)
    for example in examples:
        for place, use in _uses(example, repeating):
            uses[place].append(use)
    moved = [use for found in uses.values() if _is_heading(found) for use in found]
    headings = sorted({(e.paths[leaf], e.paths[min(others)]) for e, _, leaf, others in moved})
    for example in examples if headings else ():
        leaves = carry_headings(example.source, example.paths, headings)
        example.renumber(leaves)
        repeats, anchor = {}, 0
        for index, leaf in enumerate(leaves):
            anchor = max(anchor, leaf)
            repeats[anchor, leaf] = index
        for use in moved:
            if use.example is example and use.value.origin:
                leaf = repeats[min(use.others), use.leaf]
                use.value.origin = use.value.origin._replace(leaf=leaf)
    return headings


def carry_headings(source: Source, paths: list[str], headings: Collection[Heading]) -> list[int]:
    """Repeat the latest heading after each leaf that begins a record. See `Source.carry`."""
    wanted = defaultdict(list)
    for heading, anchor in headings:
        wanted[anchor].append(heading)
    latest: dict[str, int] = {}
    repeats = {}
    for leaf, path in enumerate(paths):
        if path in wanted:
            repeats[leaf] = [latest[heading] for heading in wanted[path] if heading in latest]
        latest[path] = leaf
    return source.carry(repeats)


def _uses(example: Example, repeating: set[Place]) -> Iterator[tuple[Place, _Use]]:
    fields = defaultdict(list)
    for value in example.values:
        chain = value.parent.chain
        is_field = len(chain) > 2 and chain[-2].place in repeating
        if is_field and value.origin and not isinstance(value.origin.operation, Constant):
            fields[chain[-2]].append((value, value.origin.leaf))
    for found in fields.values():
        leaves = sorted(leaf for _, leaf in found)
        for value, leaf in found:
            # Only the first few can be headings, which keeps this linear.
            others = [other for other in leaves[:8] if other > leaf]
            yield value.parent.place, _Use(example, value, leaf, others)


def _is_heading(uses: list[_Use]) -> bool:
    paths = {use.example.paths[use.leaf] for use in uses}
    if len(paths) > 1 or not all(use.others for use in uses):
        return False
    is_shared = len({(use.example, use.leaf) for use in uses}) < len(
        {u.value.parent.parent for u in uses}
    )
    return (is_shared or _heads_unlabelled_records(uses)) and _is_latest(uses)


def _heads_unlabelled_records(uses: list[_Use]) -> bool:
    """Tell whether it stands outside its records, of which the page has more than of it."""
    for example, _, leaf, others in uses:
        source = example.source
        nodes = {source.nodes[other] for other in others}
        record = reduce(source.common_ancestor, nodes)
        if not example.unlabelled or source.common_ancestor(record, source.nodes[leaf]) == record:
            return False
    example, _, leaf, others = uses[0]
    paths = example.paths
    return len(nodes) > 1 and paths.count(paths[others[0]]) > paths.count(paths[leaf])


def _is_latest(uses: list[_Use]) -> bool:
    """Tell whether each record takes the last leaf with that path before it."""
    checked: dict[tuple[Example, int], int] = {}
    for example, _, leaf, others in uses:
        start = checked.get((example, leaf), leaf + 1)
        if example.paths[leaf] in example.paths[start : others[0]]:
            return False
        checked[example, leaf] = max(start, others[0])
    return True
