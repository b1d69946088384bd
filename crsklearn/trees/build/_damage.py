"""Damaged copies of the examples, on which building's confidence is fitted.

A model fits its examples, so those alone would show it no mistake.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crsklearn._documents.source import Source
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._renaming import rename
from crsklearn.trees.build.alignment._example import Example, NodeLabel, TargetText


class Copy(NamedTuple):
    source: Source
    leaves: Sequence[int]  # the number that each has in the example
    #: The values that it has, by label and text.
    values: Counter[tuple[NodeLabel, str]]
    #: The one label whose values it tells anything about, if it is not all of them.
    label: NodeLabel | None
    weight: float


def copies_of(example: Example, turn: int) -> Iterator[Copy]:
    """Yield the example itself and its copies. `turn` chooses the value to damage."""
    source, leaves = example.source, range(len(example.source.texts))
    values = Counter({value.parent: _key(value) for value in example.given}.values())
    yield Copy(source, leaves, values, None, 1.0)
    if source.semantics.naming_attributes:
        rename(renamed := source.copy(), lambda _, word: f"new-{word}")
        yield Copy(renamed, leaves, values, None, settings.RENAMED)
    read = [(each, each.origin.leaf) for each in example.given if each.origin and each.origin.leaf]
    if not read:
        return
    value, leaf = read[turn % len(read)]
    others = values - Counter([_key(value)])
    label, weight = value.parent.label, settings.DAMAGED * len(read)
    lacking, kept = source.copy(), [each for each in leaves if each != leaf]
    lacking.keep(kept)
    yield Copy(lacking, kept, others, label, weight)
    for other in [each for other, each in read if other.parent.label != label and each != leaf][:1]:
        mixed = source.copy()
        mixed.texts[leaf], mixed.raws[leaf] = source.texts[other], source.raws[other]
        yield Copy(mixed, leaves, others, label, weight)


def _key(value: TargetText) -> tuple[NodeLabel, str]:
    node = value.parent
    text = value.text if node.label.is_attribute else " ".join(node.element.text().split())
    return node.label, text
