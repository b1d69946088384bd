"""Guessing the operations that could have taken a value out of a leaf."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from crsklearn._documents.values.operations import (
    Cut,
    EveryPart,
    Operation,
    Part,
    Slice,
    Trim,
    Words,
)

_LONGEST_LITERAL = 60
_MOST_PARTS = 8
# The literals that can end a value: the punctuation after it, and that with the next word.
_PUNCTUATION = re.compile(r"\W*")
_NEXT_WORD = re.compile(r"\W*\w+")


def propose(value: str, text: str, raw: str, is_fixed: bool) -> Iterator[Operation]:
    """Yield operations that take a leaf to `value`, which is only a part of its text."""
    if is_fixed:
        for start in _occurrences(value, raw):
            yield Slice(len(raw), start, start + len(value))
    for start in _occurrences(value, text):
        end = start + len(value)
        if is_boundary(text, start) and is_boundary(text, end):
            yield from cuts(text, start, end)
            yield from _parts(text, start, end)
            yield from _words(text, start, end)
            break


def propose_list(values: Sequence[str], text: str) -> Iterator[Operation]:
    """Yield operations that find several like values in a leaf that also has a caption or so."""
    if len(values) < 2:
        return
    end = text.find(values[0]) + len(values[0])
    separator = text[end : max(text.find(values[1], end + 1), end)]
    listed = separator.join(values)
    if 0 < len(separator) <= _LONGEST_LITERAL and listed in text and listed != text:
        start = text.find(listed)
        for cut in cuts(text, start, start + len(listed)):
            yield EveryPart(separator, *cut.arguments)


def propose_trim(pairs: Iterable[tuple[str, str]], min_count: int) -> Iterator[Operation]:
    """Yield the trim of the punctuation that (value, leaf text) pairs drop more than they keep."""
    dropped: Counter[str] = Counter()
    kept: Counter[str] = Counter()
    for value, text in pairs:
        rest = text.removeprefix(value)
        if rest != text and _PUNCTUATION.fullmatch(rest) and 0 < len(rest) <= 4:
            dropped.update(set(rest))
            kept[value[-1]] += 1
    characters = [c for c, n in dropped.items() if n >= min_count and n > kept[c] and c != " "]
    if characters:
        yield Trim("".join(sorted(characters)))


def is_boundary(text: str, at: int) -> bool:
    """Tell whether a value may start or end here: not inside a number, or a word that has case."""
    pair = text[max(at - 1, 0) : at + 1]
    if len(pair) < 2 or (pair[0].islower() and pair[1].isupper()):
        return True
    return not (pair.isdigit() or (pair.isalpha() and pair.lower() != pair.upper()))


def cuts(text: str, start: int, end: int) -> Iterator[Cut]:
    value = text[start:end]
    for left, right in product(*_surroundings(text, start, end)):
        ends = product((False, bool(left)), (False, bool(right)))
        cuts = (Cut(left, right, *lasts) for lasts in ends)
        cut = next((cut for cut in cuts if cut.pieces(text, text) == (value,)), None)
        if cut:
            yield cut


def _parts(text: str, start: int, end: int) -> Iterator[Operation]:
    value = text[start:end]
    lefts, rights = _surroundings(text, start, end)
    for separator in dict.fromkeys([lefts[0], rights[0]]):
        parts = [part.strip() for part in text.split(separator)] if separator else []
        if value in parts:
            yield EveryPart(separator)
            for index in (parts.index(value), parts.index(value) - len(parts)):
                if abs(index) < _MOST_PARTS:
                    yield Part(separator, index)


def _words(text: str, start: int, end: int) -> Iterator[Operation]:
    """Count words as the columns of a line, where a split alone would not give the value."""
    index, left = text.count(" ", 0, start), text[:start].rpartition(" ")[2]
    right = text[end:].partition(" ")[0]
    if 2 <= index < _MOST_PARTS and _PUNCTUATION.fullmatch(left + right):
        if end + len(right) == len(text):
            yield Words(index, True, left, right)
        if (left or right) and " " not in text[start:end]:
            yield Words(index, False, left, right)


def _surroundings(text: str, start: int, end: int) -> tuple[list[str], list[str]]:
    """List the literals that could mark where a value starts, and those for where it ends."""
    return [literal[::-1] for literal in _literals(text[:start][::-1])], _literals(text[end:])


def _literals(rest: str) -> list[str]:
    """List the beginnings of what follows a value that could mark its end, shortest first."""
    matches = [pattern.match(rest) for pattern in (_PUNCTUATION, _NEXT_WORD)]
    literals = [match[0] for match in matches if match] + [rest]
    if is_boundary(rest[:1] * 2, 1):  # a character that can stand alone, as in Chinese
        literals.append(rest[:1])
    if literals[0].strip():  # "$" marks the place as well as ": $" does, and more often
        literals.append(rest[: len(rest) - len(rest.lstrip()) + 1])
    return [s for s in dict.fromkeys(literals) if 0 < len(s) <= _LONGEST_LITERAL] or [""]


def _occurrences(value: str, text: str) -> Iterator[int]:
    start = text.find(value)
    while start >= 0:
        yield start
        start = text.find(value, start + 1)
