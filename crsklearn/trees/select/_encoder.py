"""The input features of a page's runs and nodes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn.trees._combine import combine
from crsklearn.trees._feature_table import FeatureTable, compile_templates
from crsklearn.trees.select._candidate_features import BAGS, COLUMNS, RunAtoms
from crsklearn.trees.select._candidates import Runs

# Stored models number templates by position, so new ones go last.
TEMPLATES = [
    *COLUMNS,
    "word1 word2",
    "kind form",
    "kind tag",
    "form tag",
    "kind length",
    "tag parent_tag",
    "tag parent_tag grandparent_tag",
    "kind node",
    "kind node parent",
    "node parent grandparent",
    "tag length",
    "tag links",
    "length links",
    "length char-1",
    "group_in_meta length",
    "kind path form",
    "path index parent_index",
    "path before",
    "path pattern",
    "node before",
    # Repeated, so that on a site that the examples have, its markup outvotes the general rules.
    *["kind path form", "path before", "path index parent_index"] * 3,
]
_TEMPLATES = compile_templates(TEMPLATES, COLUMNS)


class RunFeatures(NamedTuple):
    counts: NDArray[np.int64]  # by node, and then by run
    ids: NDArray[np.int32]
    runs: NDArray[np.int32]  # `RunAtoms.table`


def encode_runs(table: FeatureTable, runs: Runs, *, with_page: bool, grow: bool) -> RunFeatures:
    """`with_page` gives run 0 features of the whole page."""
    described = RunAtoms(runs, with_page)
    n_cells = len(described.table) * len(COLUMNS)
    numbers = table.number_atoms(described.atoms, grow=grow)
    cells, of_runs, of_nodes = np.split(numbers, [n_cells, n_cells + len(described.run_owners)])

    cells = cells.reshape(-1, len(COLUMNS))
    itself = np.arange(max(len(cells), len(runs.source.tags)), dtype=np.int32)[:, None]
    nodes, known = itself[: len(runs.source.tags)], table.features
    parts = (
        combine(known, _TEMPLATES[:0], nodes, itself, described.node_owners, of_nodes, grow),
        combine(known, _TEMPLATES, cells, itself, described.run_owners, of_runs, grow),
    )
    return RunFeatures(
        np.concatenate([counts for counts, _ in parts]),
        np.concatenate([ids for _, ids in parts]),
        described.table,
    )


def name_run_feature(table: FeatureTable, key: Sequence[int]) -> str:
    return table.name_feature(key, TEMPLATES, BAGS)
