"""Whether a tree transformer builds its targets or selects their values."""

from crsklearn.trees._pairs import Pairs
from crsklearn.trees._training import BuildingSet
from crsklearn.trees.confidence._layouts import group_by_layout
from crsklearn.trees.selection._fields import find_fields
from crsklearn.trees.selection._training import SelectingSet

#: Fewer layouts show too little of what sites have in common.
_FEWEST_LAYOUTS = 3
#: Building is tried as well where selecting leaves more of the values untraced.
_TOLERANCE = 0.02


def prepare(pairs: Pairs, *, collapsed: bool) -> BuildingSet | SelectingSet:
    """Select from pages of several layouts into flat records, and build everything else."""
    may_select = pairs.reader.is_html and not (collapsed or pairs.dtd)
    fields = find_fields(pairs.targets, pairs.target_format.is_json) if may_select else None
    layouts = group_by_layout(pairs.sources) if fields else []
    if not fields or (n_layouts := len(set(layouts))) < _FEWEST_LAYOUTS:
        return BuildingSet(pairs, collapsed=collapsed)
    selecting = SelectingSet(pairs, fields, layouts)
    # Building knows more ways to make a value, but learns them only from several pages of a layout.
    if selecting.explained >= 1 - _TOLERANCE or 2 * n_layouts > len(layouts):
        return selecting
    building = BuildingSet(pairs)
    return building if building.explained > selecting.explained + _TOLERANCE else selecting
