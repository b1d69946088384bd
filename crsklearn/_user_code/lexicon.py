"""The numbers given to what a user's code names."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any, Self

import numpy as np

from crsklearn._engine.decisions import Key
from crsklearn._engine.learner import LinearPolicy
from crsklearn._engine.weights import Weights
from crsklearn._narration import BIAS
from crsklearn.features._vocabulary import Vocabulary

# A weight's key is (site, band of choices, 1 + feature, 0).
_FEATURE, _BIAS = 2, 0


class Lexicon:
    """Numbers features, sites and each site's choices, by first appearance."""

    def __init__(self, learner_sites: Iterable[str | None] = ()) -> None:
        #: If there are any, these are all the sites, and each has a learner to itself.
        self.learner_sites = tuple(learner_sites)
        self.sites = {site: index for index, site in enumerate(self.learner_sites)}
        self.choices: list[dict[Hashable, int]] = [{} for _ in self.sites]
        self.vocabulary = Vocabulary()
        self.widths: dict[bytes, int] = {}  # of the dense blocks

    def name_feature(self, key: Key) -> str:
        return BIAS if key[_FEATURE] == _BIAS else self.vocabulary[key[_FEATURE] - 1]

    def copy(self) -> Self:
        twin = copy(self)
        twin.sites, twin.choices = dict(self.sites), list(map(dict, self.choices))
        twin.vocabulary, twin.widths = self.vocabulary.copy(), dict(self.widths)
        return twin

    def to_state(self) -> dict[str, Any]:
        return {
            "by_site": bool(self.learner_sites),
            "sites": list(self.sites),
            "choices": [list(ids) for ids in self.choices],
            "vocabulary": self.vocabulary.to_state(),
            "widths": list(self.widths.items()),  # skops takes no bytes as keys
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        lexicon = cls(state["sites"] if state["by_site"] else ())
        lexicon.sites = _numbered(state["sites"])
        lexicon.choices = [_numbered(choices) for choices in state["choices"]]
        if len(lexicon.choices) != len(lexicon.sites):
            raise ValueError("its choices do not match its sites")
        lexicon.vocabulary = Vocabulary.from_state(state["vocabulary"])
        lexicon.widths = dict(state["widths"])
        return lexicon


def forget_unused(policy: LinearPolicy, lexicon: Lexicon) -> tuple[LinearPolicy, Lexicon]:
    """Keep only the names of features that have weights.

    Most features never take part in an update. Without them a model is smaller and faster.
    """
    states = [weights.to_rows() for weights in policy.heads]
    is_used = np.zeros(1 + len(lexicon.vocabulary), bool)
    is_used[_BIAS] = True
    for state in states:
        is_used[state["keys"][:, _FEATURE]] = True
    renumbered = np.cumsum(is_used) - 1
    for state in states:
        state["keys"] = keys = state["keys"].copy()
        keys[:, _FEATURE] = renumbered[keys[:, _FEATURE]]
    smaller = copy(lexicon)
    smaller.vocabulary = Vocabulary()
    smaller.vocabulary.adopt(lexicon.vocabulary, np.flatnonzero(is_used[1:]))
    return policy._replace(heads=list(map(Weights.from_rows, states))), smaller


def _numbered(items: Iterable[Any]) -> dict[Any, int]:
    return {item: index for index, item in enumerate(items)}
