"""The features that join a leaf to the state of the target. The task and its explainer read these.

Each has a number, which stored keys hold and which must never change, and up to three parts. A part
is a field of `Parts` in `_task.pyx`. With ":n" after it, a larger value counts as n.
"""

#: For every decision on a leaf.
LEAF = {
    1: "operation piece",
    2: "operation path",
    3: "operation node",
    4: "last_parent gap:4",
    5: "last_parent parent_before",
    6: "last_parent gap:4 node",
    7: "last_parent path",
    8: "last_parent pattern",
    9: "last_parent word1",
    10: "last_parent last_char char1",
}
#: For the moves from an open element. Each names that, since its tag gives the columns a meaning.
ELEMENT = {
    1: "in_label in_parent last_child",
    2: "in_tag in_parent in_grandparent",
    3: "in_tag last_child",
    4: "in_tag last_child child_before",
    5: "in_tag last_child pattern",
    6: "in_tag last_child word1",
    7: "in_tag last_child node",
    8: "in_tag last_child last_char",
    9: "in_tag in_parent word1",
    10: "in_tag in_parent pattern",
    11: "in_tag n_children:6 closes:3",
    12: "in_tag fork lead",
    13: "in_tag fork branch",
    14: "in_tag opening_word n_children:3",
}
#: In the same row, once for each label among the element's children.
CHILD = {0: "has_child in_tag"}
#: For whether to start from an open element at all.
START = {
    1: "closes ups",
    2: "lead child_lead climb:2",
    3: "in_tag lead climb:2",
    4: "fork lead",
    5: "fork branch child_fork",
    6: "in_tag height node",
    7: "last_child child_fork child_branch",
    8: "last_child child_lead child_height",
    9: "opening_path path closes:3",
    10: "in_tag opening_pattern pattern",
}


def parse(template: str) -> list[tuple[str, int]]:
    """Return each part's name and its largest value."""
    pairs = (part.partition(":") for part in template.split())
    return [(name, int(most or 2**31 - 1)) for name, _, most in pairs]
