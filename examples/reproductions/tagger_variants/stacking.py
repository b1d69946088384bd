"""Stacking: each layer tags the whole sequence anew, looking at the labels of the layer below.

Cohen and Carvalho's "Stacked Sequential Learning" needs cross-validation to make those labels for
training. Here the layers learn together, each from what the one below really predicts.
"""

from collections.abc import Generator, Sequence
from functools import partial
from typing import Any

from crsklearn import ProgramEstimator, choose, reward
from crsklearn.learners import CRank

from .drafts import Draft, Label, describe, n_correct


def tag(
    tokens: Sequence[Any],
    truth: Sequence[Label] | None = None,
    *,
    labels: Sequence[Label],
    context: int,
    n_layers: int,
) -> Generator[Any, Any, Draft]:
    draft = [None] * len(tokens)
    for layer in range(n_layers):
        below, draft = draft, []
        for t in range(len(tokens)):
            label = yield choose(
                labels,
                features=describe(tokens, below, t, context),
                oracle=None if truth is None else truth[t],
                site=f"layer {layer}",  # so each layer has weights of its own
            )
            draft.append(label)
    yield reward(n_correct(draft, truth))
    return draft


def stacking_tagger(labels: Sequence[Label], context: int, n_layers: int = 3) -> ProgramEstimator:
    program = partial(tag, labels=labels, context=context, n_layers=n_layers)
    return ProgramEstimator(program, learner=CRank(dropout=0.1))
