"""The input features of a source's leaves."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn.trees._combine import UNSEEN, combine
from crsklearn.trees._feature_table import FeatureTable, compile_templates
from crsklearn.trees.build._leaf_features import BAGS, COLUMNS, SourceAtoms
from crsklearn.trees.build._markup import MarkupProfile

# A template combines up to three atoms. "<" and ">" step to the text before and after the leaf.
# Stored models number templates by position, so new ones go last.
TEMPLATES = [
    *COLUMNS,
    *(f"{step}{column}" for step in "<>" for column in ("text", "word1", "word-1", "pattern")),
    *(f"{step}{column}" for step in "<>" for column in ("char1", "char-1", "length", "node")),
    *(f"{step}{column}" for step in ("<<", ">>") for column in ("text", "pattern", "node")),
    "<word-2 <word-1",
    "<brackets",
    "<suffix",
    ">prefix",
    "word1 word2",
    "<char-1 char1",
    "char-1 >char1",
    "<char-1 pattern >char1",
    "<word-1 pattern",
    "<pattern pattern",
    "pattern >pattern",
    "pattern >pattern >>pattern",
    "<<pattern <pattern pattern",
    "char1 char-1 length",
    "kind node parent",
    "node parent grandparent",
    "kind tag parent_tag",
    "node text",
    "node pattern",
    "node <text",
    "node <node >node",
    "path index parent_index",
    "path same_path",
    "path <text",
    "path >text",
    "path caption",
    "path pattern",
    "path <path",
    "path >path",
    "ups downs",
    "fork entered",
    "fork left entered",
    "node ups downs",
    "node >ups >downs",
    "path >fork >entered",
    # Repeated, or with few examples the many features of a leaf's surroundings outvote its markup.
    *["node", "path", "node <text"] * 3,
]
#: Records are often taught by a page or two, so their markup is repeated still more.
_FOR_RECORDS = ["node", "path", "node parent grandparent"] * 6
TEMPLATES += _FOR_RECORDS
#: The atoms that the task combines with its own state, in the order in which it expects them.
SUMMARY = ("path", "node", "pattern", "word1", "char1", "char-1", "ups")

#: In fewer, a text may have gone unused by chance.
_FEWEST_DOCUMENTS = 5

_TEMPLATES = compile_templates(TEMPLATES, COLUMNS)
_SUMMARY = [COLUMNS.index(column) for column in SUMMARY]


class LeafFeatures(NamedTuple):
    counts: NDArray[np.int64]  # by leaf
    ids: NDArray[np.int32]
    leaves: NDArray[np.int32]  # a row for each: its node, then its SUMMARY
    nodes: NDArray[np.int32]  # a row for each: its parent, first leaf and signature
    is_boilerplate: NDArray[np.bool_]  # by leaf. Such a one has no features.


class LeafEncoder:
    """Numbers the atoms and features of sources, and remembers the numbers."""

    def __init__(
        self, markup: MarkupProfile, fixed_widths: dict[str, int], for_records: bool = True
    ) -> None:
        """`for_records` matters only while it grows: later, it finds the features that it has."""
        self._templates = _TEMPLATES if for_records else _TEMPLATES[: -len(_FOR_RECORDS)]
        self.markup = markup
        self._fixed_widths = fixed_widths
        self.table = FeatureTable()
        #: By path, the texts that prediction skips without a decision.
        self.boilerplate: dict[str, frozenset[str]] = {}

    @property
    def n_features(self) -> int:
        return len(self.table.features)

    def encode(self, source: Source, *, grow: bool, skips: bool) -> LeafFeatures:
        boilerplate = self.boilerplate if skips else {}
        found = SourceAtoms(source, self.markup, self._fixed_widths, boilerplate)
        numbers = np.append(self.table.number_atoms(found.spelled, grow=grow), np.int32(UNSEEN))
        atoms, nodes = numbers.take(found.cells), found.nodes
        counts, ids = combine(
            self.table.features,
            self._templates,
            atoms,
            found.neighbours,
            found.owners,
            numbers.take(found.bagged),
            grow,
            found.is_boilerplate.view(np.uint8),
        )
        leaves = np.column_stack([found.leaf_nodes, atoms.take(_SUMMARY, 1)])
        nodes[:, 2] = numbers.take(nodes[:, 2])
        return LeafFeatures(counts, ids, leaves, nodes, found.is_boilerplate)

    def learn_boilerplate(
        self, sources: Sequence[Source], leaves: NDArray[np.int32], matters: NDArray[np.bool_]
    ) -> None:
        """Find the texts that recur at a path where no leaf `matters`.

        A new text there may be a value that has moved, or part of one. `leaves` and `matters` are
        for all sources, end to end, and `leaves` is as in `LeafFeatures`.
        """
        paths = leaves[:, 1 + SUMMARY.index("path")]
        idle_paths = iter(np.where(np.isin(paths, paths[matters]), -1, paths).tolist())
        n_sources: Counter[tuple[int, str]] = Counter()
        for source in sources:
            pairs = zip(source.texts, idle_paths, strict=False)
            n_sources.update({(path, text) for text, path in pairs if path >= 0})
        texts = defaultdict(list)
        for (path, text), count in n_sources.items():
            if count >= _FEWEST_DOCUMENTS:
                texts[self.table.atom(path)].append(text)
        self.boilerplate = {path: frozenset(texts[path]) for path in sorted(texts)}

    def name_feature(self, key: Sequence[int]) -> str:
        """Spell out a row of `feature_keys`."""
        return self.table.name_feature(key, TEMPLATES, BAGS)

    def feature_keys(self) -> NDArray[np.int32]:
        return self.table.keys(TEMPLATES)

    def select(self, keep: NDArray[np.bool_], keys: Sequence[NDArray[np.uint32]]) -> Self:
        """Return an encoder with the table that `FeatureTable.select` gives."""
        encoder = type(self)(self.markup, self._fixed_widths)
        encoder.table, encoder.boilerplate = self.table.select(keep, keys), self.boilerplate
        return encoder

    def to_state(self) -> dict[str, Any]:
        return {
            "marks": sorted(self.markup.marks),
            "naming_marks": sorted(self.markup.naming_marks),
            "fixed_widths": self._fixed_widths,
            "boilerplate": [[path, *sorted(texts)] for path, texts in self.boilerplate.items()],
            **self.table.to_state(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        markup = MarkupProfile(frozenset(state["marks"]), frozenset(state["naming_marks"]))
        encoder = cls(markup, dict(state["fixed_widths"]))
        encoder.table = FeatureTable.from_state(state)
        encoder.boilerplate = {path: frozenset(texts) for path, *texts in state["boilerplate"]}
        return encoder
