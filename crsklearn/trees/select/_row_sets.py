"""The sets of like elements that could be the rows of a list of records."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import TEXT, Source
from crsklearn._input.ragged import offsets_of

#: Those with the most text are on offer.
_MOST_SETS = 64
_DIGITS, _WORD = re.compile(r"\d+"), re.compile(r"[^\W\d_]+")
_N_SAMPLED = 5


class RowSets(NamedTuple):
    first_rows: NDArray[np.int32]  # by set
    #: For each row its first node, the first after it, and the length of its texts.
    rows: NDArray[np.int32]

    def rows_of(self, number: int) -> NDArray[np.int32]:
        return self.rows[self.first_rows[number] : self.first_rows[number + 1]]


NO_ROW_SETS = RowSets(np.zeros(1, np.int32), np.zeros((0, 3), np.int32))


class RowSetFinder:
    """Elements are alike if they share a tag, and a parent, a class or an id but for its digits."""

    def __init__(self, source: Source) -> None:
        self._source, self._ends = source, source.subtree_ends()
        lengths = [
            len(text) * (kind == TEXT)
            for text, kind in zip(source.texts, source.kinds, strict=True)
        ]
        own = np.bincount(source.nodes, lengths, len(source.tags))
        is_linked = np.zeros(len(own), bool)
        for node, tag in enumerate(source.tags):
            if tag == source.semantics.link:
                is_linked[node : self._ends[node]] = True
        #: By node, the length of the texts before it, and of those in links.
        self._before, self._linked_before = (offsets_of(each) for each in (own, own * is_linked))
        self._sets: dict[tuple[tuple[int, int], ...], list[str]] = defaultdict(list)
        for (reason, *_), members in self._alike().items():
            for rows in self._extents(members) if len(members) > 1 else ():
                self._sets[rows].append(reason)

    def find(self) -> tuple[RowSets, list[list[str]]]:
        """Also give each set's feature values."""
        tables = {rows: self._table(rows) for rows in self._sets}
        kept = sorted(tables, key=lambda rows: -tables[rows][:, 2].sum())[:_MOST_SETS]
        firsts = offsets_of(list(map(len, kept))).astype(np.int32)
        found = RowSets(firsts, np.concatenate([NO_ROW_SETS.rows, *map(tables.get, kept)]))
        return found, [sorted({*self._describe(tables[rows]), *self._sets[rows]}) for rows in kept]

    def _alike(self) -> dict[tuple[str, str, Hashable], list[int]]:
        source, found = self._source, defaultdict[tuple[str, str, Hashable], list[int]](list)
        for node in np.flatnonzero(self._before[self._ends] > self._before[:-1]).tolist():
            tag = source.tags[node]
            found["one parent", tag, source.parents[node]].append(node)
            for name, value in source.attributes[node]:
                if name in source.semantics.naming_attributes:
                    for word in dict.fromkeys(_DIGITS.sub("0", value).split()):
                        found[f"one {name}", tag, word].append(node)
        return found

    def _extents(self, members: list[int]) -> Iterator[tuple[tuple[int, int], ...]]:
        """A row ends where the next starts within it. It may take in the siblings up to that."""
        ends, parents = self._ends, self._source.parents
        following = [*members[1:], len(ends)]
        yield (own := tuple((a, min(ends[a], b)) for a, b in zip(members, following, strict=True)))
        if len({parents[each] for each in members}) > 1:
            return
        n_siblings, node = 0, members[-2]
        while node < members[-1]:
            n_siblings, node = n_siblings + 1, ends[node]
        for _ in range(n_siblings):
            node = ends[node] if node < ends[parents[members[0]]] else node
        if (
            self._table(wide := tuple(pairwise([*members, node])))[:, 2].sum()
            > self._table(own)[:, 2].sum()
        ):
            yield wide

    def _table(self, rows: tuple[tuple[int, int], ...]) -> NDArray[np.int32]:
        bounds = np.array(rows)
        return np.column_stack([bounds, np.diff(self._before[bounds])]).astype(np.int32)

    def _describe(self, rows: NDArray[np.int32]) -> Iterator[str]:
        source, (first, end, _), lengths = self._source, rows[0].tolist(), rows[:, 2]
        n_linked = np.diff(self._linked_before[rows[:, :2]]).sum()
        n_unlinked = max(self._before[-1] - self._linked_before[-1], 1)
        sample = rows[:: len(rows) // _N_SAMPLED + 1, :2].tolist()
        shapes = [
            set(zip(source.tags[a:b], map(_first_class, source.attributes[a:b]), strict=True))
            for a, b in sample
        ]
        n_shared = sum(
            2 * n > len(shapes) + 1 for n in Counter(x for each in shapes for x in each).values()
        )
        yield f"tag {source.tags[first]}"
        yield f"with siblings {end > self._ends[first]}"
        yield from _steps("number", len(rows), 3)
        yield from _steps("length", np.median(lengths), 10)
        yield from _steps("elements", np.median(rows[:, 1] - rows[:, 0]), 2)
        yield from _steps("shared elements", n_shared, 2)
        yield from _shares("text", (lengths.sum() - n_linked) / n_unlinked)
        yield from _shares("links", n_linked / lengths.sum())
        yield from _shares("likeness", n_shared / np.mean(list(map(len, shapes))))
        yield from _shares("shortest", lengths.min() / np.median(lengths))
        for prefix, node in ("word", first), ("parent's word", source.parents[first]):
            for name, value in source.attributes[node]:
                if name in source.semantics.naming_attributes:
                    yield from (f"{prefix} {word}" for word in _WORD.findall(value.lower()))


def _first_class(attributes: tuple[tuple[str, str], ...]) -> str:
    return _DIGITS.sub("", dict(attributes).get("class", "").partition(" ")[0])


def _steps(name: str, amount: float, least: int) -> Iterator[str]:
    """Name each doubling from `least` on, so that greater amounts share those."""
    return (f"{name} from {least << n}" for n in range(7) if least << n <= amount)


def _shares(name: str, share: float) -> Iterator[str]:
    return (f"{name} from {n}%" for n in (5, 15, 30, 50, 70, 85) if n <= 100 * share)
