"""Whether a tree transformer builds its targets, selects their values, or does both."""

import warnings
from collections import Counter
from contextlib import suppress

from crsklearn._documents.layouts import group_by_layout
from crsklearn._estimator.limits import TooManyChoicesError
from crsklearn.trees._pairs import Pairs
from crsklearn.trees._training import TreeTrainingSet
from crsklearn.trees.build._training import BuildingSet
from crsklearn.trees.select._fields import NotFlatError, find_fields
from crsklearn.trees.select._training import SelectingSet

#: Building cannot learn so many layouts at once, nor a few with hardly two pages of one.
_MANY_LAYOUTS, _FEW_LAYOUTS = 10, 3
#: More pages of a layout teach next to nothing about other sites.
_PAGES_FOR_OTHER_SITES = 20


def prepare(
    pairs: Pairs, method: str = "auto", *, collapsed: bool = False
) -> tuple[TreeTrainingSet, TreeTrainingSet | None]:
    """Give what the model learns from, and what a second one for other sites does, if any.

    Building knows more ways to make a value, but only for layouts of which it has several pages.
    """
    if method == "selecting":
        return SelectingSet(pairs, find_fields(pairs), group_by_layout(pairs.sources)), None
    if method == "building" or collapsed or pairs.dtd or not pairs.reader.varies_by_site:
        return BuildingSet(pairs, collapsed=collapsed), None
    layouts, selecting = group_by_layout(pairs.sources), None
    n_layouts = len(set(layouts))
    is_scattered = n_layouts >= (_FEW_LAYOUTS if 2 * n_layouts > len(layouts) else _MANY_LAYOUTS)
    try:
        fields = find_fields(pairs)
    except NotFlatError as error:
        if is_scattered and n_layouts > _FEW_LAYOUTS + 1 and pairs.target_format.is_record:
            message = f"The pages have many layouts, but the model is only for these. {error}"
            warnings.warn(message, UserWarning, stacklevel=5)
        return BuildingSet(pairs), None
    if is_scattered or (pairs.reader.semantics.is_typeset and len(layouts) > 1):
        return SelectingSet(pairs, fields, layouts), None
    if len(few := _first_of_each(layouts)) > 1:
        with suppress(TooManyChoicesError):
            selecting = SelectingSet(pairs.take(few), fields, [layouts[at] for at in few])
    try:
        return BuildingSet(pairs), selecting and selecting.only_for_other_sites()
    except TooManyChoicesError:  # selecting takes more fields
        if selecting is None:
            raise
        return SelectingSet(pairs, fields, layouts), None


def _first_of_each(layouts: list[int]) -> list[int]:
    kept, seen = [], Counter[int]()
    for index, layout in enumerate(layouts):
        seen[layout] += 1
        kept += [index] * (seen[layout] <= _PAGES_FOR_OTHER_SITES)
    return kept
