"""Shards of a task that numbers its features and choices as it meets them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from copy import copy, deepcopy
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.learner import Examples, LinearPolicy
from crsklearn._engine.task import Task
from crsklearn._engine.weights import N_PADDING_CELLS, Weights
from crsklearn._shards import Parcel, Shard
from crsklearn._user_code.lexicon import BAND, FEATURE, SITE, Lexicon


class News(NamedTuple):
    lexicon: Lexicon
    counts: NDArray[np.int64]  # what it added to each feature's
    counted: Any
    has_solved: bool


class NamingShard(Shard):
    """Workers grow copies of the lexicon, which are merged by name after each round.

    `problem` shares its `lexicon` and `counts` with the whole task's, and has `counted` to itself.
    It keeps the examples' numbers, so that errors name the right one.
    """

    has_solved = False

    def __init__(self, examples: Examples, make_task: Callable[[Any], Task], problem: Any) -> None:
        super().__init__(examples, partial(make_task, problem))
        self._make_task, self._problem = make_task, problem

    def places(self, examples: Examples) -> Examples:
        return examples

    def parcel(self) -> Parcel:
        return partial(_open, self._make_task, self._problem)

    def adopt(self, policy: LinearPolicy, news: News) -> LinearPolicy:
        problem = self._problem
        sites, choices, features = _merge(problem.lexicon, news.lexicon)
        counts = _as_counts(problem.counts, len(problem.lexicon.vocabulary))
        counts[features] += news.counts
        problem.counts[:], problem.counted = counts.tobytes(), news.counted
        self.has_solved |= news.has_solved
        heads = [_renumber(weights, sites, choices, features) for weights in policy.heads]
        return policy._replace(heads=heads)


def only(items: list[Any], examples: Examples) -> list[Any]:
    """Return `items` with None in place of all but `examples`."""
    kept: list[Any] = [None] * len(items)
    for example in examples.tolist():
        kept[example] = items[example]
    return kept


def survive_copying(choices: Iterable[Hashable]) -> bool:
    """Tell whether another process would know these choices again."""
    try:
        return all(deepcopy(choice) in {choice} for choice in choices)
    except TypeError:
        return False


def _open(make_task: Callable[[Any], Task], shared: Any) -> tuple[Task, Callable[[], News]]:
    problem = copy(shared)
    problem.lexicon, problem.counts = shared.lexicon.copy(), bytearray(shared.counts)
    problem.counted = shared.counted.copy()
    task = make_task(problem)

    def tell() -> News:
        size = len(problem.lexicon.vocabulary)
        counts = _as_counts(problem.counts, size) - _as_counts(shared.counts, size)
        return News(problem.lexicon, counts, problem.counted, getattr(task, "has_solved", False))

    return task, tell


def _as_counts(buffer: bytearray, size: int) -> NDArray[np.int64]:
    counts = np.frombuffer(bytes(buffer), np.int64)[:size]
    return np.pad(counts, (0, size - len(counts)))


def _merge(lexicon: Lexicon, other: Lexicon) -> tuple[list[int], list[list[int]], NDArray[Any]]:
    """Grow `lexicon`, and return its ids for the sites, choices and features of `other`."""
    for key, width in other.widths.items():
        if lexicon.widths.setdefault(key, width) != width:
            raise ValueError(
                f"The dense block {key.decode(errors='replace')!r} has {lexicon.widths[key]} "
                f"values in one example, and {width} in another."
            )
    sites = [lexicon.sites.setdefault(site, len(lexicon.sites)) for site in other.sites]
    lexicon.choices += [{} for _ in range(len(lexicon.sites) - len(lexicon.choices))]
    choices = []
    for site, met in zip(sites, other.choices, strict=True):
        known = lexicon.choices[site]
        for choice in met:
            if choice not in known and not survive_copying([choice]):
                raise ValueError(
                    f"n_shards merges choices by value, but {choice!r:.60} is not equal to a copy "
                    "of itself. Use a string, a number, a tuple, an enum or a frozen dataclass."
                )
        choices.append([known.setdefault(choice, len(known)) for choice in met])
    everything = np.arange(len(other.vocabulary), dtype=np.int64)
    return sites, choices, lexicon.vocabulary.adopt(other.vocabulary, everything)


def _renumber(
    weights: Weights, sites: list[int], choices: list[list[int]], features: NDArray[Any]
) -> Weights:
    state = weights.to_rows()
    old_sites = state["keys"][:, SITE]
    state["keys"] = keys = state["keys"].copy()
    keys[:, FEATURE] = np.append(0, features + 1)[keys[:, FEATURE]]
    keys[:, SITE] = np.array(sites or [0])[old_sites]
    if weights.width > 1 and any(ids != list(range(len(ids))) for ids in choices):
        state = _move_choices(state, old_sites, choices)
    return Weights.from_rows(state)


def _move_choices(
    state: dict[str, Any], old_sites: NDArray[Any], choices: list[list[int]]
) -> dict[str, Any]:
    """Give each choice's weights the band and column of its new id. Rows are full or empty."""
    width, progress = state["width"], state["progress"]
    cells, current = state["cells"][:-N_PADDING_CELLS], progress["current"]
    used = np.flatnonzero((cells != 0) | (current != 0))
    rows = np.flatnonzero(state["sizes"])[used // width]
    keys = state["keys"][rows]
    firsts = np.cumsum([0, *map(len, choices)])
    ids = np.array([id for of_site in choices for id in of_site], np.int64)
    ids = ids[firsts[old_sites[rows]] + keys[:, BAND] * width + used % width]
    keys[:, BAND] = ids // width
    keys, new_rows = np.unique(keys, axis=0, return_inverse=True)
    new_rows = new_rows.ravel()

    def by_cell(values: NDArray[np.float32]) -> NDArray[np.float32]:
        moved = np.zeros(len(keys) * width, np.float32)
        moved[new_rows * width + ids % width] = values[used]
        return moved

    def by_row(values: NDArray[np.float32]) -> NDArray[np.float32]:
        moved = np.zeros(len(keys), np.float32)
        np.maximum.at(moved, new_rows, values[rows])
        return moved

    statistics = {name: by_row(progress[name]) for name in ("squares", "scales")}
    return state | {
        "keys": np.ascontiguousarray(keys),
        "sizes": np.full(len(keys), width, np.uint16),
        "cells": np.pad(by_cell(cells), (0, N_PADDING_CELLS)),
        "progress": progress | statistics | {"current": by_cell(current)},
    }
