"""What `fit` tells the user about the examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from crsklearn._documents.targets.json_writer import ITEM, ROOT
from crsklearn._documents.targets.reading import TargetFormat
from crsklearn._documents.values.dates import Date
from crsklearn._documents.values.operations import Constant
from crsklearn.trees._model import UntracedValue
from crsklearn.trees.build.alignment._example import Example, Node, Origin
from crsklearn.trees.build.alignment._unlabelled import find_short_lists

#: For each field, some documents with something to show.
ByField = dict[str, list[tuple[int, Any]]]
_MOST_FIELDS = 8


class Count(int):
    """How many items a list lacks. A warning shows it without quotes, unlike a value."""

    def __repr__(self) -> str:
        return f"{int(self)} more"


def list_untraced(examples: dict[int, Example], form: TargetFormat) -> Iterator[UntracedValue]:
    for document, example in examples.items():
        if missing := [value for value in example.given if not value.is_traced]:
            found = {(v.element, v.attribute): v for v in form.values(example.root.element)}
            for value in missing:
                label = value.holder.label
                each = found.get(
                    (value.holder.element, label.tag[1:] if label.is_attribute else None)
                )
                path = each.path if each else _name(value.holder)
                yield UntracedValue(
                    document, path, each.value if each and form.is_json else value.text
                )


def warn_of_untraced(untraced: Sequence[UntracedValue], n_values: int) -> Iterator[str]:
    by_field = defaultdict(list)
    for document, path, value in untraced:
        field = re.sub(r"\[\d+\]|(?:^|/)\d+(?=/|$)", "", path).lstrip("/")
        by_field[field or "the list"].append((document, str(value)))
    if untraced:
        yield _listing(
            f"{len(untraced)} of the targets' {n_values} values could not be traced to their "
            "sources, so they are not learned. `untraced_` has them all:",
            by_field,
        )


def list_warnings(examples: dict[int, Example], is_json: bool) -> Iterator[str]:
    undecided, short = defaultdict(list), defaultdict(list)
    for document, example in examples.items():
        for value in example.given:
            if (origin := value.origin) and _leaves_order_open(example, origin):
                undecided[_name(value.holder)].append((document, example.source.texts[origin.leaf]))
        for item, n_more in find_short_lists(example) if is_json else ():
            short[_name(item)].append((document, Count(n_more)))
    yield from warn_of_examples(undecided, short)
    if reordered := _reordered_lists(examples) if is_json else {}:
        yield _listing(
            "Some lists are in another order than their sources, but a predicted list keeps the "
            "source's. If the places in a list stand for fields, make it a dict:",
            reordered,
        )


def warn_of_examples(undecided: ByField, short: ByField) -> Iterator[str]:
    """Take the dates whose order is open, and the lists that their sources continue."""
    if undecided:
        yield _listing(
            "The examples do not show whether the day or the month comes first, so dates where "
            "that matters will be left out. Add an example whose day is not its month:",
            undecided,
        )
    if short:
        yield _listing(
            "Some lists look cut short: their sources go on alike, and the model learns to skip "
            "that. If those items are only not labelled, end the list with `...`:",
            short,
        )


def _reordered_lists(examples: dict[int, Example]) -> ByField:
    """Find the fields most of whose lists of plain values run against their source."""
    reordered, n_lists = defaultdict(list), Counter[str]()
    for document, example in examples.items():
        lists = defaultdict(list)
        for value in example.given:
            if value.origin and not isinstance(value.origin.operation, Constant):
                lists[value.holder.parent, value.holder.label].append((value.origin.leaf, value))
        for items in (items for items in lists.values() if len(items) > 1):
            leaves, values = zip(*items, strict=True)
            n_lists[name := _name(values[0].holder)] += 1
            if list(leaves) != sorted(leaves):
                reordered[name].append((document, [value.text for value in values]))
    return {name: found for name, found in reordered.items() if 2 * len(found) > n_lists[name]}


def _leaves_order_open(example: Example, origin: Origin) -> bool:
    leaf, operation, _ = origin
    return isinstance(operation, Date) and operation.leaves_order_open(example.source, leaf)


def _listing(title: str, by_field: ByField) -> str:
    lines = [title]
    for field, found in sorted(by_field.items(), key=lambda item: -len(item[1]))[:_MOST_FIELDS]:
        documents = list(dict.fromkeys(str(document) for document, _ in found))
        listed = ", ".join(documents[:5]) + (", ..." if len(documents) > 5 else "")
        lines.append(f"  {field} in document {listed}: {found[0][1]!r:.60}")
    if len(by_field) > _MOST_FIELDS:
        lines.append(f"  and {len(by_field) - _MOST_FIELDS} more fields")
    return "\n".join(lines)


def _name(node: Node) -> str:
    tags = [each.label.tag for each in node.chain if each.label.tag not in (ROOT, ITEM)]
    return "/".join(re.sub(r"^\$|\{.*\}", "", tag) for tag in tags) or "the list"
