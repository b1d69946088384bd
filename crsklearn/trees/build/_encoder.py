"""The input features of a source's leaves."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn.trees._combine import UNSEEN, combine
from crsklearn.trees._feature_table import FeatureTable, compile_templates
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._leaf_features import COLUMNS, LeafDescriptions
from crsklearn.trees.build._markup import MarkupProfile

# A template combines up to three values. "<" and ">" step to the text before and after the leaf.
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
#: The values that the task combines with its own state, in the order in which it expects them.
SUMMARY = ("path", "node", "pattern", "word1", "char1", "char-1", "ups")

_TEMPLATES = compile_templates(TEMPLATES, COLUMNS)
_SUMMARY = [COLUMNS.index(column) for column in SUMMARY]


class LeafFeatures(NamedTuple):
    counts: NDArray[np.int64]  # by leaf
    ids: NDArray[np.int32]
    leaves: NDArray[np.int32]  # a row for each: its node, then its SUMMARY
    nodes: NDArray[np.int32]  # a row for each: its parent, first leaf and signature
    is_boilerplate: NDArray[np.bool_]  # by leaf. Such a one has no features.
    paths: list[str]  # by leaf, from the root


@dataclass(frozen=True)
class LeafEncoder:
    """Numbers the values and features of sources, and remembers the numbers."""

    markup: MarkupProfile
    fixed_widths: dict[str, int]
    for_records: bool
    table: FeatureTable = field(default_factory=FeatureTable)
    #: By path, the texts that prediction skips without a decision.
    boilerplate: dict[str, frozenset[str]] = field(default_factory=dict)

    def encode(self, source: Source, *, grow: bool, skips: bool) -> LeafFeatures:
        boilerplate = self.boilerplate if skips else {}
        found = LeafDescriptions(source, self.markup, self.fixed_widths, boilerplate)
        numbers = np.append(self.table.number_values(found.spelled, grow=grow), np.int32(UNSEEN))
        values, nodes = numbers.take(found.cells), found.nodes
        counts, ids = combine(
            self.table.features,
            _TEMPLATES if self.for_records else _TEMPLATES[: -len(_FOR_RECORDS)],
            values,
            found.neighbours,
            found.owners,
            numbers.take(found.bagged),
            grow,
            found.is_boilerplate.view(np.uint8),
        )
        leaves = np.column_stack([found.leaf_nodes, values.take(_SUMMARY, 1)])
        nodes[:, 2] = numbers.take(nodes[:, 2])
        return LeafFeatures(counts, ids, leaves, nodes, found.is_boilerplate, found.leaf_paths)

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
            if count >= settings.BOILERPLATE_DOCUMENTS:
                texts[self.table.value(path)].append(text)
        self.boilerplate.update((path, frozenset(texts[path])) for path in sorted(texts))
