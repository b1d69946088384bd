"""Saying in XPath where some leaves of a source stand."""

from collections import Counter
from collections.abc import Iterable

from crsklearn._documents.source import Source


class XPaths:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._names = source.tags
        if source.has_namespaces:
            self._names = [tag.rpartition(":")[2] for tag in source.tags]
        self._counts: Counter[tuple[int, str]] = Counter()
        self._positions = []
        for key in zip(source.parents, self._names, strict=True):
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
        while node >= 0:
            name, parent = self._names[node], source.parents[node]
            if name == source.semantics.script:  # XPath does not reach into its data
                steps.clear()
            position = f"[{self._positions[node]}]" if self._counts[parent, name] > 1 else ""
            steps.append(self._test(name) + position)
            node = parent
        return "/" + "/".join(reversed(steps))

    def _test(self, name: str) -> str:
        """Match a name without declared prefixes, which the user would have to pass along."""
        if self._source.has_namespaces:
            return f"*[local-name()='{name.rpartition(':')[2]}']"
        return f"*[name()='{name}']" if ":" in name else name
