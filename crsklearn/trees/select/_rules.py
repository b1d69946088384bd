"""Learning by counting which operations on which runs give a field its values."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from crsklearn._documents.source import START, TEXT, Source
from crsklearn._documents.targets.element import DateText
from crsklearn._documents.values.conversion import COPY, Stage
from crsklearn._documents.values.joins import Join, letters_and_digits
from crsklearn._documents.values.operations import Constant, EveryPart, Operation
from crsklearn._documents.values.proposals import propose_list
from crsklearn._documents.values.search import LeafSearch
from crsklearn.trees.build.alignment._alignment import preference
from crsklearn.trees.select._candidates import EVERY_SORT, Runs
from crsklearn.trees.select._fields import Field, Labels

#: The tag and kind of some runs, as in ("img", "@src"). All texts have one slot.
Slot = tuple[str, str]
TEXTS, PAGE = ("", TEXT), ("", START)

_STYLING = {
    *("@class", "@d", "@fill", "@height", "@id", "@points", "@sizes", "@srcset", "@style"),
    *("@transform", "@viewBox", "@width"),
}
_MOST_PROPOSALS = 60
_SORTS = [1 << bit for bit in range(EVERY_SORT.bit_length())]
#: The share of a field's text that may be given up, to spare the time for whole sorts of run.
_SPARED = 0.03
_MOST_RULES = 12
_MOST_CONSTANTS = 40
#: A rule must be needed on this share of the pages, and a slot be of use on it.
_LEAST_SHARE = 0.015


class Rule(NamedTuple):
    field: int
    operation: Operation
    slots: frozenset[Slot]


class _Page:
    def __init__(self, runs: Runs, n_values: int) -> None:
        self.search = LeafSearch(runs.source, n_values)
        self.slots, self.sorts = slots_of(runs.source), runs.list_sorts()

    @cached_property
    def joinable(self) -> dict[str, list[int]]:
        """The runs of several texts, by their letters and digits."""
        found = defaultdict(list)
        for run, raw in enumerate(self.search.source.raws):
            if self.slots[run] == TEXTS and "\n" in raw:
                found[letters_and_digits(raw)].append(run)
        return found


class _Wanted(NamedTuple):
    """A value of a page, with the runs that it could come from."""

    page: int
    text: str
    runs: list[int]


class _Reach(NamedTuple):
    """Where an operation holds."""

    slots: set[Slot]
    values: set[tuple[int, str]]  # that it gives from those, each with its page
    chance: float  # the share of pages to which it gives another page's value

    def gain(self, remaining: set[tuple[int, str]]) -> float:
        """Count the pages whose remaining values it explains, beyond what luck would."""
        n_explained, n_pages = (
            len({page for page, _ in each}) for each in (self.values & remaining, remaining)
        )
        return n_explained - self.chance * n_pages


def slots_of(runs: Source) -> list[Slot]:
    return [
        ("" if kind in (TEXT, START) else runs.tags[node], kind)
        for kind, node in zip(runs.kinds, runs.nodes, strict=True)
    ]


def induce_rules(
    sources: Sequence[Source], labels: Sequence[Sequence[Labels]], fields: Sequence[Field]
) -> tuple[list[Rule], int]:
    """Also return the sorts of run that the rules need.

    `sources` have all their leaves, and `labels` has an item for each page and field.
    """
    promising = _promising_slots(sources)
    pages = [
        _Page(Runs(source, promising), sum(len(each.texts) for each in row))
        for source, row in zip(sources, labels, strict=True)
    ]
    rules, sorts = [], 0
    for index, field in enumerate(fields):
        induction = _Induction(pages, [row[index].texts for row in labels], field.is_list)
        own = [Rule(index, operation, frozenset(slots)) for operation, slots in induction.choose()]
        rules += own
        sorts |= induction.needed_sorts([rule.operation for rule in own if TEXTS in rule.slots])
    return rules, sorts


def _promising_slots(sources: Sequence[Source]) -> set[Slot]:
    """Most attributes of a page are not worth a search: they are rare, or only style it."""
    counts = Counter(slot for source in sources for slot in set(slots_of(source)))
    return {slot for slot, count in counts.items() if count > 1 and slot[1] not in _STYLING}


class _Induction:
    """Finds the rules of one field. `values` has a list for each page."""

    def __init__(self, pages: Sequence[_Page], values: Sequence[list[str]], is_list: bool) -> None:
        self.pages, self.values, self.is_list = pages, values, is_list
        self.wanted = list(self._find(values, is_thorough=True))
        self.least = max(2, _LEAST_SHARE * len(values))

    def choose(self) -> Iterator[tuple[Operation, set[Slot]]]:
        """Take, again and again, the operation that explains the most pages' remaining values."""
        # What also gives a page the values of another is a coincidence, as with small numbers.
        half = len(self.values) // 2
        others = [*self.values[half:], *self.values[:half]]
        decoys = [
            [text for text in other[:1] if text not in own]
            for own, other in zip(self.values, others, strict=True)
        ]
        decoyed = list(self._find([] if self.is_list else decoys, is_thorough=False))
        found = {each: self._explained(each, decoyed) for each in self._proposals()}
        remaining = {(each.page, each.text) for each in self.wanted}
        for _ in range(_MOST_RULES):
            gains = {operation: reach.gain(remaining) for operation, reach in found.items()}
            # A copy needs no other evidence, so it goes first.
            best = max(gains, key=lambda o: (o == COPY and gains[o] > 0, gains[o], preference(o)))
            if gains[best] < max(0.5, _LEAST_SHARE * len(self.values)):
                break
            remaining -= found[best].values
            yield best, found[best].slots
        for text in self._constants(remaining):
            yield Constant(text), {PAGE}

    def needed_sorts(self, operations: Sequence[Operation]) -> int:
        """Leave out the sorts of run that hardly any of very many values need, such as links."""
        lengths = Counter[int]()  # of the values, by the sorts that give them
        for page, text, runs in self.wanted:
            search, sorts = self.pages[page].search, self.pages[page].sorts
            giving = (r for r, o in product(runs, operations) if text in o.apply(search.source, r))
            lengths[sum({sorts[run] for run in giving})] += len(text)

        def length_given(kept: int) -> int:
            return sum(length for sorts, length in lengths.items() if sorts & kept)

        # The next five values might all need a sort that none has needed so far.
        spared = lengths.total() * (_SPARED - 5 / max(len(self.wanted), 1))
        needed = EVERY_SORT
        for sort in sorted(_SORTS, key=length_given):
            if length_given(EVERY_SORT) - length_given(needed & ~sort) < spared:
                needed &= ~sort
        return needed

    def _find(self, values: Iterable[list[str]], is_thorough: bool) -> Iterator[_Wanted]:
        for page, texts in enumerate(values):
            search, centres = self.pages[page].search, [0]
            for text in texts:
                runs = search.leaves_for(text, text, centres)
                if is_thorough and not runs:
                    runs = search.convertible(text, centres, Stage.LAST)
                    runs.update(self.pages[page].joinable.get(letters_and_digits(text), ()))
                yield _Wanted(page, text, sorted(runs))
                centres = [min(runs, default=centres[0])]

    def _proposals(self) -> list[Operation]:
        pages: defaultdict[Operation, set[int]] = defaultdict(set)
        alike = defaultdict(list)
        for page, text, runs in self.wanted:
            search = self.pages[page].search
            if type(text) is not str or not self._is_copied(page, text):
                joins = (
                    each for run in runs for each in Join.propose(text, search.source.raws[run])
                )
                for operation in (*search.propose(text, text, runs), *joins):
                    pages[operation].add(page)
            for run in runs if self.is_list else ():
                alike[page, run].append(text)
        for (page, run), texts in alike.items():
            if not all(self._is_copied(page, text) for text in texts):
                for operation in propose_list(texts, self.pages[page].search.source.texts[run]):
                    pages[operation].add(page)
        common = sorted(pages, key=lambda each: (-len(pages[each]), -preference(each)))
        return [
            COPY,
            *(each for each in common if self.is_list or not isinstance(each, EveryPart)),
        ][:_MOST_PROPOSALS]

    def _is_copied(self, page: int, text: str) -> bool:
        """Tell whether it is a text of the page. Few pages have it in a script or an attribute."""
        runs = self.pages[page].search.equal.get(text, ())
        return any(self.pages[page].slots[run] == TEXTS for run in runs)

    def _explained(self, operation: Operation, decoyed: list[_Wanted]) -> _Reach:
        hits, by_chance = self._hits(operation, self.wanted), self._hits(operation, decoyed)
        usable = set()
        for slot, found in hits.items():
            # One item of a list, such as a first paragraph that is also the summary, shows little.
            counts = Counter(page for page, _ in found)
            least = 0 if (operation, slot) == (COPY, TEXTS) else 1 / 3
            n_pages = sum(n >= least * len(self.values[page]) for page, n in counts.items())
            is_varied = operation == COPY or len({text for _, text in found}) > 1
            if is_varied and n_pages - 2 * len(by_chance.get(slot, ())) >= self.least:
                usable.add(slot)
        n_lucky = len({page for slot in usable for page, _ in by_chance.get(slot, ())})
        return _Reach(
            usable, {each for slot in usable for each in hits[slot]}, n_lucky / len(self.values)
        )

    def _hits(
        self, operation: Operation, wanted: list[_Wanted]
    ) -> dict[Slot, set[tuple[int, str]]]:
        hits = defaultdict(set)
        for page, text, runs in wanted:
            source = self.pages[page].search.source
            # A number or a date is always converted, so that nothing else can take its place.
            for run in runs if type(text) is str or operation != COPY else ():
                if text in (pieces := operation.apply(source, run)) and (
                    len(pieces) == 1 or set(self.values[page]).issuperset(pieces)
                ):
                    hits[self.pages[page].slots[run]].add((page, text))
        return hits

    def _constants(self, remaining: set[tuple[int, str]]) -> list[str]:
        """List a field's few values if it is a choice among them, which pages do not spell out."""
        counts = Counter(each.text for each in self.wanted if not isinstance(each.text, DateText))
        recurring = [text for text, count in counts.items() if count > 1]
        is_choice = sum(map(counts.__getitem__, recurring)) >= 0.75 * len(self.wanted)
        is_needed = len(remaining) >= 0.25 * len(self.wanted) and not self.is_list
        return recurring if is_choice and is_needed and len(recurring) <= _MOST_CONSTANTS else []
