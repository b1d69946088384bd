"""Users' trees as the projective ones that the task builds, and back."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._estimator.limits import check_width
from crsklearn._input.arcs import Arc
from crsklearn._input.ragged import Predictions, split_at
from crsklearn._labelling.targets import name_targets
from crsklearn.parsing._projectivity import UNKNOWN, lift, lower

#: Each label is a column to score. Rarer lifted arcs are taught with their plain relation.
MOST_LIFTED_LABELS = 64
#: A lifted word seeks its head among so many, or else a long sentence would take quadratic time.
REACH = 300


class ArcLabel(NamedTuple):
    relation: str
    is_root: bool = False
    #: For a lifted arc, the relation of the word's true head.
    sought: str | None = None


@dataclass
class Relations:
    """The labels of arcs in the order of the weights' columns: the most frequent first."""

    labels: Sequence[ArcLabel] = ()
    reach: int = REACH

    def __len__(self) -> int:
        return len(self.labels)

    def name(self, column: int) -> str:
        relation, _, sought = self.labels[column]
        return relation if sought is None else f"{relation} lifted from {sought}"

    def permitted(self) -> NDArray[np.bool_]:
        """Return which labels an arc from a word may have, and which an arc from the root."""
        is_root = np.array([label.is_root for label in self.labels])
        table = np.array([~is_root, is_root])
        table[~table.any(axis=1)] = True  # training has shown no such arc
        return table

    def encode(self, trees: Sequence[Sequence[Arc]]) -> NDArray[np.int32]:
        """Return each word's head and column, or UNKNOWN twice. New labels are added."""
        heads: list[int] = []
        labels: list[tuple[str, bool, str | None] | None] = []
        for i, arcs in enumerate(trees):
            true_heads, lifted = _read_heads(arcs, i)
            heads += lifted
            for arc, true_head, head in zip(arcs, true_heads, lifted, strict=True):
                parent = None if head == true_head else arcs[true_head - 1]
                label = arc and (arc[1], head == 0, parent and parent[1])
                labels.append(None if head == UNKNOWN else label)
        columns = self._add([label for label, _ in Counter(filter(None, labels)).most_common()])
        return np.column_stack([heads, list(map(columns.__getitem__, labels))]).astype(np.int32)

    def decode(
        self, arcs: NDArray[np.int32], offsets: NDArray[np.int64]
    ) -> Predictions[list[tuple[int, str]]]:
        """Turn each word's head and column into the trees of the sentences."""
        names, _, sought = np.array(self.labels, dtype=object).T
        heads, columns = arcs.T
        heads, relations = heads.copy(), names[columns]
        is_lifted = np.array([name is not None for name in sought])
        for i in np.unique(offsets.searchsorted(np.flatnonzero(is_lifted[columns]), "right")):
            span = slice(offsets[i - 1], offsets[i])
            heads[span] = lower(
                [0, *heads[span].tolist()],
                ["", *relations[span]],
                [None, *sought[columns[span]]],
                self.reach,
            )[1:]
        return split_at(list(zip(heads.tolist(), relations.tolist(), strict=True)), offsets)

    def _add(self, labels: list[Any]) -> dict[Any, int]:
        """Return the column of each label, and of None."""
        known = {label: column for column, label in enumerate(self.labels)}
        n_lifted, columns = sum(label.sought is not None for label in known), {None: UNKNOWN}
        for given in labels:
            if (label := ArcLabel(*given)).sought is not None and label not in known:
                n_lifted += 1
                label = label if n_lifted <= MOST_LIFTED_LABELS else ArcLabel(label.relation)
            columns[given] = known.setdefault(label, len(known))
        check_width(
            len(known),
            f"{name_targets(bool(self.labels))} has {len(known):,} relations, with those of roots "
            "and of crossing arcs counted apart",
        )
        self.labels = list(known)
        return columns

    def check_stored(self) -> None:
        kinds = (str, bool, str | None)
        if not self.labels or not all(all(map(isinstance, each, kinds)) for each in self.labels):
            raise ValueError("its relations are not labels")


def _read_heads(arcs: Sequence[Arc], sentence: int) -> tuple[list[int], list[int]]:
    """Return the heads of a sentence, and the same after lifting. Only the first root stays one."""
    heads = [UNKNOWN if arc is None else arc[0] for arc in arcs]
    for extra_root in [t for t, head in enumerate(heads) if head == 0][1:]:
        heads[extra_root] = UNKNOWN
    lifted = lift([0, *heads])[1:]
    if lifted.count(UNKNOWN) > heads.count(UNKNOWN):
        token = next(t for t, head in enumerate(heads) if lifted[t] == UNKNOWN != head)
        raise ValueError(
            f"Sequence {sentence} in y is not a tree: the heads from token {token} on lead into a "
            "cycle. Words count from 1, and the root is 0."
        )
    return heads, lifted
