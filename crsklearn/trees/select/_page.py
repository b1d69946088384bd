"""A page as the arrays that the task reads: its runs, their groups, and each field's options."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn._input.ragged import offsets_of
from crsklearn.trees.select._encoder import RunFeatures
from crsklearn.trees.select._options import list_options
from crsklearn.trees.select._rules import Slot, slots_of

Indices = NDArray[np.int32]
#: Some columns of `Page.runs` and of `Page.options`. `_lists.pxd` and `_options.pxd` have them all.
FIRST_PART, END_PART, GROUP, KIND, TEXT = 0, 1, 4, 6, 7
RUN, RULE, FIRST_PIECE, N_PIECES, VALUE = range(5)


class Page(NamedTuple):
    """An option is a run and a rule that gives one or more pieces of it."""

    first_features: NDArray[np.int64]  # by node, and then by run
    features: Indices
    parents: Indices  # by node
    runs: Indices
    first_options: Indices  # by field
    options: Indices  # by field, run and rule
    pieces: list[str]


def make_page(
    runs: Source, features: RunFeatures, rules: list[dict[Slot, Any]], is_list: list[bool]
) -> Page:
    """`rules` and `is_list` are what `list_options` takes."""
    parents, bounds = np.array(runs.parents, np.int32), features.runs[:, [FIRST_PART, END_PART]]
    options = list_options(runs, bounds, slots_of(runs), rules, is_list)
    return Page(offsets_of(features.counts), features.ids, parents, features.runs, *options)


def pieces_of(page: Page, option: int) -> list[str]:
    first, size = page.options[option, FIRST_PIECE : N_PIECES + 1].tolist()
    return page.pieces[first : first + size]
