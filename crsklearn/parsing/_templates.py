"""The parser's features. Each joins up to four atoms, and an atom is a place with an attribute.

Most follow Zhang and Nivre, "Transition-based Dependency Parsing with Rich Non-local Features".
Stored weights name a template by its number, so any change here is a change of the stored format.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.weights import Keys
from crsklearn.parsing._encoder import WORD_ATTRIBUTES, WordEncoder, nearest_attribute
from crsklearn.parsing._relations import Relations
from crsklearn.parsing._task import ATTRIBUTES, PLACES

#: Templates spell these places of the task in a shorter way.
_NEIGHBOURS = {"s0-1": "before_s0", "s0+1": "after_s0", "b0-1": "before_b0", "s1+1": "after_s1"}

MOVE_TEMPLATES = """
    s0.form s0.pos;  b0.form b0.pos;  s1.lemma s1.pos;  b1.lemma b1.pos;  b2.lemma;  b0.tag b1.tag

    s0.lemma b0.lemma;  s0.lemma b0.pos;  s0.pos b0.lemma;  s0.tag b0.tag
    s1.lemma s0.lemma;  s1.lemma s0.pos;  s1.pos s0.lemma;  s1.tag s0.tag
    s0.agreement b0.agreement s0.pos b0.pos;  s1.agreement s0.agreement s1.pos s0.pos

    s1.kind s0.kind b0.kind;  s0.kind b0.kind b1.kind;  s2.pos s1.pos s0.pos b0.pos
    s1.pos s0.pos b0.pos b1.pos;  s0.pos b0.pos b1.pos b2.pos;  b0.pos b1.pos b2.pos b3.pos
    s0.pos b0.pos b1.lemma;  s1.pos s0.pos b0.lemma

    s0.pos s0+1.pos b0-1.pos b0.pos;  s1.pos s1+1.pos s0-1.pos s0.pos;  s0-1.pos s0.pos b0.pos
    s0.kind b0.kind s0.distance;  s1.kind s0.kind s1.distance;  s0.pos b0.pos b0.distance

    s0.left_set s0.kind b0.pos;  s0.left_set s0.kind s1.pos;  s0.right_set s0.kind b0.pos
    b0.left_set b0.kind s0.pos;  s1.right_set s1.kind s0.pos;  s1.left_set s1.kind s0.pos

    s0l.lemma s0.pos s1.pos;  s0l.lemma s1.lemma;  s0l.lemma s0.pos b0.pos
    b0l.lemma b0.pos s0.pos;  b0l.lemma s0.lemma;  s0r.lemma s0.pos b0.pos
    s0l.lemma s1l.lemma s0.pos s1.pos;  s1r.lemma s1.pos s0.pos;  s0l2.lemma s0.pos s1.pos
    s2.pos s1.pos s0.pos s0l.lemma

    s0l.relation s0l2.relation s0.pos s1.pos;  s0r.relation s0r2.relation s0.pos b0.pos
    b0l.relation b0l2.relation b0.pos s0.pos;  s1r.relation s1r2.relation s1.pos s0.pos
    s0l.relation b0l.relation s0.pos b0.pos
"""

RELATION_TEMPLATES = """
    s0.form;  s0.lemma s0.pos head.pos;  s0.tag head.pos;  s0.kind head.tag
    head.lemma head.pos s0.kind;  s0.lemma head.lemma;  s0.pos head.pos head.distance
    s0.agreement head.agreement s0.pos head.pos

    s0.left_set s0.kind head.pos;  s0.right_set s0.pos head.pos
    head.left_set head.kind s0.pos;  head.right_set head.pos s0.pos
    s0l.lemma s0.pos head.pos;  s0l.lemma head.lemma;  s0l2.lemma s0.pos head.pos

    s0-1.pos s0.pos s0+1.pos head.pos;  s1.pos s0.pos b0.pos b1.pos;  s0.pos b0.lemma
"""

Atom = tuple[str, str]
_PADDING = len(PLACES) * len(ATTRIBUTES)


class ParserTemplates:
    """The templates for words with `columns`. The nearest attribute replaces a missing one."""

    def __init__(self, columns: Sequence[str]) -> None:
        moves, relations = (_parse(text, columns) for text in (MOVE_TEMPLATES, RELATION_TEMPLATES))
        #: By number. A key holds that in its lowest byte, with the fourth atom above it, and then
        #: the first three atoms.
        self.atoms = [*moves, *relations]
        rows = [
            [number, *map(_index, atoms), *[_PADDING] * (4 - len(atoms))]
            for number, atoms in enumerate(self.atoms)
        ]
        #: For the task, a row for each template: its number, and the indices of four atoms.
        self.moves, self.relations = np.split(np.array(rows, np.int32), [len(moves)])

    def renumber_values(self, heads: list[Keys], attribute: str, first: int) -> NDArray[np.int64]:
        """Close the gaps between an attribute's values from `first` on, in place.

        Return what each value was, less `first`.
        """
        has_it = np.zeros((256, 4), bool)
        for row, atoms in zip(has_it, self.atoms, strict=False):
            row[: len(atoms)] = [name == attribute for _, name in atoms]
        tables = [np.column_stack([keys[:, 1:], keys[:, 0] >> 8]) for keys in heads]
        masks = [has_it[k[:, 0] & 255] & (t >= first) for k, t in zip(heads, tables, strict=True)]
        used = np.unique(np.concatenate([t[m] for t, m in zip(tables, masks, strict=True)]))
        for keys, table, mask in zip(heads, tables, masks, strict=True):
            table[mask] = first + np.searchsorted(used, table[mask])
            keys[:, 1:], keys[:, 0] = table[:, :3], keys[:, 0] & 255 | table[:, 3] << 8
        return used.astype(np.int64) - first

    def name(self, key: Sequence[int], encoder: WordEncoder, relations: Relations) -> str:
        first, *values = map(int, key)
        return " ".join(
            f"{place}.{attribute}={_name_value(attribute, value, encoder, relations)}"
            for (place, attribute), value in zip(
                self.atoms[first & 255], [*values, first >> 8], strict=False
            )
        )


@cache
def templates_for(columns: tuple[str, ...]) -> ParserTemplates:
    return ParserTemplates(columns)


def _parse(text: str, columns: Sequence[str]) -> list[list[Atom]]:
    templates: dict[frozenset[Atom], list[Atom]] = {}
    for template in filter(str.strip, text.replace("\n", ";").split(";")):
        atoms = [_atom(name, columns) for name in template.split()]
        if all(attribute for _, attribute in atoms):
            templates.setdefault(frozenset(atoms), atoms)
    return list(templates.values())


def _atom(name: str, columns: Sequence[str]) -> Atom:
    """Split a name. The attribute is empty if nothing can stand in for it."""
    place, attribute = name.split(".")
    if attribute in WORD_ATTRIBUTES:
        attribute = nearest_attribute(attribute, columns) or ""
    return place, attribute


def _index(atom: Atom) -> int:
    place, name = atom
    return PLACES.index(_NEIGHBOURS.get(place, place)) * len(ATTRIBUTES) + ATTRIBUTES.index(name)


def _name_value(attribute: str, value: int, encoder: WordEncoder, relations: Relations) -> str:
    if attribute in WORD_ATTRIBUTES:
        return encoder.name(attribute, value)
    if attribute == "relation":
        return relations.name(value - 1) if value else "<none>"
    if attribute.endswith("_set"):
        bits = (bit for bit in range(32) if value >> bit & 1)
        return "{" + ",".join(relations.name(bit) if bit < 31 else "<rare>" for bit in bits) + "}"
    if attribute == "distance":
        return {5: "5-9", 10: "10+"}.get(value, str(value))
    return str(value)
