"""How much a document's markup is like that of the examples."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source

_N_BITS = 16384
_MOST_EXAMPLES = 500
#: Pages of one site are at least about this alike, so no more is expected of any.
_ALIKE = 0.6
#: Without their classes, even pages of different sites are much alike.
_ALIKE_WHEN_BARE = 0.9
_NUMBER, _WORD = re.compile(r"\d+"), re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True)
class Layouts:
    #: For each example, the hashes of its kinds of element, as a set of bits.
    sketches: NDArray[np.uint8]
    #: How alike an example usually is to the nearest other one.
    usual: float
    #: Whether it goes by tags alone, which stay when a site renames its classes.
    is_bare: bool

    @classmethod
    def induce(cls, sources: Sequence[Source], *, is_bare: bool = False) -> Self:
        sample = sources[:: len(sources) // _MOST_EXAMPLES + 1]
        sketches = np.array([_sketch(each, is_bare) for each in sample])
        alike = _ALIKE_WHEN_BARE if is_bare else _ALIKE
        # With few examples, a low likeness may only mean that each shows another layout.
        if len(sketches) < 10:
            return cls(sketches, alike, is_bare)
        nearest = [np.sort(_likeness(each, sketches))[-2] for each in sketches]
        return cls(sketches, min(float(np.quantile(nearest, 0.1)), alike), is_bare)

    def similarity(self, source: Source) -> float:
        """Give 1 if it is as like the examples as is usual, and about 0.2 if half as like."""
        likeness = float(_likeness(_sketch(source, self.is_bare), self.sketches).max())
        return min(likeness / self.usual, 1.0) ** 2.5 if self.usual else 1.0

    def count(self, source: Source) -> int:
        """Count the examples that have its layout."""
        return int((_likeness(_sketch(source), self.sketches) >= _ALIKE).sum())


def group_by_layout(sources: Sequence[Source]) -> list[int]:
    """Number the layouts. A page has that of the first page which it is much like."""
    firsts = np.empty((min(len(sources), _MOST_EXAMPLES), _N_BITS // 8), np.uint8)
    numbers: list[int] = []
    n_layouts = 0
    for sketch in map(_sketch, sources):
        is_alike = _likeness(sketch, firsts[:n_layouts]) >= _ALIKE
        numbers.append(int(is_alike.argmax()) if is_alike.any() else n_layouts)
        if numbers[-1] == n_layouts:
            firsts[n_layouts : n_layouts + 1] = sketch
            n_layouts += 1
    return numbers


def _sketch(source: Source, is_bare: bool = False) -> NDArray[np.uint8]:
    """A typeset page has its words in place of kinds of element."""
    if source.semantics.is_typeset and not is_bare:
        return _as_bits({("", " ".join(_WORD.findall(" ".join(source.texts).lower())))})
    return _as_bits(source.kinds_of_element(is_bare))


def _as_bits(kinds: set[tuple[str, str]]) -> NDArray[np.uint8]:
    """Hash each tag with each of its names, in which all numbers are the same."""
    tags, names = zip(*kinds or [("", "")], strict=True)
    lines = _NUMBER.sub("0", "\n".join(each.replace("\n", " ") for each in names)).split("\n")
    pairs = {f"{tag} {name}" for tag, own in zip(tags, lines, strict=True) for name in own.split()}
    bits = np.zeros(_N_BITS, bool)
    bits[[crc32(each.encode(errors="replace")) % _N_BITS for each in pairs] or [0]] = True
    return np.packbits(bits)


def _likeness(sketch: NDArray[np.uint8], others: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Return the cosine with each of the others."""
    shared, sizes = (np.bitwise_count(bits).sum(axis=1) for bits in (others & sketch, others))
    cosines: NDArray[np.float64] = shared / np.sqrt(sizes * np.bitwise_count(sketch).sum())
    return cosines
