"""The input features of a source's leaves."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn.trees._combine import FIRST_BAG, UNSEEN, combine
from crsklearn.trees._feature_table import (
    STEPS,
    FeatureTable,
    Numbers,
    compile_templates,
    value_parts,
)
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._leaf_features import BAGS, COLUMNS, LeafDescriptions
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
#: The columns and bags that quote a text's words, and what shows a text to be no caption.
_QUOTING_COLUMNS = [at for at, name in enumerate(COLUMNS) if re.match("text|word|caption", name)]
_QUOTING_BAGS = [bag for bag, name in BAGS.items() if name in ("word", "sibling", "document_has")]
_CODE = re.compile(r"[\d@]")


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
        cells, bagged, nodes = found.cells, found.bagged, found.nodes
        neighbours, owners, leaf_nodes = found.neighbours, found.owners, found.leaf_nodes
        is_boilerplate, paths = found.is_boilerplate, found.leaf_paths
        del found  # with all that it has spelled, before the features take their room
        for indices in cells, bagged, nodes[:, 2]:
            _look_up(indices, numbers)
        counts, ids = combine(
            self.table.features,
            _TEMPLATES if self.for_records else _TEMPLATES[: -len(_FOR_RECORDS)],
            cells,
            neighbours,
            owners,
            bagged,
            grow,
            is_boilerplate.view(np.uint8),
        )
        leaves = np.column_stack([leaf_nodes, cells.take(_SUMMARY, 1)])
        return LeafFeatures(counts, ids, leaves, nodes, is_boilerplate, paths)

    def private_values(self, ids: Sequence[Numbers], of_useful: Numbers) -> Numbers:
        """List the values that quote words of one source, unless they could caption a value.

        `ids` has the features of each source, and `of_useful` those of the leaves that give values.
        """
        keys = self.table.features.to_array().view(np.int32)
        is_value, is_bag = value_parts(keys), keys[:, 0] >= FIRST_BAG
        steps, columns = np.moveaxis(_TEMPLATES[keys[:, 0] * ~is_bag], 2, 0)
        is_quote = np.isin(columns, _QUOTING_COLUMNS)
        is_quote[is_bag] = np.isin(keys[is_bag, :1] - FIRST_BAG, _QUOTING_BAGS)
        values = np.where(is_value[:, 1:], keys[:, 1:], -1)
        n_sources = np.zeros(len(self.table.values) + 1, np.int32)
        for own in ids:
            n_sources[values[own]] += 1  # once, however often it is listed
        is_before = (steps == STEPS.index("<")) | (columns == COLUMNS.index("caption"))
        useful = np.unique(of_useful)
        before = np.unique(values[useful][is_before[useful] & ~is_bag[useful, None]])
        captions = [n for n in before[before >= 0] if not _CODE.search(self.table.value(n))]
        n_sources[captions] = n_sources[values[~is_quote]] = 0
        return np.flatnonzero(n_sources[:-1] == 1).astype(np.int32)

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


def _look_up(indices: Numbers, numbers: Numbers) -> None:
    """Replace indices in parts, since NumPy first widens each to 64 bits."""
    for first in range(0, len(indices), 1 << 12):
        part = indices[first : first + (1 << 12)]
        part[:] = numbers.take(part)
