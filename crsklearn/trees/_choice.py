"""Whether a tree transformer builds its targets or selects their values."""

import warnings

from crsklearn._documents.layouts import group_by_layout
from crsklearn._estimator.limits import TooManyChoicesError
from crsklearn.trees._pairs import Pairs
from crsklearn.trees._training import TreeTrainingSet
from crsklearn.trees.build._training import BuildingSet
from crsklearn.trees.select._fields import NotFlatError, find_fields
from crsklearn.trees.select._training import SelectingSet

#: Fewer layouts show too little of what sites have in common.
_FEWEST_LAYOUTS = 3
#: The more layouts, the likelier a model is meant for other sites, where only selecting works.
#: So for each one, building must give back this much more of the values to be chosen.
_MARGIN = 0.01
#: So many, with hardly two pages of one, are surely meant for other sites.
_MANY_LAYOUTS = 5


def prepare(pairs: Pairs, method: str = "auto", *, collapsed: bool = False) -> TreeTrainingSet:
    """ "auto" selects from pages of several layouts into flat records, and builds all else."""
    if method == "selecting":
        return SelectingSet(pairs, find_fields(pairs), group_by_layout(pairs.sources))
    if method == "building" or collapsed or pairs.dtd or not pairs.reader.varies_by_site:
        return BuildingSet(pairs, collapsed=collapsed)
    layouts = group_by_layout(pairs.sources)
    if (n_layouts := len(set(layouts))) < _FEWEST_LAYOUTS:
        return BuildingSet(pairs)
    is_scattered = 2 * n_layouts > len(layouts)
    try:
        selecting = SelectingSet(pairs, find_fields(pairs), layouts)
    except NotFlatError as error:
        if is_scattered and n_layouts >= _MANY_LAYOUTS and pairs.target_format.is_record:
            message = f"The pages have many layouts, but the model is only for these. {error}"
            warnings.warn(message, UserWarning, stacklevel=5)
        return BuildingSet(pairs)
    # Building knows more ways to make a value, but learns them only from several pages of a layout.
    needed = selecting.verbatim + _MARGIN * n_layouts
    if needed >= 1 or is_scattered:
        return selecting
    try:
        building = BuildingSet(pairs)
    except TooManyChoicesError:  # selecting takes more fields
        return selecting
    return building if building.audit.explained > needed else selecting
