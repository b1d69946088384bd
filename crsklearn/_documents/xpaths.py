"""Saying in XPath where some leaves of a source stand."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from crsklearn._documents.source import Source

_PLAIN_NAME = re.compile(r"[^\W\d][\w.-]*")


class XPaths:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._names = source.tags
        if source.has_namespaces:
            self._names = [tag.rpartition(":")[2] for tag in source.tags]
        self._counts: Counter[tuple[int, str]] = Counter()
        self._positions = []
        self._nodes = defaultdict(list)
        for node, key in enumerate(zip(source.parents, self._names, strict=True)):
            self._nodes[key[1]].append(node)
            self._counts[key] += 1
            self._positions.append(self._counts[key])

    def of(self, leaves: Iterable[int]) -> str | None:
        """Select the one attribute, or else the smallest element that holds all the leaves."""
        source = self._source
        homes = [source.home(leaf) for leaf in leaves]
        if not homes or source.tags == [""]:  # segments have no markup
            return None
        node, kind = homes[0]
        for other, _ in homes:
            node = source.common_ancestor(node, other)
        steps = [f"@{self._test(kind[1:])}"] if len(homes) == 1 and kind.startswith("@") else []
        while node > 0 or (node == 0 and self._names[0]):  # a root may have no name
            name, parent = self._names[node], source.parents[node]
            if name == source.semantics.script:  # XPath does not reach into its data
                steps.clear()
            if parent >= 0 and self._names[parent] == source.semantics.row_group:
                steps.append(f"descendant::{name}[{self._place_in_table(node)}]")
            elif name != source.semantics.row_group:
                position = f"[{self._positions[node]}]" if self._counts[parent, name] > 1 else ""
                steps.append(self._test(name) + position)
            node = parent
        return "/" + "/".join(reversed(steps))

    def key_of(self, leaves: Sequence[int]) -> str:
        """Give the keys that lead to the first leaf within a script's JSON, if it is in one."""
        source, keys = self._source, list[str]()
        node = source.home(leaves[0])[0] if leaves else -1
        while node >= 0 and source.tags[node] != source.semantics.script:
            name, parent = self._names[node], source.parents[node]
            is_item = self._counts[parent, name] > 1
            keys.append(f"{name}[{self._positions[node] - 1}]" if is_item else name)
            node = parent
        return ".".join(reversed(keys)).removeprefix("json").lstrip(".") if node >= 0 else ""

    def _place_in_table(self, row: int) -> int:
        """Count the rows from the table's start, which needs no step through their group."""
        alike, table = (
            self._nodes[self._names[row]],
            self._source.parents[self._source.parents[row]],
        )
        return bisect_right(alike, row) - bisect_right(alike, table)

    def _test(self, name: str) -> str:
        """Match a name without declared prefixes, which the user would have to pass along."""
        if self._source.has_namespaces:
            return f"*[local-name()='{name.rpartition(':')[2]}']"
        return name if _PLAIN_NAME.fullmatch(name) else f"*[name()={name!r}]"
