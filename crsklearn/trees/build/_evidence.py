"""The probability that a built value is right.

A first estimate is that of the decisions which gave the value, times how similar the document is to
the examples, times how similar the value is. The last two are needed because a linear model is as
sure of a page unlike any example as of one just like them. A calibrator corrects that estimate.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np

from crsklearn._calibration import Calibrator, Floats
from crsklearn._documents.layouts import Layouts
from crsklearn._documents.source import TEXT, Source
from crsklearn._documents.values.operations import Constant, Operation
from crsklearn.trees._fixed_texts import find_fixed_texts
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._constraints import usual_fields
from crsklearn.trees.build._items import (
    LABEL,
    LEAF,
    OPERATION,
    PARENT,
    PIECE,
    Items,
    texts_by_parent,
)
from crsklearn.trees.build._traits import FieldTraits, TraitFinder, induce_traits
from crsklearn.trees.build.alignment._example import (
    Example,
    Node,
    Origin,
    TargetText,
    repeating_places,
)
from crsklearn.trees.build.schema._schema import Schema

_MOST_TEMPLATE_TEXTS = 100
_LEAST_DOUBT = 1e-12


class Evidence(NamedTuple):
    """More of any but the last speaks for the value."""

    estimate: float  # as log odds
    if_renamed: float  # how much that would rise if classes and ids were ignored
    renamed: float  # how much more alike its document is without them, if its tags are known
    traits: float  # the logarithm of the value's own similarity
    reliability: float  # the logarithm of its field's
    fields: float  # minus the share of the usual fields that the document or row lacks
    template: float  # minus the share of the template's texts that it lacks
    both: float  # minus the product of those shares, or the first if it is most
    constant: float = 1.0


class Weighed(NamedTuple):
    """A value that has been built."""

    element: int
    texts: list[int]  # its items
    evidence: Evidence


@dataclass(frozen=True)
class ValueConfidence:
    """What the examples look like, and how much each kind of likeness counts."""

    layouts: Layouts
    bare_layouts: Layouts
    template: list[int]  # the hashes of texts that nearly all examples have
    #: The labels that all examples have with the same constant, and the texts that those need.
    unvarying: list[int]
    fixed_texts: list[str]
    usual_fields: list[int]
    row_fields: list[tuple[int, list[int]]]  # the same, for each label of rows
    fields: list[FieldTraits]  # by label
    calibrator: Calibrator

    @classmethod
    def induce(cls, examples: Sequence[Example], schema: Schema) -> Self:
        sources = [example.source for example in examples]
        unvarying = _unvarying(examples, schema)
        read = ([origin.leaf for origin, _ in _read(example)] for example in examples)
        return cls(
            Layouts.induce(sources, is_bare=sources[0].semantics.is_typeset),
            Layouts.induce(sources, is_bare=True),
            _template(examples),
            unvarying,
            find_fixed_texts(sources, read) if unvarying else [],
            [schema.label_ids[label] for label in usual_fields(examples)],
            _row_fields(examples, schema),
            induce_traits(examples, schema),
            Calibrator(np.array(settings.PRIOR)),
        )

    def weigh(
        self,
        items: Items,
        source: Source,
        paths: list[str],
        pieces: list[str],
        operations: list[Operation],
        chosen: Floats,
    ) -> tuple[list[Weighed], bool]:
        """Also tell whether the document is like the examples. `chosen` is by item."""
        by_element, labels = texts_by_parent(items), items[:, LABEL].tolist()
        leaves, piece_of = items[:, LEAF].tolist(), items[:, PIECE].tolist()
        row_fields = dict(self.row_fields)
        of_layout = self.layouts.similarity(source)
        of_bare = max(of_layout, self.bare_layouts.similarity(source)) if of_layout < 1 else 1.0
        no_fields = _share_missing(self.usual_fields, {labels[each] for each in by_element})
        no_template = _share_missing(self.template, _hashes(source) if self.template else set())
        is_other = 1.0 if no_fields > 0.5 else no_template
        has_cues = not self.fixed_texts or set(source.texts).issuperset(self.fixed_texts)

        # What is taken from an unknown place does not account for the text there.
        used = {
            leaves[text]
            for element, texts in by_element.items()
            for text in texts
            if len(texts) > 1 or paths[leaves[text]] in self.fields[labels[element]].seen["path"]
        }
        parents, filled = items[:, PARENT].tolist(), defaultdict(set)
        for element in by_element:
            filled[parents[element]].add(labels[element])
        finder, chances, found = TraitFinder(source, paths, used), chosen.tolist(), []
        for element, texts in by_element.items():
            field, text = self.fields[labels[element]], " ".join(pieces[piece_of[t]] for t in texts)
            operation = operations[items[texts[0], OPERATION]]
            traits = finder.traits(
                [leaves[each] for each in texts], text, field.is_single, operation
            )
            similar = forgiven = field.similarity(traits)
            has_known_tags = traits["tags"] in field.seen["tags"]
            if similar < 1 and has_known_tags:
                forgiven = field.similarity(traits | {"path": ""})
            sure = field.reliability * min(chances[each] for each in texts)
            sure *= has_cues or labels[element] not in self.unvarying
            estimate = _log_odds(sure * of_layout * similar)
            if_renamed = _log_odds(sure * of_bare * forgiven) - estimate
            row = parents[element]
            no_own = _share_missing(row_fields.get(labels[row], []), filled[row])
            # A constant has no evidence of its own, so it needs all the other fields.
            lacking = ceil(no_fields) if isinstance(operation, Constant) else max(no_fields, no_own)
            of_page = -lacking, -no_template, -is_other * (no_fields and lacking)
            renamed = (of_bare - of_layout) * has_known_tags
            evidence = Evidence(
                estimate, if_renamed, renamed, log(forgiven), log(field.reliability), *of_page
            )
            found.append(Weighed(element, texts, evidence))
        is_alike = of_layout > settings.FAMILIAR or (
            not no_fields and min(self.of(found), default=0) > settings.FAMILIAR
        )
        is_familiar = is_alike and 1 - no_fields * is_other > settings.FAMILIAR
        return found, is_familiar and "renamed" not in source.memo

    def of(self, values: Sequence[Weighed]) -> list[float]:
        rows = np.array([each.evidence for each in values]).reshape(-1, len(Evidence._fields))
        return list(map(float, self.calibrator.confidences(rows)))


def _log_odds(probability: float) -> float:
    return log(max(probability, _LEAST_DOUBT) / max(1 - probability, _LEAST_DOUBT))


def _share_missing(usual: list[int], found: set[int]) -> float:
    return sum(each not in found for each in usual) / max(len(usual), 1)


def _hashes(source: Source, but: set[int] | None = None) -> set[int]:
    leaves = (leaf for leaf, kind in enumerate(source.kinds) if kind == TEXT)
    texts = {source.texts[leaf] for leaf in leaves if not (but and leaf in but)}
    return {crc32(text.encode(errors="replace")) for text in texts}


def _row_fields(examples: Sequence[Example], schema: Schema) -> list[tuple[int, list[int]]]:
    repeating, ids = repeating_places(examples), schema.label_ids
    rows = defaultdict[int, dict[Node, set[int]]](dict)
    for value in (value for example in examples for _, value in example.explained):
        if (row := value.parent.parent) and row.place in repeating:
            rows[ids[row.label]].setdefault(row, set()).add(ids[value.parent.label])
    return [(label, sorted(set.intersection(*own.values()))) for label, own in rows.items()]


def _read(example: Example) -> list[tuple[Origin, TargetText]]:
    return [pair for pair in example.explained if not isinstance(pair[0].operation, Constant)]


def _unvarying(examples: Sequence[Example], schema: Schema) -> list[int]:
    found = [{(v.parent.label, o.operation) for o, v in each.explained} for each in examples]
    n_ways = Counter(label for label, _ in set().union(*found))
    return sorted(
        schema.label_ids[label]
        for label, operation in set.intersection(*found)
        if isinstance(operation, Constant) and n_ways[label] == 1
    )


def _template(examples: Sequence[Example]) -> list[int]:
    counts = Counter[int]()
    for example in examples:
        counts.update(_hashes(example.source, {origin.leaf for origin, _ in example.explained}))
    least = max(2, settings.IN_TEMPLATE * len(examples))
    return sorted(each for each, count in counts.items() if count >= least)[:_MOST_TEMPLATE_TEXTS]
