"""Finding what is wrong with aligned examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce

from crsklearn._documents.targets.json_writer import ITEM, ROOT
from crsklearn._documents.values.dates import Date
from crsklearn._documents.values.operations import Constant
from crsklearn.trees._audit import REORDERED, Audit
from crsklearn.trees._pairs import Pairs
from crsklearn.trees.build.alignment._example import Example, Node
from crsklearn.trees.build.alignment._unlabelled import list_untraced


def audit_examples(pairs: Pairs, examples: Sequence[Example]) -> Audit:
    audit = Audit(pairs)
    for index, example in enumerate(examples):
        audit.n_values += len(example.given)
        if missing := [
            (value.parent, value.raw.strip()) for value in example.given if not value.is_traced
        ]:
            audit.note_untraced(
                index,
                [(_name(node), node.element, node.label.attribute, text) for node, text in missing],
            )
        for value in example.given:
            if value.origin and isinstance(value.origin.operation, Date):
                audit.check_date(index, _name(value.parent), example.source, *value.origin[:2])
    if pairs.target_format.is_record:
        for index, example in enumerate(examples):
            for items, n_more in _continued_lists(example):
                audit.check_list(index, _name(items[-1]), len(items), n_more)
        _check_order(examples, audit)
    return audit


def _continued_lists(example: Example) -> Iterator[tuple[list[Node], int]]:
    """Yield the items of each list, and how many more the source seems to have after them."""
    source, paths, leaves = example.source, example.paths, example.leaves_by_node()
    used = {value.origin.leaf for value in example.values if value.origin}
    open_lists = {
        (each.parent, each.label) for each in [*example.unlabelled, *list_untraced(example)]
    }
    lists = defaultdict(list)
    for node in leaves:
        if len(node.chain) <= 3 and (node.parent, node.label) not in open_lists:
            lists[node.parent, node.label].append(node)
    ends = source.subtree_ends()
    for items in (items for items in lists.values() if len(items) > 1):
        own = [leaf for item in items for leaf in leaves[item]]
        container = reduce(source.common_ancestor, {source.nodes[leaf] for leaf in own})
        fields = set.intersection(*({paths[leaf] for leaf in leaves[item]} for item in items))
        skipped: Counter[tuple[str, bool]] = Counter()
        first, last = min(own), max(own)
        for leaf in range(first, len(paths)):
            if not container <= source.nodes[leaf] < ends[container]:
                break
            if leaf not in used:
                skipped[paths[leaf], leaf > last] += 1
        # Where leaves of that path are skipped between the items too, those after prove nothing.
        counts = [skipped[path, True] for path in fields if not skipped[path, False]]
        yield items, min(counts, default=0)


def _check_order(examples: Sequence[Example], audit: Audit) -> None:
    """Note the fields most of whose lists of plain values run against their source."""
    reordered, n_lists = list[tuple[int, str, str]](), Counter[str]()
    for index, example in enumerate(examples):
        lists = defaultdict(list)
        for value in example.given:
            if value.origin and not isinstance(value.origin.operation, Constant):
                lists[value.parent.parent, value.parent.label].append((value.origin.leaf, value))
        for items in (items for items in lists.values() if len(items) > 1):
            leaves, values = zip(*items, strict=True)
            n_lists[name := _name(values[0].parent)] += 1
            if list(leaves) != sorted(leaves):
                reordered.append((index, name, repr([value.text for value in values])))
    n_reordered = Counter(name for _, name, _ in reordered)
    for index, name, shown in reordered:
        if 2 * n_reordered[name] > n_lists[name]:
            audit.note(REORDERED, index, name, shown)


def _name(node: Node) -> str:
    tags = [each.label.tag for each in node.chain if each.label.tag not in (ROOT, ITEM)]
    return "/".join(re.sub(r"^\$|\{.*\}", "", tag) for tag in tags)
