"""Finding the leaves of one source that each value of its target could have come from."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product, starmap

from crsklearn._documents.source import DATA, TEXT
from crsklearn._documents.values.conversion import COPY, Stage
from crsklearn._documents.values.search import FEWEST_HITS, LeafSearch, nearest
from crsklearn.trees.build.alignment._example import Example, Origin, TargetText

#: So many equal texts in a row are no coincidence.
_STRETCH = 4
#: How many leaves may lie between two that are joined, and how long their separator may be.
_JOIN_REACH, _LONGEST_SEPARATOR = 30, 4
#: A value whose leaves are cut is short, and so many of its first characters are in one leaf.
_LONGEST_CUT, _SHORTEST_CUT = 200, 3

#: A separator, a text and the leaf that it is in.
_Part = tuple[str, str, int]
_TRAILING_PUNCTUATION = re.compile(r"(?<=\w)\W+$")


class Matcher:
    def __init__(self, example: Example, fixed_widths: dict[str, int]) -> None:
        self.example = example
        self.source = example.source
        self.fixed_widths = fixed_widths
        self.search = LeafSearch(self.source, len(example.values), self.is_fixed)

    def match(self) -> dict[TargetText, list[int]]:
        """Settle stretches of equal texts, split joined values, and list the others' leaves."""
        # What a page gives as data is likelier to look the same on the next one.
        options = self._settle_stretches(DATA) | self._settle_stretches(TEXT)
        values, centres_of = [], self._centres()
        for index, value in enumerate(self.example.values):
            parts = [value]
            if value.text and not value.origin and value not in options:
                typed, centres = value.typed_text, centres_of(index)
                found = self.search.leaves_for(value.text, typed, centres)
                if not found and (joined := self._split_joined(value, centres[0])):
                    options |= joined
                    value.parts = parts = list(joined)
                elif not found:
                    found = self.search.convertible(typed, centres, Stage.LAST)
                options[value] = sorted(found)
            values += parts
        self.example.values = values
        return {value: options[value] for value in values if value in options}

    def is_fixed(self, leaf: int) -> bool:
        return self.fixed_widths.get(self.example.paths[leaf]) == len(self.source.raws[leaf])

    def _settle_stretches(self, kind: str) -> dict[TargetText, list[int]]:
        """Return the leaves of numbers and dates in stretches, whose operations are still open."""
        leaves = [leaf for leaf, each in enumerate(self.source.kinds) if each == kind]
        numbers: dict[TargetText, list[int]] = {}
        values = [v for v in self.example.values if v.text and not v.parent.label.is_attribute]
        have: list[str | None] = [self.source.texts[leaf] for leaf in leaves]
        want = [None if value.origin else value.text for value in values if leaves]
        least = _STRETCH if have != want else 1
        starts: defaultdict[tuple[str | None, ...], list[int]] = defaultdict(list)
        for i in range(len(have) - least + 1):
            starts[tuple(have[i : i + least])].append(i)

        def length_at(i: int, j: int) -> int:
            size = 0
            while i + size < len(have) and j + size < len(want) and want[j + size]:
                if have[i + size] != want[j + size]:
                    break
                size += 1
            return size

        i = j = 0
        while j < len(want):
            near = nearest(starts.get(tuple(want[j : j + least]), []), i, FEWEST_HITS)
            size, _, start = max(
                ((length_at(k, j), -abs(k - i), k) for k in near), default=(0,) * 3
            )
            if size < least:
                j += 1
                continue
            for i in range(start, start + size):
                if type(values[j].typed_text) is not str:
                    numbers[values[j]] = [leaves[i]]
                else:
                    values[j].origin = Origin(leaves[i], COPY)
                have[i] = None
                j += 1
        return numbers

    def _centres(self) -> Callable[[int], list[int]]:
        """Guess where in the source each value is, by the nearest sure values on either side."""
        values = self.example.values
        equal, sure = self.search.equal, {}
        for index, value in enumerate(values):
            if value.origin or (value.text and len(equal.get(value.text, ())) == 1):
                sure[index] = value.origin.leaf if value.origin else equal[value.text][0]
        indices, n_leaves = list(sure), len(self.source.texts)
        return lambda index: (
            [sure[other] for other in nearest(indices, index, 1)]
            or [index * n_leaves // len(values)]
        )

    def _split_joined(self, value: TargetText, centre: int) -> dict[TargetText, list[int]]:
        """Replace a value that strings several leaves together by one value for each."""
        beginnings = [self._by_beginning.get(value.text[:size], []) for size in (1, 2, 3)]
        n_hits = self.search.n_hits
        firsts = {leaf for leaves in beginnings for leaf in nearest(leaves, centre, n_hits)}
        parts = _closest(starmap(self._parts, product(_spellings(value), sorted(firsts))))
        if len(parts) < 2 and not value.is_number and len(value.text) <= _LONGEST_CUT:
            parts = _closest(self._cut_parts(value.text, centre))
        if len(parts) < 2:
            return {}
        # The value's own white space goes back in, so that lines can be joined as lines.
        spaces = iter(re.findall(r"\s+", value.raw.strip()))
        values, separators = {}, []
        for separator, text, leaf in parts:
            separators.append(_respace(separator, spaces))
            values[TargetText(text, _respace(text, spaces), value.parent)] = [leaf]
        at = value.parent.children.index(value)
        value.parent.children[at : at + 1] = values
        value.parent.gaps[at + 1 : at + 1] = separators[1:]
        return values

    def _cut_parts(self, text: str, centre: int) -> Iterator[list[_Part]]:
        """Spell `text` where its first leaf has a caption before it, or its last has more after."""
        opening = text[: text.find(" ", _SHORTEST_CUT)] if " " in text[_SHORTEST_CUT:] else ""
        for leaf in sorted(self.search.containing(opening, [centre]) if opening else ()):
            whole = self.source.texts[leaf]
            end = whole[whole.find(opening) :]
            for start in (end, _TRAILING_PUNCTUATION.sub("", end)):
                if text.startswith(start):
                    yield self._parts(text, leaf + 1, [("", start, leaf)])

    def _parts(self, text: str, first: int, begun: Sequence[_Part] = ()) -> list[_Part]:
        """Spell `text` with leaves from `first` on, or return []. Only what is `begun` may cut."""
        parts, at = list(begun), sum(len(part) for _, part, _ in begun)
        leaves = range(first, min(first + (_JOIN_REACH if begun else 1), len(self.source.texts)))
        while at < len(text):
            found = next(self._continuations(text, at, leaves), None)
            if not found and begun:
                rest = text[at:].lstrip(", ")
                last = (leaf for leaf in leaves[:2] if self.source.texts[leaf].startswith(rest))
                found = next(((text[at : -len(rest)], rest, leaf) for leaf in last if rest), None)
            if not found:
                return []
            parts.append(found)
            at += len(found[0]) + len(found[1])
            leaves = range(found[2] + 1, min(found[2] + _JOIN_REACH, len(self.source.texts)))
        return parts

    def _continuations(self, text: str, at: int, leaves: range) -> Iterator[_Part]:
        for leaf in leaves:
            whole = self.source.texts[leaf]
            bare = len(_TRAILING_PUNCTUATION.sub("", whole))
            for start in range(at, at + 1 + (_LONGEST_SEPARATOR if at else 0)):
                for size in range(len(whole), max(bare - 1, 0), -1):
                    if whole[size - 1] != " " and text.startswith(whole[:size], start):
                        yield text[at:start], whole[:size], leaf
                if text[start : start + 1].isalnum():
                    break

    @cached_property
    def _by_beginning(self) -> dict[str, list[int]]:
        leaves = defaultdict(list)
        for leaf, text in enumerate(self.source.texts):
            leaves[_TRAILING_PUNCTUATION.sub("", text[:3])].append(leaf)
        return leaves


def _closest(ways: Iterable[list[_Part]]) -> list[_Part]:
    """Take the way with the fewest parts, and of those the one whose leaves lie closest."""
    return min(filter(None, ways), key=lambda way: (len(way), way[-1][2] - way[0][2]), default=[])


def _respace(text: str, spaces: Iterator[str]) -> str:
    return re.sub(" ", lambda _: next(spaces), text)


def _spellings(value: TargetText) -> list[str]:
    """List what joined leaves may spell. A number is only split at its point, as prices are."""
    if not value.is_number:
        return [value.text]
    return [value.text, value.text + "0"] if "." in value.text else []
