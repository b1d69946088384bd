"""Learning by counting which operations on which candidates give a field its values."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress, product
from statistics import fmean
from typing import NamedTuple

from crsklearn._documents.semantics import Semantics
from crsklearn._documents.source import EMPTY, START, TEXT, Selector, Source
from crsklearn._documents.values.catalogue import preference
from crsklearn._documents.values.conversion import COPY, Stage
from crsklearn._documents.values.joins import Join, letters_and_digits
from crsklearn._documents.values.operations import EveryPart, Operation
from crsklearn._documents.values.proposals import propose_list
from crsklearn._documents.values.scalars import DateText
from crsklearn._documents.values.search import LeafSearch, Rule
from crsklearn.trees._fixed_texts import find_fixed_texts
from crsklearn.trees.select import _settings as settings
from crsklearn.trees.select._candidates import (
    EVERY_KIND,
    WITH_LONG_ELEMENTS,
    WITH_PIECES,
    WITH_RUNS,
    WITHOUT_CROWDED_ATTRIBUTES,
    WITHOUT_CROWDED_LINKS,
    WITHOUT_LATE_MEMBERS,
    CandidateTexts,
    selector_of,
)
from crsklearn.trees.select._cues import category_rules
from crsklearn.trees.select._fields import Field, Labels

#: All texts have one selector, whatever their tag.
TEXTS, PAGE = ("", TEXT), ("", START)
#: A rule has the number of its field, and selects its candidates.
FieldRule = Rule[int, frozenset[Selector]]
#: By selector, the pages and values that an operation gives, each with its candidate's length.
Hits = dict[Selector, dict[tuple[int, str], int]]

_MOST_PROPOSALS = 60
_KINDS = [1 << bit for bit in range(EVERY_KIND.bit_length())]
_CROWDS = WITHOUT_CROWDED_LINKS, WITHOUT_CROWDED_ATTRIBUTES
_MOST_RULES = 12
_MOST_CONSTANTS = 40


class _IndexedPage:
    def __init__(self, candidates: CandidateTexts, n_values: int) -> None:
        source = candidates.source
        kinds, is_extra = candidates.list_kinds(), candidates.list_extras()
        #: The selector and kind of pieces and runs, by text. No search needs what is only copied.
        self.extras = defaultdict(list)
        for at, selector in compress(enumerate(selectors_of(source)), is_extra):
            self.extras[source.texts[at]].append((selector, kinds[at]))
        source.keep(kept := [at for at, each in enumerate(is_extra) if not each])
        self.search, self.selectors = LeafSearch(source, n_values), selectors_of(source)
        self.kinds = [kinds[at] for at in kept]
        self._firsts: dict[Hashable, int] = {}

    def first_alike(self, candidate: int) -> int:
        """Let one candidate stand for all from which the same rules would read the same."""
        source = self.search.source
        is_number = source.nodes[candidate] in source.json_numbers
        key = source.raws[candidate], self.selectors[candidate], self.kinds[candidate], is_number
        return self._firsts.setdefault((source.texts[candidate], *key), candidate)

    @cached_property
    def joinable(self) -> dict[str, list[int]]:
        """The candidates of several texts, by their letters and digits."""
        found = defaultdict(list)
        for candidate, raw in enumerate(self.search.source.raws):
            if self.selectors[candidate] == TEXTS and "\n" in raw:
                found[letters_and_digits(raw)].append(candidate)
        return found


class _Wanted(NamedTuple):
    """A value of a page, with the candidates that it could come from."""

    page: int
    text: str
    candidates: list[int]


class _Reach(NamedTuple):
    """Where an operation holds."""

    selectors: set[Selector]
    values: set[tuple[int, str]]  # that it gives from those, each with its page
    length: float  # the mean, of the candidates that give them
    chance: float  # the share of pages to which it gives another page's value

    def gain(self, remaining: set[tuple[int, str]]) -> float:
        """Count the pages whose remaining values it explains, beyond what luck would."""
        n_explained, n_pages = (
            len({page for page, _ in each}) for each in (self.values & remaining, remaining)
        )
        return n_explained - self.chance * n_pages


def selectors_of(candidates: Source) -> list[Selector]:
    return [selector_of(candidates, leaf) for leaf in range(len(candidates.texts))]


def induce_rules(
    sources: Sequence[Source],
    labels: Sequence[Sequence[Labels]],
    fields: Sequence[Field],
    n_layouts: int,
) -> tuple[list[FieldRule], int]:
    """Also return the kinds of candidate that the rules need.

    `sources` have all their leaves, and `labels` has an item for each page and field.
    """
    promising = _promising_selectors(sources)
    further = _further_kinds(sources, labels, fields)
    pages = [
        _IndexedPage(
            CandidateTexts(source, promising, EVERY_KIND | further),
            sum(len(each.texts) for each in row),
        )
        for source, row in zip(sources, labels, strict=True)
    ]
    copied = (
        [leaf for each in row for text in each.texts for leaf in page.search.equal.get(text, ())]
        for page, row in zip(pages, labels, strict=True)
    )
    fixed = find_fixed_texts([page.search.source for page in pages], copied)
    rules, kinds = [], further
    crowds = [WITHOUT_LATE_MEMBERS, *_CROWDS * (n_layouts >= settings.LAYOUTS_FOR_CROWDS)]
    for index, field in enumerate(fields):
        induction = _Induction(pages, [row[index].texts for row in labels], field)
        own = [
            Rule(index, operation, frozenset(selectors))
            for operation, selectors in induction.choose(fixed)
        ]
        rules += own
        kinds |= induction.needed_kinds([rule.operation for rule in own if TEXTS in rule.leaves])
        crowds = crowds if field.repeats else induction.spared_crowds(crowds, own)
    return rules, kinds | sum(crowds)


def _further_kinds(
    sources: Sequence[Source], labels: Sequence[Sequence[Labels]], fields: Sequence[Field]
) -> int:
    """Say which further candidates the fields of one value need."""
    single = [index for index, field in enumerate(fields) if not field.is_list]
    values = [{text for index in single for text in row[index].texts} for row in labels]
    is_long = any(len(text) > settings.LONG_VALUE for own in values for text in own)
    n_with_runs = 0
    for source, own in zip(sources, values, strict=True):
        if missing := {text for text in own.difference(source.texts) if " " in text}:
            plain, more = (
                CandidateTexts(source, breaks_of(source.semantics), EVERY_KIND | k)
                for k in (0, WITH_RUNS)
            )
            n_with_runs += not missing.difference(plain.source.texts).isdisjoint(more.source.texts)
    has_runs = n_with_runs >= max(2, settings.WITH_RUNS * len(sources))
    return WITH_PIECES * bool(single) | WITH_LONG_ELEMENTS * is_long | WITH_RUNS * has_runs


def breaks_of(semantics: Semantics) -> frozenset[Selector]:
    return frozenset((tag, EMPTY) for tag in semantics.line_breaks)


def _promising_selectors(sources: Sequence[Source]) -> set[Selector]:
    """Most attributes of a page are not worth a search: they are rare, or only style it."""
    counts = Counter(selector for source in sources for selector in set(selectors_of(source)))
    styling = {f"@{name}" for name in sources[0].semantics.styling_attributes}
    return {each for each, count in counts.items() if count > 1 and each[1] not in styling}


class _Induction:
    """Finds the rules of one field. `values` has a list for each page."""

    def __init__(
        self, pages: Sequence[_IndexedPage], values: Sequence[list[str]], field: Field
    ) -> None:
        self.pages, self.values = pages, values
        #: Whether a page has several values, and whether one candidate may give several.
        self.repeats, self.is_list = field.repeats, field.is_list
        self.wanted = list(self._find(values, is_thorough=True))
        self.least = max(2, settings.LEAST_SHARE * len(values))

    def choose(self, fixed_texts: list[str]) -> Iterator[tuple[Operation, set[Selector]]]:
        """Take, again and again, the operation that explains the most pages' remaining values."""
        # What also gives a page the values of another is a coincidence, as with small numbers.
        half = len(self.values) // 2
        others = [*self.values[half:], *self.values[:half]]
        decoys = [
            [text for text in other[:1] if text not in own]
            for own, other in zip(self.values, others, strict=True)
        ]
        decoyed = list(self._find([] if self.repeats else decoys, is_thorough=False))
        proposals = self._proposals()
        hits, by_chance = self._hits(proposals, self.wanted), self._hits(proposals, decoyed)
        by_chance[COPY].pop(TEXTS, None)  # a page often lists the values of others
        found = {each: self._explained(each, hits[each], by_chance[each]) for each in proposals}
        remaining = {(each.page, each.text) for each in self.wanted}
        for _ in range(_MOST_RULES):
            gains = {operation: reach.gain(remaining) for operation, reach in found.items()}
            # A copy needs no other evidence, so it goes first.
            best = max(
                gains,
                key=lambda o: (
                    o == COPY and gains[o] > 0,
                    gains[o],
                    preference(o),
                    -found[o].length,
                ),
            )
            if gains[best] < max(settings.LEAST_GAIN, settings.LEAST_SHARE * len(self.values)):
                break
            remaining -= found[best].values
            yield best, found[best].selectors
        sources = [page.search.source for page in self.pages]
        constants = self._constants(remaining)
        for operation in category_rules(constants, sources, self.values, fixed_texts):
            yield operation, {PAGE}

    def needed_kinds(self, operations: Sequence[Operation]) -> int:
        """Leave out the kinds of candidate, such as links, that give almost none of the text."""
        lengths = Counter[int]()  # of the values, by the kinds that give them
        for page, text, candidates in self.wanted:
            search, kinds = self.pages[page].search, self.pages[page].kinds
            giving = (
                r for r, o in product(candidates, operations) if text in o.apply(search.source, r)
            )
            of_extras = {kind for _, kind in self.pages[page].extras.get(text, ())}
            found = chain((kinds[candidate] for candidate in giving), of_extras)
            lengths[sum({kind & EVERY_KIND for kind in found})] += len(text)

        def length_given(kept: int) -> int:
            return sum(length for kinds, length in lengths.items() if kinds & kept)

        spared = lengths.total() * (
            settings.SPARED - settings.SPARE_VALUES / max(len(self.wanted), 1)
        )
        needed = EVERY_KIND
        for kind in sorted(_KINDS, key=length_given):
            if length_given(EVERY_KIND) - length_given(needed & ~kind) < spared:
                needed &= ~kind
        return needed

    def spared_crowds(self, crowds: list[int], rules: Sequence[FieldRule]) -> list[int]:
        """Keep those of these flags that would take the last candidate of hardly any value."""
        n_lost, flags = Counter[int](), sum(crowds)
        for index, text, candidates in self.wanted:
            page = self.pages[index]
            kinds = [
                page.kinds[candidate]
                for candidate, rule in product(candidates, rules)
                if page.selectors[candidate] in rule.leaves
                and text in rule.operation.apply(page.search.source, candidate)
            ]
            kinds += [kind for _, kind in page.extras.get(text, ())]
            # Other sites may show the value as this one does, without its hidden copies.
            kinds = [kind for kind in kinds if kind & EVERY_KIND] or kinds
            if all(kind & flags for kind in kinds):
                n_lost.update(each for each in crowds if any(kind & each for kind in kinds))
        spared = max(1, settings.SPARED * len(self.wanted))
        return [each for each in crowds if n_lost[each] <= spared]

    def _find(self, values: Iterable[list[str]], is_thorough: bool) -> Iterator[_Wanted]:
        for page, texts in enumerate(values):
            search, centres = self.pages[page].search, [0]
            for text in texts:
                candidates = search.leaves_for(text, text, centres)
                if is_thorough and not (candidates or text in self.pages[page].extras):
                    candidates = search.convertible(text, centres, Stage.LAST)
                    candidates.update(self.pages[page].joinable.get(letters_and_digits(text), ()))
                yield _Wanted(
                    page, text, sorted(set(map(self.pages[page].first_alike, candidates)))
                )
                centres = [min(candidates, default=centres[0])]

    def _proposals(self) -> list[Operation]:
        pages: defaultdict[Operation, set[int]] = defaultdict(set)
        alike = defaultdict(list)
        for page, text, candidates in self.wanted:
            search = self.pages[page].search
            if type(text) is not str or not self._is_copied(page, text):
                joins = (
                    each
                    for candidate in candidates
                    for each in Join.propose(text, search.source.raws[candidate])
                )
                for operation in (*search.propose(text, text, candidates), *joins):
                    pages[operation].add(page)
            for candidate in candidates if self.is_list else ():
                alike[page, candidate].append(text)
        for (page, candidate), texts in alike.items():
            if not all(self._is_copied(page, text) for text in texts):
                for operation in propose_list(
                    texts, self.pages[page].search.source.texts[candidate]
                ):
                    pages[operation].add(page)
        common = sorted(pages, key=lambda each: (-len(pages[each]), -preference(each)))
        return [
            COPY,
            *(each for each in common if self.is_list or not isinstance(each, EveryPart)),
        ][:_MOST_PROPOSALS]

    def _is_copied(self, page: int, text: str) -> bool:
        """Tell whether it is a text of the page. Few pages have it in a script or an attribute."""
        candidates = self.pages[page].search.equal.get(text, ())
        return any(self.pages[page].selectors[candidate] == TEXTS for candidate in candidates)

    def _explained(self, operation: Operation, hits: Hits, by_chance: Hits) -> _Reach:
        usable = set()
        for selector, found in hits.items():
            counts = Counter(page for page, _ in found)
            least = 0 if (operation, selector) == (COPY, TEXTS) else settings.LEAST_OF_LIST
            n_pages = sum(n >= least * len(self.values[page]) for page, n in counts.items())
            is_varied = operation == COPY or len({text for _, text in found}) > 1
            n_by_chance = len(by_chance.get(selector, ()))
            if is_varied and n_pages - 2 * n_by_chance >= self.least:
                usable.add(selector)
        n_lucky = len({page for selector in usable for page, _ in by_chance.get(selector, ())})
        lengths = {each: n for selector in sorted(usable) for each, n in hits[selector].items()}
        length = fmean(lengths.values() or [0])
        return _Reach(usable, set(lengths), length, n_lucky / len(self.values))

    def _hits(self, operations: list[Operation], wanted: list[_Wanted]) -> dict[Operation, Hits]:
        hits: dict[Operation, Hits] = {operation: defaultdict(dict) for operation in operations}
        for page, text, candidates in wanted:
            indexed, own = self.pages[page], set(self.values[page])
            # A number or a date is always converted, so that nothing else can take its place.
            tried = [each for each in operations if type(text) is str or each != COPY]
            for candidate, operation in product(candidates, tried):
                pieces = operation.apply(indexed.search.source, candidate)
                if text in pieces and own.issuperset(pieces):
                    length = len(indexed.search.source.texts[candidate])
                    hits[operation][indexed.selectors[candidate]][page, text] = length
            if type(text) is str and not self.is_list:
                for selector, _ in indexed.extras.get(text, ()):
                    hits[COPY][selector][page, text] = len(text)
        return hits

    def _constants(self, remaining: set[tuple[int, str]]) -> list[str]:
        """List a field's few values if it is a choice among them, which pages do not spell out."""
        counts = Counter(each.text for each in self.wanted if not isinstance(each.text, DateText))
        recurring = [text for text, count in counts.items() if count > 1]
        is_choice = sum(map(counts.__getitem__, recurring)) >= settings.RECURRING * len(self.wanted)
        is_needed = len(remaining) >= settings.UNEXPLAINED * len(self.wanted) and not self.repeats
        return recurring if is_choice and is_needed and len(recurring) <= _MOST_CONSTANTS else []
