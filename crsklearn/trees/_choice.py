"""Whether a tree transformer builds its targets, selects their values, or does both."""

import warnings
from collections import Counter
from contextlib import suppress

from crsklearn._documents.layouts import group_by_layout
from crsklearn._estimator.limits import TooManyChoicesError
from crsklearn.trees._pairs import Pairs
from crsklearn.trees._training import TreeTrainingSet
from crsklearn.trees.build._training import BuildingSet
from crsklearn.trees.select._fields import Field, NotFlatError, find_fields
from crsklearn.trees.select._settings import MANY_LAYOUTS
from crsklearn.trees.select._training import SelectingSet

#: With so many layouts, and hardly two pages of one, building has too little to learn any from.
_FEWEST_SCATTERED = 3
#: More layouts make building worse. For each, it must give back this much more of the values.
_MARGIN = 0.01
#: More pages of a layout teach next to nothing about other sites.
_PAGES_FOR_OTHER_SITES = 20


def prepare(
    pairs: Pairs, method: str = "auto", *, collapsed: bool = False
) -> tuple[TreeTrainingSet, TreeTrainingSet | None]:
    """Give what the model learns from, and what a second one for other sites does, if any.

    Building knows more ways to make a value, but learns them only from several pages of a layout.
    """
    if method == "selecting":
        return SelectingSet(pairs, find_fields(pairs), group_by_layout(pairs.sources)), None
    is_for_building = method == "building" or collapsed or pairs.dtd or len(pairs.sources) < 2
    if is_for_building or not pairs.reader.varies_by_site:
        return BuildingSet(pairs, collapsed=collapsed), None
    layouts = group_by_layout(pairs.sources)
    n_layouts = len(set(layouts))
    is_scattered = 2 * n_layouts > len(layouts) and n_layouts >= _FEWEST_SCATTERED
    try:
        fields = find_fields(pairs)
    except NotFlatError as error:
        if is_scattered and n_layouts >= MANY_LAYOUTS and pairs.target_format.is_record:
            message = f"The pages have many layouts, but the model is only for these. {error}"
            warnings.warn(message, UserWarning, stacklevel=5)
        return BuildingSet(pairs), None
    if pairs.reader.semantics.is_typeset:
        # No markup holds the rows of its tables together, which building does not need.
        selecting = SelectingSet(pairs, fields, layouts)
        has_rows = any(field.rows for field in fields)
        return (BuildingSet(pairs), selecting) if has_rows else (selecting, None)
    if is_scattered and n_layouts >= MANY_LAYOUTS:
        return SelectingSet(pairs, fields, layouts), None
    if n_layouts < MANY_LAYOUTS and not is_scattered:
        other = _for_other_sites(pairs, fields, layouts)
        return BuildingSet(pairs), other
    selecting = SelectingSet(pairs, fields, layouts)
    if (needed := selecting.verbatim + _MARGIN * n_layouts) < 1:
        with suppress(TooManyChoicesError):  # selecting takes more fields
            if (building := BuildingSet(pairs)).audit.explained > needed:
                return building, selecting
    return selecting, None


def _for_other_sites(pairs: Pairs, fields: list[Field], layouts: list[int]) -> SelectingSet | None:
    kept, seen = [], Counter[int]()
    for index, layout in enumerate(layouts):
        seen[layout] += 1
        if seen[layout] <= _PAGES_FOR_OTHER_SITES:
            kept.append(index)
    try:
        selecting = SelectingSet(pairs.take(kept), fields, [layouts[at] for at in kept])
    except TooManyChoicesError:
        return None
    selecting.folds = []  # they would only measure confidences for the examples' sites
    return selecting
