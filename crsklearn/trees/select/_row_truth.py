"""Which sets of a page's elements are the labelled rows, and which of their options are right."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._encoder import EncodedPage
from crsklearn.trees.select._fields import Labels
from crsklearn.trees.select._task import MOST_ANCHORS, UNKNOWN

_WORD = re.compile(r"\w+")
_FEWEST_WORDS, _MOST_TRIES = 5, 3

Options = NDArray[np.intp]


class LabelledRows:
    """`labels` has those of one list of records, by field."""

    def __init__(self, page: EncodedPage, labels: dict[int, Labels]) -> None:
        self._page, self._is_partial = page, any(each.is_partial for each in labels.values())
        self._options = {field: range(*page.first_options[field : field + 2]) for field in labels}
        self._nodes = page.candidates["outer"][page.options["candidate"]]
        #: By labelled row and field, the options that give its value.
        self._rows = defaultdict[int, dict[int, Options]](dict)
        for field, (texts, _, rows, _) in labels.items():
            found = options_giving(page, self._options[field], texts)
            for row, text in zip(rows, texts, strict=True):
                self._rows[row][field] = found[text]

    def flag(
        self, options: NDArray[np.uint8], groups: NDArray[np.uint8], sizes: NDArray[np.int32]
    ) -> None:
        """Fill in these parts of a `Truth`."""
        fields, n_sets = list(self._options), len(self._page.row_sets.first_rows) - 1
        aligned = [self._align(number) for number in range(n_sets)]
        ranked = sorted(range(n_sets), key=lambda number: -aligned[number][0])
        if not ranked or aligned[ranked[0]][0] < settings.LEAST_OF_LIST:
            groups[fields] = UNKNOWN * (bool(self._rows) or self._is_partial)
            groups[fields, 0] = groups[fields[0], 0] or 1
            return
        best = aligned[ranked[0]][0]
        for rank, number in enumerate(ranked):
            score, pairs = aligned[number]
            if score >= settings.NEARLY_ALL_ROWS * best and rank < MOST_ANCHORS:
                groups[fields, 1 + number] = 1 << rank
                for field in fields:
                    n_right = self._flag_options(options, field, number, pairs, 1 << rank)
                    sizes[field] = max(sizes[field], n_right)
            elif score >= settings.NEARLY * best:
                groups[fields, 1 + number] = UNKNOWN

    def _align(self, number: int) -> tuple[float, dict[int, int]]:
        """Give a set's F1, and the labelled row that each of its rows is, in the page's order."""
        row_of, pairs, n_found, latest = self._rows_of_options(number), {}, 0, -1
        for label, values in sorted(self._rows.items()):
            places = [sorted(set(row_of[each].tolist())) for each in values.values() if len(each)]
            rarest = min(places, key=len, default=[])
            tried = rarest[bisect_right(rarest, latest) :][:_MOST_TRIES]
            if counts := {row: sum(row in each for each in places) for row in tried}:
                latest = max(counts, key=counts.__getitem__)
                pairs[latest], n_found = label, n_found + counts[latest]
        n_traced = sum(bool(len(each)) for row in self._rows.values() for each in row.values())
        n_others = len(self._page.row_sets.rows_of(number)) - len(pairs)
        n_untraced = sum(not any(map(len, row.values())) for row in self._rows.values())
        n_extra = 0 if self._is_partial else max(n_others - n_untraced, 0) * len(self._options)
        return 2 * n_found / max(n_found + n_extra + n_traced, 1), pairs

    def _flag_options(
        self, flags: NDArray[np.uint8], field: int, number: int, pairs: dict[int, int], bit: int
    ) -> int:
        """Return the number of rows that have a right option."""
        row_of, own = self._rows_of_options(number), self._options[field]
        known, n_right = [], 0
        for row, label in pairs.items():
            if (giving := self._rows[label].get(field)) is not None:
                flags[right := giving[row_of[giving] == row]] |= bit
                n_right += bool(len(right))
            if not self._is_partial if giving is None else len(right):
                known.append(row)
        if not self._is_partial and len(pairs) == len(self._rows):  # so the others are no records
            known += set(row_of[own].tolist()) - pairs.keys()
        if bit == 1:
            flags[own.start + np.flatnonzero(~np.isin(row_of[own], known))] = UNKNOWN
        return n_right

    def _rows_of_options(self, number: int) -> NDArray[np.intp]:
        rows = self._page.row_sets.rows_of(number)
        found = rows[:, 0].searchsorted(self._nodes, "right") - 1
        return np.where(self._nodes < rows[found, 1], found, -1)


def options_giving(page: EncodedPage, options: range, texts: list[str]) -> dict[str, Options]:
    """Find the options of each text or else, for a long one, those that come closest."""
    by_text = defaultdict(list)
    for option, value in zip(options, page.options["value"][options].tolist(), strict=True):
        by_text[page.results[value][0]].append(option)
    by_length = sorted(by_text, key=len)
    found = {}
    for text in texts:
        closest, words = text, Counter(_WORD.findall(text))
        if text not in by_text and words.total() >= _FEWEST_WORDS:
            first, end = (bisect_right(by_length, len(text) * x, key=len) for x in (0.8, 1.25))
            likeness = {each: _likeness(words, each) for each in by_length[first:end]}
            if max(likeness.values(), default=0) >= settings.NEARLY_EQUAL:
                closest = max(likeness, key=likeness.__getitem__)
        found[text] = np.array(by_text.get(closest, []), np.intp)
    return found


def _likeness(words: Counter[str], text: str) -> float:
    others = Counter(_WORD.findall(text))
    return 2 * (words & others).total() / (words.total() + others.total())
