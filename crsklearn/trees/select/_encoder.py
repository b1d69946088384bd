"""A page as the arrays that the task reads: its candidates' features, and each field's options."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn._input.ragged import offsets_of
from crsklearn.trees._combine import FIRST_BAG, combine
from crsklearn.trees._feature_table import FeatureTable, Numbers, compile_templates
from crsklearn.trees.select._candidate_features import (
    BAGS,
    COLUMNS,
    ROWS_BAG,
    CandidateDescriptions,
)
from crsklearn.trees.select._row_sets import RowSets

# Stored models number templates by position, so new ones go last.
TEMPLATES = [
    *COLUMNS,
    "word1 word2",
    "kind form",
    "kind tag",
    "form tag",
    "kind length",
    "tag parent_tag",
    "tag parent_tag grandparent_tag",
    "kind node",
    "kind node parent",
    "node parent grandparent",
    "tag length",
    "tag links",
    "length links",
    "length char-1",
    "group_in_meta length",
    "kind path form",
    "path index parent_index",
    "path before",
    "path pattern",
    "node before",
    # Repeated, so that on a site that the examples have, its markup outvotes the general rules.
    *["kind path form", "path before", "path index parent_index"] * 3,
]
_TEMPLATES = compile_templates(TEMPLATES, COLUMNS)
#: A candidate's values take several times the memory of its features, so they come in parts.
_AT_ONCE = 2048


def _numbers(names: str) -> list[int]:
    """List the templates and bags of these names, as the keys of features number them."""
    wanted = names.split(", ")
    templates = [at for at, each in enumerate(TEMPLATES) if each in wanted]
    return templates + [FIRST_BAG + bag for bag, name in BAGS.items() if name in wanted]


#: What a few sites share by chance misleads on others. Only these features are worth that risk.
PORTABLE = _numbers(
    "word, word1, word-1, pattern, char1, char-1, length, length_from, n_commas, trigram, "
    "shape_trigram, n_digits, digits, n_words, word_before, kind, form, tag, inner_tag, links, "
    "attribute, inner_attribute, in_title, words_of_title, heading, from_heading, heading_word, "
    "n_texts, group_length_from, title_words_in_group_over, rows, page_has"
)
#: A list is known by what holds it, so it needs these too.
OF_LISTS = _numbers("within, parent_attribute, parent_tag, parent_links_from")
#: These cannot mislead, since no other site has them.
OF_ONE_SITE = _numbers("path, kind path form, path index parent_index, path before, path pattern")


class EncodedPage(NamedTuple):
    """An option is a candidate and a rule that gives one or more pieces of it."""

    source: Source  # with the candidates as its leaves
    parents: NDArray[np.int32]  # by node
    candidates: NDArray[Any]  # with the columns of `CandidateRow`
    first_features: NDArray[np.int64]  # by node, then by candidate, and then by set of rows
    features: NDArray[np.int32]
    first_options: NDArray[np.int32]  # by field
    options: NDArray[Any]  # by field, candidate and rule, with the columns of `Option`
    results: list[tuple[str, ...]]  # the pieces, by an option's `value`
    hints: NDArray[np.float32]  # by option
    row_sets: RowSets

    def pieces_of(self, option: int) -> tuple[str, ...]:
        return self.results[int(self.options["value"][option])]

    def values_of(self, field: int) -> NDArray[np.int32]:
        return self.options["value"][self.first_options[field] : self.first_options[field + 1]]

    def values_with(self, texts: set[str], *, only: bool = False) -> list[int]:
        """List the values that have one of these pieces, or else `only` such."""
        if only:
            return [at for at, pieces in enumerate(self.results) if texts.issuperset(pieces)]
        return [at for at, pieces in enumerate(self.results) if not texts.isdisjoint(pieces)]


def number_features(
    table: FeatureTable,
    described: CandidateDescriptions,
    source: Source,
    of_row_sets: list[list[str]],
    *,
    grow: bool,
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Return `first_features` and `features`."""
    sizes, features = [], bytearray()  # which grows without a copy

    def add(templates: Numbers, cells: Numbers, owners: Numbers, bagged: Numbers) -> None:
        itself = np.arange(len(cells), dtype=np.int32)[:, None]
        counts, ids = combine(table.features, templates, cells, itself, owners, bagged, grow)
        sizes.append(counts)
        features.extend(ids.data)

    def add_bags(n_owners: int, owners: Numbers, bagged: Numbers) -> None:
        add(_TEMPLATES[:0], np.zeros((n_owners, 1), np.int32), owners, bagged)

    spelled, owners, bagged = described.of_nodes()
    add_bags(len(source.tags), owners, table.number_values(spelled, grow=grow).take(bagged))
    for first in range(0, len(source.texts), _AT_ONCE):
        end = min(first + _AT_ONCE, len(source.texts))
        spelled, cells, owners, bagged = described.of_candidates(first, end)
        numbers = table.number_values(spelled, grow=grow)
        add(_TEMPLATES, numbers.take(cells), owners, numbers.take(bagged))
    if of_row_sets:
        numbers = table.number_values([each for own in of_row_sets for each in own], grow=grow)
        of_sets = [(at, ROWS_BAG) for at, own in enumerate(of_row_sets) for _ in own]
        add_bags(len(of_row_sets), np.array(of_sets, np.int32), numbers)
    return offsets_of(np.concatenate(sizes)), np.frombuffer(features, np.int32)
