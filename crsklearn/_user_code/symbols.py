"""The numbers given to what a user's code names."""

from collections.abc import Collection, Hashable
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.decisions import Key
from crsklearn._engine.model.weights import Ids, Keys, Weights, order_keys
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.explainer import BIAS
from crsklearn.features._numbering import sort_names
from crsklearn.features._vocabulary import Vocabulary

# A weight's key is (site, band of choices, 1 + feature, 0).
SITE, BAND, FEATURE = range(3)
_BIAS = 0


@dataclass(eq=False)
class SymbolTable:
    """Numbers features, sites and each site's choices."""

    #: If there are any, these are all the sites, and each has a learner to itself.
    learner_sites: tuple[str | None, ...] = ()
    sites: dict[str | None, int] = field(default_factory=dict)
    choices: list[dict[Hashable, int]] = field(default_factory=list)
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    widths: dict[bytes, int] = field(default_factory=dict)  # of the dense blocks

    @classmethod
    def for_learners(cls, sites: Collection[str | None]) -> Self:
        return cls(tuple(sites), dict(zip(sites, count())), [{} for _ in sites])

    def name_feature(self, key: Key) -> str:
        return BIAS if key[FEATURE] == _BIAS else self.vocabulary[key[FEATURE] - 1]

    def copy(self) -> Self:
        twin = copy(self)
        twin.sites, twin.choices = dict(self.sites), list(map(dict, self.choices))
        twin.vocabulary, twin.widths = self.vocabulary.copy(), dict(self.widths)
        return twin

    def check_stored(self) -> None:
        if len(self.choices) != len(self.sites) or self.learner_sites not in ((), (*self.sites,)):
            raise ValueError("its choices do not match its sites")
        numbered: list[dict[Any, int]] = [self.sites, *self.choices]
        if any([*ids.values()] != [*range(len(ids))] for ids in numbered):
            raise ValueError("its sites and choices are not numbered in order")


def forget_unused(policy: LinearPolicy, symbols: SymbolTable) -> tuple[LinearPolicy, SymbolTable]:
    """Keep only the names of features that have weights.

    Most features never take part in an update. Without them a model is smaller and faster. The
    rest are numbered in the order of the largest head's keys, so that `KeyTable` finds most of
    those without a lookup.
    """
    policy, symbols = _without_order(policy, symbols)
    keys = [weights.keys.to_array() for weights in policy.heads]
    largest = int(np.argmax(list(map(len, keys))))
    order = _firsts_by_site(keys[largest])
    met = np.concatenate([[_BIAS], *(each[:, FEATURE] for each in [keys[largest][order], *keys])])
    used = met[np.sort(np.unique(met, return_index=True)[1])]
    renumbered = np.zeros(1 + len(symbols.vocabulary), np.uint32)
    renumbered[used] = np.arange(len(used))

    heads = []
    for head, weights in enumerate(policy.heads):
        keys[head][:, FEATURE] = renumbered[keys[head][:, FEATURE]]
        heads.append(weights.renumber(keys[head], order if head == largest else None))
    smaller = copy(symbols)
    smaller.vocabulary = Vocabulary()
    smaller.vocabulary.adopt(symbols.vocabulary, used[1:].astype(np.int64) - 1)
    return replace(policy, heads=heads), smaller


def sort_choices(policy: LinearPolicy, symbols: SymbolTable) -> tuple[LinearPolicy, SymbolTable]:
    """Sort the choices that can hold text, which are numbered in the order of the examples."""

    def text(choice: Hashable) -> str:
        return repr(choice) if isinstance(choice, str | bytes | tuple) else ""

    ids = [dict(zip(sorted(met, key=text), count())) for met in symbols.choices]
    moves = [[new[each] for each in met] for met, new in zip(symbols.choices, ids, strict=True)]
    sites, features = list(range(len(ids))), np.arange(len(symbols.vocabulary))
    heads = [renumber(weights, sites, moves, features) for weights in policy.heads]
    return replace(policy, heads=heads), replace(symbols, choices=ids)


def renumber(
    weights: Weights, sites: list[int], choices: list[list[int]], features: NDArray[Any]
) -> Weights:
    keys = weights.keys.to_array()
    old_sites = keys[:, SITE].copy()
    keys[:, FEATURE] = np.append(0, features + 1)[keys[:, FEATURE]]
    keys[:, SITE] = np.array(sites or [0])[old_sites]
    if weights.width == 1 or all(ids == list(range(len(ids))) for ids in choices):
        return weights.renumber(keys)

    def move(rows: Ids, columns: Ids) -> tuple[Keys, Ids]:
        """Give each choice's weights the band and column of its new id."""
        firsts, moved = np.cumsum([0, *map(len, choices)]), keys[rows]
        ids = np.array([id for of_site in choices for id in of_site], np.int64)
        ids = ids[firsts[old_sites[rows]] + moved[:, BAND] * weights.width + columns]
        moved[:, BAND], columns = np.divmod(ids, weights.width)
        return moved, columns

    return weights.renumber_cells(move)


def _without_order(policy: LinearPolicy, symbols: SymbolTable) -> tuple[LinearPolicy, SymbolTable]:
    """Renumber the features and sort the keys, since both follow the order of the examples."""
    heads, symbols = [], copy(symbols)
    symbols.vocabulary = symbols.vocabulary.copy()
    ids = sort_names(symbols.vocabulary, np.ones(len(symbols.vocabulary)))
    for weights in policy.heads:
        keys = weights.keys.to_array()
        keys[:, FEATURE] = np.append(_BIAS, 1 + ids)[keys[:, FEATURE]]
        heads.append(weights.renumber(keys, order_keys(keys)))
    return replace(policy, heads=heads), symbols


def _firsts_by_site(keys: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Order keys so that each feature's first one in band 0 leads, site by site."""
    order = np.lexsort((keys[:, FEATURE] != _BIAS, keys[:, SITE], keys[:, BAND]))
    is_first = np.zeros(len(keys), bool)
    is_first[np.unique(keys[order, FEATURE], return_index=True)[1]] = True
    return np.concatenate([order[is_first], order[~is_first]])
