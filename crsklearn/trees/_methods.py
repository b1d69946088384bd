"""Whether a tree transformer builds its targets or selects their values."""

from crsklearn._documents.layouts import group_by_layout
from crsklearn.trees._limits import TooVariedError
from crsklearn.trees._pairs import Pairs
from crsklearn.trees.build._training import BuildingSet
from crsklearn.trees.select._fields import find_fields
from crsklearn.trees.select._training import SelectingSet

#: Fewer layouts show too little of what sites have in common.
_FEWEST_LAYOUTS = 3
#: The more layouts, the likelier a model is meant for other sites, where only selecting works.
#: So for each one, building must give back this much more of the values to be chosen.
_MARGIN = 0.01
#: So many, with hardly two pages of one, are surely meant for other sites.
_MANY_LAYOUTS = 5
_NOT_FLAT = (
    "The pages have many layouts, but the targets hold lists of dicts or of lists. So the model is "
    "only for these layouts. To convert other sites, give each field one value or a list of values."
)


def prepare(pairs: Pairs, *, collapsed: bool) -> BuildingSet | SelectingSet:
    """Select from pages of several layouts into flat records, and build everything else."""
    may_select = pairs.reader.is_html and not (collapsed or pairs.dtd)
    fields = find_fields(pairs.targets, pairs.target_format.is_json) if may_select else None
    may_warn = may_select and pairs.target_format.is_json
    layouts = group_by_layout(pairs.sources) if fields or may_warn else []
    if (n_layouts := len(set(layouts))) < _FEWEST_LAYOUTS:
        return BuildingSet(pairs, collapsed=collapsed)
    is_scattered = 2 * n_layouts > len(layouts)
    if not fields:
        building = BuildingSet(pairs)
        if is_scattered and n_layouts >= _MANY_LAYOUTS:
            building.warnings.append(_NOT_FLAT)
        return building
    selecting = SelectingSet(pairs, fields, layouts)
    # Building knows more ways to make a value, but learns them only from several pages of a layout.
    needed = selecting.audit.verbatim + _MARGIN * n_layouts
    if needed >= 1 or is_scattered:
        return selecting
    try:
        building = BuildingSet(pairs)
    except TooVariedError:  # selecting takes more fields
        return selecting
    return building if building.explained > needed else selecting
