"""How probable the decisions of an episode were."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from crsklearn._engine.decoding.decisions import Decisions
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._items import LABEL, LEAF, PARENT, PIECE, Items
from crsklearn.trees.build.task._tree import TEXT


class Choices:
    """How probable the choice of each leaf's operations was, and that of each piece's place."""

    def __init__(self, decisions: Decisions, n_leaves: int, n_pieces: int) -> None:
        starts, widths = decisions.bounds[:-1], np.diff(decisions.bounds)
        # In place, since there is a score for each key at each value.
        odds = decisions.scores.astype(np.float64)
        odds -= decisions.scores[starts + decisions.columns].repeat(widths)
        odds[np.isnan(odds)] = 0
        odds /= settings.TEMPERATURE
        np.exp(np.minimum(odds, 50, out=odds), out=odds)
        chosen = 1 / np.add.reduceat(odds, starts) if len(starts) else odds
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

    def of(self, items: Items, first_leaf: int, columns: list[int]) -> NDArray[np.float64]:
        """Give a probability to each item that is a text.

        The fields in `columns` share a leaf, and the order of its operations makes no difference.
        """
        found, is_text = np.ones(len(items)), items[:, LABEL] == TEXT
        texts = items[is_text]
        is_column = np.isin(items[texts[:, PARENT], LABEL], columns)
        of_leaves = np.where(is_column, 1, self.leaves[texts[:, LEAF] + first_leaf])
        found[is_text] = of_leaves * self.pieces[texts[:, PIECE]]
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
