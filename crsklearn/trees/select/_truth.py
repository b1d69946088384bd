"""Which of a page's options and groups are right. Every equal copy of a value is."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._encoder import EncodedPage
from crsklearn.trees.select._fields import Field, Labels, list_kinds
from crsklearn.trees.select._row_truth import LabelledRows
from crsklearn.trees.select._task import IN_ROW, MOST_ANCHORS, UNKNOWN

_WORD = re.compile(r"\w+")


class Truth(NamedTuple):
    #: By option: UNKNOWN, or else bit i for being right if the i-th right group is its anchor.
    #: A field of one value has only bit 0.
    options: NDArray[np.uint8]
    #: By field, for none and then for each group: UNKNOWN, 0 if it is wrong, or its own bit.
    groups: NDArray[np.uint8]
    sizes: NDArray[np.int32]  # by field, how many of its values some option gives
    weight: float
    chooses: NDArray[np.bool_]  # by field, whether it chooses its anchor itself

    def best_reward(self) -> float:
        has_anchor = (self.groups[:, 1:] % UNKNOWN).any(axis=1) & self.chooses
        return self.weight * int(self.sizes @ (1 + has_anchor))


def find_truth(
    page: EncodedPage, fields: Sequence[Field], labels: Sequence[Labels], weight: float
) -> Truth:
    n_groups = max(int(page.candidates["group"].max()) + 1, len(page.row_sets.first_rows))
    truth = Truth(
        np.zeros(len(page.options), np.uint8),
        np.zeros((len(fields), 1 + n_groups), np.uint8),
        np.zeros(len(fields), np.int32),
        weight,
        np.array(list_kinds(fields)) != IN_ROW,
    )
    for index, (field, (texts, *_, is_partial)) in enumerate(zip(fields, labels, strict=True)):
        if field.rows:
            continue
        first, end = page.first_options[index : index + 2]
        values, wanted = page.values_of(index), set(texts)
        right = np.flatnonzero(np.isin(values, page.values_with(wanted, only=True))).tolist()
        untraced = wanted.difference(*(page.results[values[option]] for option in right))
        truth.sizes[index] = sum(text not in untraced for text in texts)
        options, groups = truth.options[first:end], truth.groups[index]
        if not texts:
            options[:] = groups[:] = UNKNOWN if is_partial else 0
            groups[0] = UNKNOWN if is_partial else 1
        elif field.is_list:
            results = [page.results[value] for value in values.tolist()]
            near = _resembling(results, untraced)
            _List(page, page.options["candidate"][first:end], results, texts).flag(
                options, groups, right, near, np.bincount(page.candidates["group"]), is_partial
            )
        elif right:
            options[right] = 1
        else:
            options[:] = groups[:] = UNKNOWN
    for path in dict.fromkeys(field.rows for field in fields if field.rows):
        own = {index: labels[index] for index, field in enumerate(fields) if field.rows == path}
        LabelledRows(page, own).flag(*truth[:3])
    return truth


class _List:
    """The options of a list, each with its candidate and its result."""

    def __init__(
        self,
        page: EncodedPage,
        candidates: NDArray[np.int32],
        results: list[tuple[str, ...]],
        texts: list[str],
    ) -> None:
        rows = page.candidates[candidates]
        self.starts, self.groups, self.kinds = (
            rows[c].tolist() for c in ("start", "group", "kind")
        )
        self.candidates, self.results, self.counts = candidates, results, Counter(texts)

    def flag(
        self,
        options: NDArray[np.uint8],
        groups: NDArray[np.uint8],
        right: list[int],
        near: list[int],
        sizes: NDArray[np.intp],
        is_partial: bool,
    ) -> None:
        options[np.isin(self.candidates, self.candidates[near])] = UNKNOWN
        options[right] = 0
        scores = self._score_groups(right, near, sizes, is_partial)
        if not scores:
            options[:] = groups[:] = UNKNOWN
            return
        ranked = sorted(scores.items(), key=lambda pair: -pair[1])
        for rank, (group, score) in enumerate(ranked):
            if score >= settings.NEARLY * ranked[0][1] and rank < MOST_ANCHORS:
                groups[1 + group] = 1 << rank
                options[self._nearest_copies(right, group)] |= 1 << rank
            elif score >= settings.MUCH_WORSE * ranked[0][1]:
                groups[1 + group] = UNKNOWN
        if is_partial:
            is_open = groups[1:][self.groups] > 0
            options[is_open & (options == 0)] = UNKNOWN

    def _score_groups(
        self, right: list[int], near: list[int], sizes: NDArray[np.intp], is_partial: bool
    ) -> dict[int, float]:
        """Give each group that has any of the list its F1, in which a near miss counts less."""
        found: defaultdict[int, dict[int, tuple[str, ...]]] = defaultdict(dict)
        n_near = Counter[int]()
        for option in right:
            found[self.groups[option]][self.candidates[option]] = self.results[option]
        for _, group in {(self.candidates[option], self.groups[option]) for option in near}:
            n_near[group] += 1
        scores = {}
        for group in sorted({*found, *n_near}):
            pieces = Counter(piece for result in found[group].values() for piece in result)
            n_found = (pieces & self.counts).total() + settings.NEAR_MISS * n_near[group]
            n_right = min(n_found, self.counts.total())
            n_wrong = 0 if is_partial else max(sizes[group] - len(found[group]) - n_near[group], 0)
            scores[group] = 2 * n_right / (n_right + n_wrong + self.counts.total())
        return scores

    def _nearest_copies(self, right: list[int], group: int) -> list[int]:
        """Choose for each value its copies in a group, or else the nearest to that."""
        members = [option for option, each in enumerate(self.groups) if each == group]
        starts, kind = [self.starts[option] for option in members], self.kinds[members[0]]

        def distance(option: int) -> tuple[bool, int]:
            at = bisect_left(starts, start := self.starts[option])
            return self.groups[option] != group, min(
                abs(start - other) for other in starts[max(at - 1, 0) : at + 1]
            )

        copies = defaultdict(list)
        for option in right:
            if self.kinds[option] == kind:
                copies[self.results[option][0]].append(option)
        chosen = []
        for text, options in copies.items():
            # Candidates within one another may give the same value, and then any will do.
            nearest = nsmallest(self.counts[text], options, key=distance)
            places = {self.starts[option] for option in nearest}
            chosen += [
                each
                for each in options
                if self.groups[each] == group or self.starts[each] in places
            ]
        return chosen


def _resembling(results: list[tuple[str, ...]], untraced: set[str]) -> list[int]:
    known = {pair for text in untraced for pair in _pairs(text)}
    return [
        option
        for option, pieces in enumerate(results if known else ())
        if (pairs := _pairs(" ".join(pieces)))
        and sum(map(known.__contains__, pairs)) >= settings.RESEMBLANCE * len(pairs)
    ]


def _pairs(text: str) -> list[tuple[str, str]]:
    """List its pairs of words. Its ends count as words, so that a small part resembles little."""
    return list(pairwise(["", *words, ""])) if (words := _WORD.findall(text.casefold())) else []
