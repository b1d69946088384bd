"""Documents and their aligned targets as the arrays that the compiled task reads."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.source import Source
from crsklearn._input.ragged import offsets_of
from crsklearn.trees.build._encoder import LeafEncoder
from crsklearn.trees.build.alignment._example import Example, Node, TargetText
from crsklearn.trees.build.schema._extraction import Extraction
from crsklearn.trees.build.schema._schema import Move, Route, Schema
from crsklearn.trees.build.schema._scopes import Scopes
from crsklearn.trees.build.task._tree import TEXT

Indices = NDArray[np.int32]
_NO_TEXT = -1  # the id of a text that no piece has
_UNPLACED = 0, 0, 0  # the route of a piece that belongs nowhere


class TreeProblem(NamedTuple):
    """Leaves, source nodes and pieces are numbered across all documents."""

    first_leaves: NDArray[np.int64]
    indptr: NDArray[np.int64]
    indices: Indices
    leaves: Indices
    nodes: Indices
    kinds: NDArray[np.uint8]
    first_pieces: Indices
    pieces: list[str]
    scopes: Indices
    paths: Sequence[list[str]]  # of each document's leaves


class Restrictions(NamedTuple):
    """What the task must keep to, beside its grammar and operations."""

    scope_columns: Indices
    takes: NDArray[np.uint8]
    #: Whether later moves also use the weights that first moves have for each tag.
    shares_fields: bool


class AlignedTargets(NamedTuple):
    """The fields are described in `_oracle.pxd`."""

    text_ids: Indices
    first_items: Indices
    items: Indices
    first_applications: Indices
    applications: Indices
    routes: Indices
    steps: Indices
    weights: NDArray[np.float64]
    unlabelled: NDArray[np.uint8]
    has_many_values: bool = False  # in all of the examples, not only a shard's


def encode_sources(
    sources: Sequence[Source],
    encoder: LeafEncoder,
    extraction: Extraction,
    scopes: Scopes,
    *,
    grow: bool,
    skips: bool,
) -> TreeProblem:
    features = [encoder.encode(source, grow=grow, skips=skips) for source in sources]
    *arrays, skipped, paths = zip(*features, strict=True)
    kinds, n_pieces, pieces = zip(
        *map(extraction.apply, sources, skipped, paths if skips else repeat([])), strict=True
    )
    first_leaves = offsets_of([len(found.leaves) for found in features])
    first_nodes = offsets_of([len(found.nodes) for found in features])
    for found, first_leaf, first_node in zip(features, first_leaves, first_nodes, strict=False):
        found.leaves[:, 0] += first_node
        found.nodes[:, :2] += [first_node, first_leaf]
    counts, indices, leaves, nodes = (
        np.concatenate(each) if each[1:] else each[0] for each in arrays
    )
    first_pieces = offsets_of(np.concatenate(n_pieces).ravel()).astype(np.int32)
    all_pieces = [piece for of_source in pieces for piece in of_source]
    return TreeProblem(
        first_leaves,
        offsets_of(counts),
        indices,
        leaves,
        nodes,
        np.concatenate(kinds),
        first_pieces,
        all_pieces,
        np.concatenate(list(map(scopes.find, sources))),
        paths,
    )


def encode_targets(
    examples: Sequence[Example],
    all_routes: Sequence[Sequence[Route]],
    weights: NDArray[np.float64],
    unlabelled: Sequence[NDArray[np.uint8]],
    problem: TreeProblem,
    extraction: Extraction,
    schema: Schema,
) -> AlignedTargets:
    text_ids: dict[str, int] = {}
    piece_ids = _indices(text_ids.setdefault(piece, len(text_ids)) for piece in problem.pieces)
    items = [_items(example, schema, text_ids) for example in examples]

    operation_ids = {operation: index for index, operation in enumerate(extraction.operations)}
    n_applications = np.zeros(len(problem.leaves), np.int64)
    applications: list[tuple[int, int]] = []
    routes: list[tuple[int, int, int]] = []
    steps: list[int] = []
    step_ranges: dict[Move, tuple[int, int]] = {}
    for first_leaf, found in zip(problem.first_leaves.tolist(), all_routes, strict=False):
        before = None
        for route in found:
            origin = route.value.origin
            assert origin is not None
            if not before or before[:2] != origin[:2] or before.piece >= origin.piece:
                leaf, operation = first_leaf + origin.leaf, operation_ids[origin.operation]
                cell = leaf * len(operation_ids) + operation
                n_applications[leaf] += 1
                applications.append((operation, len(routes)))
                n_pieces = problem.first_pieces[cell + 1] - problem.first_pieces[cell]
                routes += [_UNPLACED] * n_pieces
            before, move = origin, schema.steps(route)
            if move not in step_ranges:
                step_ranges[move] = len(steps), len(steps) + len(move)
                steps += move
            routes[applications[-1][1] + origin.piece] = route.n_kept, *step_ranges[move]

    return AlignedTargets(
        piece_ids,
        offsets_of(list(map(len, items))).astype(np.int32),
        np.array([item for found in items for item in found], np.int32),
        offsets_of(n_applications).astype(np.int32),
        np.array(applications, np.int32).reshape(-1, 2),
        np.array(routes, np.int32).reshape(-1, 3),
        _indices(steps),
        weights,
        np.concatenate(unlabelled),
    )


def _items(
    example: Example, schema: Schema, text_ids: dict[str, int]
) -> list[tuple[int, int, int]]:
    items: list[tuple[int, int, int]] = []

    def add(item: Node | TargetText, parent: int) -> None:
        if isinstance(item, TargetText):
            if item.text:
                items.append((parent, TEXT, text_ids.get(item.text, _NO_TEXT)))
            return
        index = len(items)
        items.append((parent, schema.label_ids[item.label], 0))
        for child in item.children:
            add(child, index)
        if ranks := schema.ranks.get(item.label.tag):
            order = [
                ranks[c.label] for c in item.children if isinstance(c, Node) and c.label in ranks
            ]
            if order != sorted(order):  # no prediction can match it, since those are sorted
                items.append((index, TEXT, _NO_TEXT))

    add(example.root, -1)
    return items


def _indices(values: Iterable[int]) -> Indices:
    return np.fromiter(values, np.int32)
