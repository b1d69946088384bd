"""The sets of like elements that could be the rows of a list of records."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise
from math import isclose, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import TEXT, Source
from crsklearn._input.ragged import offsets_of

#: Those with the most text are on offer.
_MOST_SETS = 64
_N_SAMPLED = 6
_DIGITS, _WORD = re.compile(r"\d+"), re.compile(r"[^\W\d_]+")

#: For each row its first node, and the first after it.
Bounds = tuple[tuple[int, int], ...]


class RowHints(NamedTuple):
    """What speaks for a set on any site."""

    share_of_text: float  # of the page, without links
    likeness_of_rows: float  # the share of a row's kinds of element that most rows have
    shared_elements: float  # the logarithm of their number
    number_of_rows: float  # likewise
    holds_rows: bool = False  # whether more and smaller rows, as much alike, have the same text


class RowSets(NamedTuple):
    first_rows: NDArray[np.int32]  # by set
    rows: NDArray[np.int32]  # their bounds, and the length of their texts
    hints: NDArray[np.float32]  # by set

    def rows_of(self, number: int) -> NDArray[np.int32]:
        return self.rows[self.first_rows[number] : self.first_rows[number + 1]]


NO_ROW_SETS = RowSets(
    np.zeros(1, np.int32),
    np.zeros((0, 3), np.int32),
    np.zeros((0, len(RowHints._fields)), np.float32),
)


class RowSetFinder:
    """Elements are alike if they share a tag, and a parent, a class or an id but for its digits.

    So are those under the same tags, as on several pages, and nameless ones that start alike.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._ends = source, source.subtree_ends()
        lengths = np.array(list(map(len, source.texts))) * (np.array(source.kinds) == TEXT)
        own = np.bincount(source.nodes, lengths, len(source.tags))
        is_linked = np.zeros(len(own), bool)
        for node, tag in enumerate(source.tags):
            if tag == source.semantics.link:
                is_linked[node : self._ends[node]] = True
        #: By node, the length of the texts before it, and of those that are no links.
        self._before, self._unlinked_before = offsets_of(own), offsets_of(own * ~is_linked)

    def find(self) -> tuple[RowSets, list[list[str]]]:
        """Also give each set's feature values."""
        reasons = defaultdict[Bounds, set[str]](set)
        for (reason, *_), members in self._alike().items():
            for bounds in self._extents(members) if len(members) > 1 else ():
                reasons[bounds].add(reason)
        kept = sorted(reasons, key=lambda bounds: -self._lengths(bounds).sum())[:_MOST_SETS]
        if not kept:
            return NO_ROW_SETS, []
        rows = np.concatenate([np.column_stack([each, self._lengths(each)]) for each in kept])
        firsts, hints = offsets_of(list(map(len, kept))), list(map(self._hints, kept))
        hints = [own._replace(holds_rows=any(_holds(own, each) for each in hints)) for own in hints]
        values = [
            sorted({*self._describe(bounds, own), *reasons[bounds]})
            for bounds, own in zip(kept, hints, strict=True)
        ]
        found = RowSets(firsts.astype(np.int32), rows.astype(np.int32), np.array(hints, np.float32))
        return found, values

    def _alike(self) -> dict[tuple[str, str, Hashable], list[int]]:
        source, found = self._source, defaultdict[tuple[str, str, Hashable], list[int]](list)
        paths, numbers = {-1: -1}, dict[tuple[str, int], int]()
        for node in np.flatnonzero(self._before[self._ends] > self._before[:-1]).tolist():
            tag, parent = source.tags[node], source.parents[node]
            paths[node] = numbers.setdefault((tag, paths[parent]), len(numbers))
            found["one parent", tag, parent].append(node)
            found["one path", tag, paths[parent]].append(node)
            if not self._names(node) and node + 1 < self._ends[node]:
                found["one first child", tag, source.tags[node + 1]].append(node)
            for name, value in self._names(node):
                for word in dict.fromkeys(_DIGITS.sub("0", value).split()):
                    found[f"one {name}", tag, word].append(node)
        return found

    def _extents(self, members: list[int]) -> Iterator[Bounds]:
        """A row ends where the next starts within it. It may take in the siblings up to that."""
        ends, parents = self._ends, self._source.parents
        own = tuple((a, min(ends[a], b)) for a, b in pairwise([*members, len(ends)]))
        yield own
        if len({parents[each] for each in members}) > 1:
            return
        # The last row has as many siblings as the one before.
        node, end = members[-2:]
        while node < members[-1] and end < ends[parents[node]]:
            node, end = ends[node], ends[end]
        wide = tuple(pairwise([*members, end]))
        if self._lengths(wide).sum() > self._lengths(own).sum():
            yield wide

    def _hints(self, bounds: Bounds) -> RowHints:
        sample = bounds[max(len(bounds) - _N_SAMPLED, 0) // 2 :][:_N_SAMPLED]
        kinds = [set(map(self._kind, range(*each))) for each in sample]
        counts = Counter(kind for own in kinds for kind in own)
        n_shared = sum(2 * count > len(kinds) + 1 for count in counts.values())
        share = np.diff(self._unlinked_before[np.array(bounds)]).sum() / max(
            self._unlinked_before[-1], 1
        )
        return RowHints(
            share, n_shared * len(kinds) / counts.total(), log1p(n_shared), log1p(len(bounds))
        )

    def _describe(self, bounds: Bounds, hints: RowHints) -> Iterator[str]:
        source, (first, end), lengths = self._source, bounds[0], self._lengths(bounds)
        n_unlinked = hints.share_of_text * self._unlinked_before[-1]
        yield f"tag {source.tags[first]}"
        yield f"with siblings {end > self._ends[first]}"
        yield from _steps("number", len(bounds), 3)
        yield from _steps("length", np.median(lengths), 10)
        yield from _steps("elements", np.median(np.diff(bounds)), 2)
        yield from _steps("shared elements", np.expm1(hints.shared_elements) + 0.5, 2)
        yield from _shares("text", hints.share_of_text)
        yield from _shares("links", 1 - n_unlinked / max(lengths.sum(), 1))
        yield from _shares("likeness", hints.likeness_of_rows)
        yield from _shares("shortest", lengths.min() / max(np.median(lengths), 1))
        for prefix, node in ("word", first), ("parent's word", source.parents[first]):
            for _, value in self._names(node):
                yield from (f"{prefix} {word}" for word in _WORD.findall(value.lower()))

    def _lengths(self, bounds: Bounds) -> NDArray[np.int64]:
        starts, ends = self._before[np.array(bounds).T]
        return np.asarray(ends - starts)

    def _names(self, node: int) -> list[tuple[str, str]]:
        naming = self._source.semantics.naming_attributes
        return [pair for pair in self._source.attributes[node] if pair[0] in naming]

    def _kind(self, node: int) -> tuple[str, str]:
        first_class = dict(self._source.attributes[node]).get("class", "").partition(" ")[0]
        return self._source.tags[node], _DIGITS.sub("", first_class)


def _holds(outer: RowHints, inner: RowHints) -> bool:
    """Tell a grid's lines from its cards. A record's own fields are not alike."""
    has_same_text = isclose(outer.share_of_text, inner.share_of_text, rel_tol=0.02)
    is_finer = inner.number_of_rows > outer.number_of_rows + 0.3
    return (
        has_same_text and is_finer and inner.likeness_of_rows > 0.9 and inner.shared_elements > 1.3
    )


def _steps(name: str, amount: float, least: int) -> Iterator[str]:
    """Name each doubling from `least` on, so that greater amounts share those."""
    return (f"{name} from {least << n}" for n in range(7) if least << n <= amount)


def _shares(name: str, share: float) -> Iterator[str]:
    return (f"{name} from {n}%" for n in (5, 15, 30, 50, 70, 85) if n <= 100 * share)
