"""Converting pages by selecting the values of flat records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._calibration import Floats
from crsklearn._documents.source import Selector, Source
from crsklearn._documents.targets.element import Element
from crsklearn._documents.values.conversion import with_convention_of
from crsklearn._documents.values.numbers import Number
from crsklearn._documents.values.operations import Operation
from crsklearn._estimator.fitted import check_range
from crsklearn._estimator.training import EngineModel
from crsklearn._input.ragged import offsets_of
from crsklearn.trees._feature_table import FeatureTable
from crsklearn.trees._model import Found, Method, ValueKey
from crsklearn.trees.select._candidate_features import CandidateDescriptions
from crsklearn.trees.select._candidates import CandidateTexts
from crsklearn.trees.select._confidence import FieldConfidence
from crsklearn.trees.select._encoder import EncodedPage, number_features
from crsklearn.trees.select._evidence import (
    Steps,
    list_values,
    page_margin,
    scores_of,
    weigh_values,
)
from crsklearn.trees.select._fields import N_COLUMNS, Field, build_target, list_kinds
from crsklearn.trees.select._groups import Grouping
from crsklearn.trees.select._hints import Hints
from crsklearn.trees.select._new_sites import NewSiteConfidence, share_named
from crsklearn.trees.select._options import list_options
from crsklearn.trees.select._row_sets import NO_ROW_SETS, RowSetFinder
from crsklearn.trees.select._rules import PAGE, FieldRule, breaks_of
from crsklearn.trees.select._steps import SelectedValue
from crsklearn.trees.select._task import SelectionTask


class TaskShape(NamedTuple):
    """The arguments of `SelectionTask` that do not depend on its pages."""

    kinds: NDArray[np.int32]  # by field, like the next two
    first_columns: NDArray[np.int32]
    n_rules: NDArray[np.int32]
    n_features: int
    pools_copies: bool


@dataclass(frozen=True, kw_only=True)
class Selecting(Method):
    kind, batch_leaves = "selecting", 1  # so that a page stays in the processor's cache

    fields: list[Field]
    rules: list[FieldRule]
    candidate_kinds: int  # those that are worth a look, as `CandidateTexts` takes them
    #: Whether a value has the evidence of all its copies, or only that of the best.
    pools_copies: bool
    table: FeatureTable
    confidence: FieldConfidence
    #: What takes its place on other layouts, if the examples have few.
    new_sites: NewSiteConfidence | None

    def check_stored(self) -> None:
        for rule in self.rules:
            check_range("field of a rule", rule.field, range(len(self.fields)))

    @property
    def makes_records(self) -> bool:
        return self.target_format.is_record or not any(field.is_list for field in self.fields)

    def read(self, document: Any, index: int) -> Source:
        return self.reader.read(document, index, self._extra_leaves)

    def convert(self, model: EngineModel, sources: list[Source]) -> Iterable[Element]:
        for source in sources:
            model.play(task := self.task([page := self.encode(source)]))
            yield self.assemble(self.list_values(source, page, task.output(0)))

    def find(self, model: EngineModel, sources: list[Source]) -> Iterator[Found]:
        for source in sources:
            task = self.task([page := self.encode(source)])
            decisions = model.policy.record(task, np.zeros(1, np.int64), model.beam_size)
            values = self.list_values(source, page, steps := task.output(0))
            scores = scores_of(decisions, 0, steps)
            is_known = self.knows_layout(source)
            new_sites = None if is_known else self.new_sites
            confidence = new_sites or self.confidence
            rated, support = self.rate(confidence, page, steps, values, scores, is_known)
            if new_sites:
                of_page = new_sites.of_page(source, support, share_named(page, steps, self.fields))
            else:
                of_page = self.confidence.of_page(page_margin(steps, scores), support)
            found: dict[ValueKey, tuple[float, list[int]]] = {
                (item, None): (of_page * sure, read) for item, (sure, read) in enumerate(rated)
            }
            yield Found(page.source, found, of_page > 0.5, partial(self.assemble, values))

    def rate(
        self,
        confidence: FieldConfidence | NewSiteConfidence,
        page: EncodedPage,
        steps: Steps,
        values: Iterable[SelectedValue],
        scores: list[Floats],
        is_known_layout: bool,
    ) -> tuple[list[tuple[float, list[int]]], float]:
        """Give each value's confidence and candidates, and the support that they give the page."""
        rated, support = list[tuple[float, list[int]]](), 0.0
        for _, weighed in weigh_values(page, steps, values, self.fields, scores):
            own, evidence = zip(*weighed, strict=True)
            taken = (
                page.options["candidate"][[steps[at].taken for at in each.steps]] for each in own
            )
            read = [each[each > 0].tolist() for each in taken]  # candidate 0 gives only constants
            sure = confidence.of(own[0].field, evidence, is_known_layout, any(read)).tolist()
            rated += zip(sure, read, strict=True)
            support += max(sure) * any(read) / len(self.fields)
        # A constant is no surer than the values that show the page to be of its kind.
        best = max((sure for sure, read in rated if read), default=float(self._has_only_constants))
        return [(sure if read else min(sure, best), read) for sure, read in rated], support

    def with_table(self, table: FeatureTable) -> Self:
        return replace(self, table=table)

    def encode(self, source: Source, *, grow: bool = False) -> EncodedPage:
        candidates = CandidateTexts(source, self._extra_leaves, self.candidate_kinds, self._listed)
        texts, grouping = candidates.source, Grouping(candidates)
        described = CandidateDescriptions(candidates, grouping, PAGE in self._extra_leaves)
        row_sets, of_row_sets = NO_ROW_SETS, list[list[str]]()
        if any(field.rows for field in self.fields):
            row_sets, of_row_sets = RowSetFinder(source).find()
        firsts, features = number_features(self.table, described, texts, of_row_sets, grow=grow)
        rows = grouping.table
        options = list_options(texts, rows, self._rules_by_field, self.fields)
        has_unit = [isinstance(each, Number) and each.has_unit for _, each, _ in self.rules]
        hints = Hints(candidates, grouping, [field.path[-1] for field in self.fields], has_unit)
        table = hints.table(*options[:2], [at for at, f in enumerate(self.fields) if not f.is_list])
        parents = np.array(texts.parents, np.int32)
        return EncodedPage(texts, parents, rows, firsts, features, *options, table, row_sets)

    def task(self, pages: list[EncodedPage]) -> SelectionTask:
        return SelectionTask(pages, *self.shape())

    def shape(self) -> TaskShape:
        kinds = list_kinds(self.fields)
        first_columns = offsets_of([N_COLUMNS[kind] for kind in kinds])
        n_rules = np.bincount([rule.field for rule in self.rules], minlength=len(self.fields))
        arrays = np.array(kinds, np.int32), first_columns.astype(np.int32), n_rules.astype(np.int32)
        return TaskShape(*arrays, len(self.table.features), self.pools_copies)

    def list_values(self, source: Source, page: EncodedPage, steps: Steps) -> list[SelectedValue]:
        """Leave out a number or date that sites read differently, unless this site is known."""
        found = list_values(page, steps, self.fields)
        values = [each for each in found if not self._is_contradicted(page, each, steps)]
        clear = [
            each for each in values if not self._is_ambiguous(page, steps[each.steps[0]].taken)
        ]
        # Features of a single page are not learned, so one example does not teach its site's way.
        return values if clear == values or self.confidence.layouts.count(source) > 1 else clear

    def assemble(self, values: list[SelectedValue], without: Collection[ValueKey] = ()) -> Element:
        kept = {item: each for item, each in enumerate(values) if (item, None) not in without}
        return build_target(self.fields, kept)

    def _is_contradicted(self, page: EncodedPage, value: SelectedValue, steps: Steps) -> bool:
        """Tell whether it is a constant, and the page spells out only others of its category."""
        candidates = page.options["candidate"]
        if candidates[steps[value.steps[0]].taken]:
            return False
        options = range(*page.first_options[value.field : value.field + 2])
        read = {page.pieces_of(option)[0] for option in options if candidates[option]}
        category = {each.arguments[0] for _, each in self._rules_by_field[value.field][PAGE]}
        return value.text not in read and not read.isdisjoint(category)

    def _is_ambiguous(self, page: EncodedPage, option: int) -> bool:
        """Tell whether another site's decimal mark or order of dates would give another value."""
        row = page.options[option]
        readings = (each.apply(page.source, row["candidate"]) for each in self._rivals[row["rule"]])
        return any(found != page.pieces_of(option) for found in readings if found)

    @cached_property
    def _has_only_constants(self) -> bool:
        return all(rule.leaves == {PAGE} for rule in self.rules)

    @cached_property
    def _extra_leaves(self) -> frozenset[Selector]:
        return breaks_of(self.reader.semantics).union(*(rule.leaves for rule in self.rules))

    @cached_property
    def _listed(self) -> frozenset[Selector]:
        """The selectors of the fields that have many values on a page."""
        return frozenset().union(*(r.leaves for r in self.rules if self.fields[r.field].repeats))

    @cached_property
    def _rules_by_field(self) -> list[dict[Selector, tuple[tuple[int, Operation], ...]]]:
        found: list[dict[Selector, Any]] = [{} for _ in self.fields]
        for number, (field, operation, selectors) in enumerate(self.rules):
            for selector in selectors:
                found[field][selector] = (*found[field].get(selector, ()), (number, operation))
        return found

    @cached_property
    def _rivals(self) -> list[set[Operation]]:
        """For each rule, the same under the conventions of the other rules of its field."""
        by_field = defaultdict(list)
        for field, operation, _ in self.rules:
            by_field[field].append(operation)
        return [
            {with_convention_of(other, own) for other in by_field[field]} - {own}
            for field, own, _ in self.rules
        ]
