"""Some rows of the weights, for work that needs no others."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.grafting import graft
from crsklearn._engine.learner import LinearPolicy, Policy
from crsklearn._engine.weights import N_PADDING_CELLS, Weights


class Excerpt(NamedTuple):
    """The part of a policy that a task with only some of the input features needs."""

    whole: LinearPolicy
    #: The id of each of the task's features, rising. Those that `whole` lacks come last.
    inputs: NDArray[np.int32]
    #: How many there are in all, with the new ones.
    n_inputs: int

    def take(self) -> LinearPolicy:
        return self.whole._replace(heads=list(map(self._take, self.whole.heads)))

    def put_back(self, part: Policy) -> LinearPolicy:
        """Return the whole policy, with what its `part` has since learned."""
        assert isinstance(part, LinearPolicy)
        heads = [
            graft(old, new, self.inputs, self.n_inputs) if old.n_inputs or new.n_inputs else new
            for old, new in zip(self.whole.heads, part.heads, strict=True)
        ]
        return part._replace(heads=heads)

    def _take(self, weights: Weights) -> Weights:
        if not weights.n_inputs:
            return weights
        return take_inputs(weights, self.inputs[self.inputs < weights.n_inputs])


def take_inputs(weights: Weights, inputs: NDArray[np.integer[Any]]) -> Weights:
    """Return the weights of `inputs`, in that order, and of all keys."""
    state = weights.to_state()
    of_keys = np.arange(weights.n_inputs, len(state["starts"]) - 1)
    return Weights.from_state(take_rows(state, np.concatenate([inputs, of_keys])))


def take_rows(state: dict[str, Any], rows: NDArray[np.integer[Any]]) -> dict[str, Any]:
    """Return the state of some weights with just these rows. Its keys stay as they are."""
    firsts, ends = (state["starts"][at].astype(np.int64) for at in (rows, rows + 1))
    starts = np.pad(np.cumsum(ends - firsts), (1, 0))
    cells = np.repeat(firsts - starts[:-1], ends - firsts) + np.arange(starts[-1])
    taken = state | {
        "starts": starts.astype(np.uint32),
        "cells": np.pad(state["cells"][cells], (0, N_PADDING_CELLS)),
        "columns": state["columns"][cells] if len(state["columns"]) else state["columns"],
    }
    if progress := state.get("progress"):
        picks = {"current": cells, "squares": rows, "scales": rows}
        taken["progress"] = progress | {name: progress[name][at] for name, at in picks.items()}
    return taken
