"""Finding the leaves of a source that a value could come from, and how it could."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, islice, product
from typing import Generic, NamedTuple, TypeVar

from crsklearn._documents.source import Source
from crsklearn._documents.values.catalogue import CONVERSIONS
from crsklearn._documents.values.conversion import Conversion, Stage
from crsklearn._documents.values.digits import significant_digits
from crsklearn._documents.values.operations import Operation, has_numeral
from crsklearn._documents.values.proposals import is_boundary, propose

#: A search looks this far on each side at least, and further in a document with few values, so
#: that the time stays linear.
_REACH, _REACH_BUDGET = 10_000, 20_000_000
FEWEST_HITS, _HITS_BUDGET = 6, 300
#: For more values, it is faster to index all texts than to look for each value's clue in them.
_MOST_WITH_CLUES = 100


F = TypeVar("F")
L = TypeVar("L")


class Rule(NamedTuple, Generic[F, L]):
    """An operation gives a field its values from some leaves. Each method names both in its way."""

    field: F
    operation: Operation
    leaves: L


class LeafSearch:
    """Looks around some `centres`, which are leaves. `is_fixed` tells those of a fixed width."""

    def __init__(
        self, source: Source, n_values: int, is_fixed: Callable[[int], bool] = lambda leaf: False
    ) -> None:
        self.source, self.is_fixed = source, is_fixed
        self.equal: defaultdict[str, list[int]] = defaultdict(list)
        for leaf, text in enumerate(source.texts):
            self.equal[text].append(leaf)
        self.n_hits = max(FEWEST_HITS, _HITS_BUDGET // max(n_values, 1))
        self._reach = max(_REACH, _REACH_BUDGET // max(n_values, 1))
        self._takes_clues = n_values <= _MOST_WITH_CLUES
        self._by_key: dict[type[Conversion], defaultdict[Hashable, list[int]]] = {}
        self._unindexed: dict[type[Conversion], list[str]] = {}

    def leaves_for(self, text: str, typed: str, centres: Sequence[int]) -> set[int]:
        """Find the leaves that have a value's text, or that an early conversion takes to it."""
        found = self.containing(text, centres) | self.convertible(typed, centres, Stage.ALWAYS)
        return found or self.convertible(typed, centres, Stage.IF_MISSING)

    def convertible(self, typed: str, centres: Sequence[int], stage: Stage) -> set[int]:
        """Find the leaves that a conversion of this stage takes to a value."""
        found = set()
        for kind in (kind for kind in CONVERSIONS if kind.stage == stage):
            hits = {
                leaf
                for key, centre in product(kind.value_keys(typed), centres)
                for leaf in nearest(self._index(kind, typed).get(key, []), centre, self.n_hits)
            }
            found |= {leaf for leaf in hits if any(kind.propose(typed, self.source, leaf))}
        return found

    def propose(self, text: str, typed: str, leaves: Sequence[int]) -> Iterator[Operation]:
        """Yield operations other than a copy that take one of the leaves to a value."""
        source = self.source
        kinds = [kind for kind in CONVERSIONS if leaves and any(kind.value_keys(typed))]
        for leaf in leaves:
            whole, cuts = source.texts[leaf], []
            if text != whole:
                cuts = list(propose(text, whole, source.raws[leaf], self.is_fixed(leaf)))
            yield from cuts
            for kind in kinds:
                if kind.stage == Stage.ALWAYS or not (cuts or text == whole):
                    yield from kind.propose(typed, source, leaf)

    def containing(self, text: str, centres: Sequence[int]) -> set[int]:
        found = set()
        for centre in centres:
            found.update(nearest(self.equal.get(text, []), centre, self.n_hits))
            for backwards in (False, True):
                found.update(islice(self._search(text, centre, backwards), self.n_hits))
        return found

    def _index(self, kind: type[Conversion], value: str) -> dict[Hashable, list[int]]:
        """List the leaves by a conversion's keys, once a value calls for them."""
        if kind not in self._by_key:
            self._by_key[kind] = defaultdict(list)
            self._unindexed[kind] = list(self._digits if kind.needs_numeral else self.equal)
        due, index = self._unindexed[kind], self._by_key[kind]
        self._unindexed[kind] = []
        if self._takes_clues and (clue := kind.clue(value)):
            self._unindexed[kind] = [text for text in due if clue not in self._digits[text]]
            due = [text for text in due if clue in self._digits[text]]
        for text in due:
            for key in set(kind.text_keys(text, self.source)):
                index[key] += self.equal[text]
        for leaves in index.values() if due else ():
            leaves.sort()
        return index

    @cached_property
    def _digits(self) -> dict[str, str]:
        return {text: significant_digits(text) for text in self.equal if has_numeral(text)}

    def _search(self, text: str, centre: int, backwards: bool) -> Iterator[int]:
        """Yield the leaves that have `text` as whole words, or anywhere if of a fixed width."""
        joined, offsets = self._joined
        low = high = offsets[centre]
        low, high = (max(low - self._reach, 0), high) if backwards else (low, high + self._reach)
        for _ in range(8 * self.n_hits):
            at = (
                joined.rfind(text, low, high)
                if backwards
                else joined.find(text, low, high + len(text))
            )
            if at < 0:
                return
            leaf = bisect_left(offsets, at + 1) - 1
            if self.is_fixed(leaf) or (
                is_boundary(joined, at) and is_boundary(joined, at + len(text))
            ):
                yield leaf
            low, high = (low, at) if backwards else (at + 1, high)

    @cached_property
    def _joined(self) -> tuple[str, list[int]]:
        lengths = (len(text) + 1 for text in self.source.texts)
        return "\n".join(self.source.texts) + "\n", list(accumulate(lengths, initial=0))


def nearest(positions: list[int], centre: int, size: int) -> list[int]:
    """Take up to `size` of the sorted `positions` from each side of `centre`."""
    at = bisect_left(positions, centre)
    return positions[max(at - size, 0) : at + size]
