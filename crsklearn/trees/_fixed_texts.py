"""The cues for a value that all examples share, and that no page spells out.

If all examples are in stock, nothing tells which of their texts says so. Any text may do that which
they all have near their other values, so a page needs all of those.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

from crsklearn._documents.source import TEXT, Source

_REACH, _LONGEST = 5, 40


def find_fixed_texts(sources: Sequence[Source], read: Iterable[Iterable[int]]) -> list[str]:
    """`read` has, for each source, the leaves that its values were read from."""
    near = []
    for source, own in zip(sources, read, strict=True):
        leaves = [leaf for leaf, kind in enumerate(source.kinds) if kind == TEXT]
        places = (bisect_left(leaves, leaf) for leaf in own if source.kinds[leaf] == TEXT)
        around = (leaf for at in places for leaf in leaves[max(at - _REACH, 0) : at + _REACH + 1])
        near.append({source.texts[leaf] for leaf in around})
    fixed = set.intersection(*near) if len(near) > 1 else ()
    return sorted(text for text in fixed if len(text) <= _LONGEST)
