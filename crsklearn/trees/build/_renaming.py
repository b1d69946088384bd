"""Giving a page its old classes and ids back, after its site has renamed them.

Build tools do that at each release. The elements stay where they were, so a new name stands for the
old one that the examples have in the same places.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn.trees.build import _settings as settings

_NAMING = ("class", "id")
_MOST_EXAMPLES, _MOST_PLACES, _N_SAMPLED = 10, 20_000, 100


@dataclass(frozen=True)
class Renaming:
    names: list[str]  # as in "class=price"
    places: NDArray[np.uint32]  # sorted hashes, of the places that always have one name
    name_at: NDArray[np.int32]

    @classmethod
    def induce(cls, sources: Sequence[Source], tokens: frozenset[str]) -> Self:
        """`tokens` has the names that are part of the layout."""
        found = defaultdict[int, set[str]](set)
        for source in sources[:: len(sources) // _MOST_EXAMPLES + 1]:
            for name, places in _placed_names(source):
                for place in places:
                    found[place].add(name)
        clear = [
            (place, min(own)) for place, own in found.items() if len(own) == 1 and own <= tokens
        ]
        clear = sorted(clear[:_MOST_PLACES])
        names = {name: at for at, name in enumerate(sorted({name for _, name in clear}))}
        places, name_at = [place for place, _ in clear], [names[name] for _, name in clear]
        return cls(list(names), np.array(places, np.uint32), np.array(name_at, np.int32))

    def undo(self, source: Source, tokens: frozenset[str]) -> None:
        """Rename only where most names are new, and most of those have an old one."""
        sample = [name for _, _, name in islice(_names(source), _N_SAMPLED)] if self.names else []
        if 2 * sum(name in tokens for name in sample) >= len(sample):
            return
        old = self._old_names(source)
        if len(set(old.values())) < settings.RESTORED * len(self.names):
            return
        source.memo["renamed"] = set(old)
        rename(source, lambda key, word: old.get(f"{key}={word}", word))

    def check_stored(self) -> None:
        if (
            self.places.shape != self.name_at.shape
            or not np.isin(self.name_at, range(len(self.names))).all()
        ):
            raise ValueError("the places do not match their names")

    def _old_names(self, source: Source) -> dict[str, str]:
        """Pair new names with old ones by their votes, the best supported first."""
        known = dict(zip(self.places.tolist(), self.name_at.tolist(), strict=True))
        votes = Counter(
            (name, known[place])
            for name, places in _placed_names(source)
            for place in places
            if place in known
        )
        old, taken = dict[str, str](), set()
        for (name, index), _ in votes.most_common():
            if name not in old and index not in taken:
                old[name] = self.names[index].partition("=")[2]
                taken.add(index)
        return old


def rename(source: Source, new_name: Callable[[str, str], str]) -> None:
    """Change each class and id. `new_name` gets the attribute's name and one word of its value."""

    def changed(key: str, value: str) -> str:
        return " ".join(new_name(key, word) for word in value.split()) if key in _NAMING else value

    source.attributes[:] = [
        tuple((key, changed(key, value)) for key, value in pairs) for pairs in source.attributes
    ]


def _names(source: Source) -> Iterator[tuple[int, str, str]]:
    """Give each name with its node, and its rank among the names of that."""
    for node, attributes in enumerate(source.attributes):
        for key, value in attributes:
            for rank, word in enumerate(words := value.split() if key in _NAMING else ()):
                yield node, f"{key} {rank} {len(words)}", f"{key}={word}"


def _placed_names(source: Source) -> Iterator[tuple[str, list[int]]]:
    """A place is the tags down to an element, with the positions of its last few or of all."""
    n_siblings = Counter[tuple[int, str]]()
    chains = {-1: [0, 0, 0, 0, 0]}
    for node, (tag, parent) in enumerate(zip(source.tags, source.parents, strict=True)):
        n_siblings[parent, tag] += 1
        plain = tag.encode(errors="replace")
        placed, (bare, *lasts, _, whole) = (
            b"%b%d" % (plain, n_siblings[parent, tag]),
            chains[parent],
        )
        chains[node] = [
            crc32(plain, bare),
            *(crc32(placed, each) for each in (bare, *lasts, whole)),
        ]
    for node, rank, name in _names(source):
        yield name, [crc32(f"{rank} {at}".encode(), each) for at, each in enumerate(chains[node])]
