"""Which predicted record of a list stands for which true one."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from crsklearn._documents.targets.element import TargetValue

_POSITION = re.compile(r"(?:^|(?<=/))\d+(?=/|$)")
#: A value that more rows have says next to nothing about which is which.
_MOST_SHARING = 50


def row_of(path: str) -> str:
    """Give the path of the innermost record of a list that a value is in, which may be empty."""
    ends = [each.end() for each in _POSITION.finditer(path) if each.end() < len(path)]
    return path[: max(ends, default=0)]


def match_rows(found: Sequence[TargetValue], wanted: Sequence[TargetValue]) -> dict[str, str]:
    """Pair the rows that share the most values, and then the rest in order.

    Among equals, longer values go first, since short ones agree by chance, and then the nearest.
    """
    own, true = (
        {row: at for at, row in enumerate(dict.fromkeys(row_of(each.path) for each in side))}
        for side in (found, wanted)
    )
    rows_with = defaultdict(set)
    for value in wanted:
        rows_with[value.field, value.text()].add(row_of(value.path))
    shared, lengths = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for value in found:
        if len(rows := rows_with[value.field, value.text()]) <= _MOST_SHARING:
            shared.update(pairs := [(row_of(value.path), row) for row in rows])
            lengths.update(dict.fromkeys(pairs, len(value.text())))

    def rank(pair: tuple[str, str]) -> tuple[int, ...]:
        return -shared[pair], -lengths[pair], abs(own[pair[0]] - true[pair[1]]), true[pair[1]]

    matches, taken = {"": ""}, {""}
    for row, other in sorted(shared, key=rank):
        if row not in matches and other not in taken:
            matches[row] = other
            taken.add(other)
    left = defaultdict[str, list[str]](list)
    for other in reversed(true):
        left[_POSITION.sub("", other)] += [other] * (other not in taken)
    for row in own:
        if row not in matches and (others := left[_POSITION.sub("", row)]):
            matches[row] = others.pop()
    return matches
