"""The probability that a value is right.

It is that of the decisions which gave the value, times how similar the document is to the
examples, times how similar the value is. The last two are needed because a linear model is as sure
of a page unlike any example as of one just like them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from crsklearn._documents.layouts import Layouts
from crsklearn._documents.source import Source
from crsklearn._engine.decoding.decisions import Decisions
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._items import LABEL, LEAF, PIECE, Items, texts_by_parent
from crsklearn.trees.build._traits import FieldTraits, TraitFinder, induce_traits
from crsklearn.trees.build.alignment._example import Example
from crsklearn.trees.build.schema._schema import Schema
from crsklearn.trees.build.task._tree import TEXT


class Choices:
    """How probable the choice of each leaf's operations was, and that of each piece's place."""

    def __init__(self, decisions: Decisions, n_leaves: int, n_pieces: int) -> None:
        starts, widths = decisions.bounds[:-1], np.diff(decisions.bounds)
        scores = decisions.scores.astype(np.float64) / settings.TEMPERATURE
        odds = np.exp(np.minimum(scores - scores[starts + decisions.columns].repeat(widths), 50))
        chosen = 1 / np.add.reduceat(np.nan_to_num(odds, nan=1), starts) if len(starts) else odds
        subjects = decisions.subjects
        on_leaf, on_piece = (
            (subjects >= 0) & (subjects % 2 == 0),
            (subjects >= 0) & (subjects % 2 == 1),
        )
        # A leaf's last decision is to go on to the next, which casts no doubt on its values.
        places = np.flatnonzero(on_leaf)
        is_last = np.diff(subjects[places], append=-1) != 0
        on_leaf[places[is_last & (np.diff(subjects[places], prepend=-1) == 0)]] = False
        self.leaves, self.pieces = np.ones(n_leaves), np.ones(n_pieces)
        np.minimum.at(self.leaves, subjects[on_leaf] // 2, chosen[on_leaf])
        np.minimum.at(self.pieces, subjects[on_piece] // 2, chosen[on_piece])

    def of(self, items: Items, first_leaf: int) -> NDArray[np.float64]:
        """Give a probability to each item that is a text."""
        found, is_text = np.ones(len(items)), items[:, LABEL] == TEXT
        texts = items[is_text]
        found[is_text] = self.leaves[texts[:, LEAF] + first_leaf] * self.pieces[texts[:, PIECE]]
        return found


def near_misses(decisions: Decisions) -> dict[int, float]:
    """List the leaves that were skipped by a small lead, with the probability of using each."""
    subjects, (_, firsts) = decisions.subjects, np.unique(decisions.subjects, return_index=True)
    starts, skips = decisions.bounds[:-1], decisions.bounds[1:] - 1
    others = decisions.scores.copy()
    others[skips] = -np.inf
    leads = decisions.scores[skips] - np.maximum.reduceat(others, starts)
    is_near = (
        (subjects >= 0)
        & (subjects % 2 == 0)
        & (starts + decisions.columns == skips)
        & (leads < settings.SHORTFALL)
    )
    near = sorted(firsts[is_near[firsts]], key=leads.__getitem__)
    return {
        int(subjects[each]) // 2: float(expit(-leads[each] / settings.TEMPERATURE)) for each in near
    }


@dataclass(frozen=True)
class Similarity:
    """What the examples look like."""

    layouts: Layouts
    fields: list[FieldTraits]  # by label

    @classmethod
    def induce(cls, examples: Sequence[Example], schema: Schema) -> Self:
        layouts = Layouts.induce([example.source for example in examples])
        return cls(layouts, induce_traits(examples, schema))

    def of(
        self, items: Items, source: Source, paths: list[str], pieces: list[str]
    ) -> dict[int, float]:
        """Rate each element that holds a value."""
        finder = TraitFinder(source, paths, set(items[items[:, LABEL] == TEXT, LEAF].tolist()))
        found, of_layout = {}, self.layouts.similarity(source)
        for parent, texts in texts_by_parent(items).items():
            field = self.fields[items[parent, LABEL]]
            text = " ".join(pieces[piece] for piece in items[texts, PIECE].tolist())
            traits = finder.traits(items[texts, LEAF].tolist(), text, field.is_single)
            found[parent] = of_layout * field.similarity(traits)
        return found
