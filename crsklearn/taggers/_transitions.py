"""Which label may follow which.

A table of transitions is a square boolean matrix over label ids, with one more index for the edge
of the sequence: ``allowed[a, b]`` says whether b may follow a.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.bool_]

_SPAN_LABEL = re.compile(r"([BIESLUM])(?:[-_](.+))?", re.DOTALL)
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}

# Real corpora slip now and then, while another scheme would break the rules at most spans.
_TOLERATED_SLIPS_PER_SPAN = 0.25


class _Scheme(NamedTuple):
    """A way to mark spans, by the prefixes that bind a label to a neighbour of its type."""

    prefixes: str
    needs_before: str
    needs_after: str


_SCHEMES = {
    "IOB2": _Scheme("BI", needs_before="I", needs_after=""),
    "IOB1": _Scheme("BI", needs_before="B", needs_after=""),
    "IOE2": _Scheme("IE", needs_before="", needs_after="I"),
    "IOE1": _Scheme("IE", needs_before="", needs_after="E"),
    "IOBES": _Scheme("BIES", needs_before="IE", needs_after="BI"),
}


def listed_transitions(pairs: Iterable[Any], labels: Sequence[Any]) -> Table:
    """Allow only `pairs`. Those that name a label absent from the data are never needed."""
    ids = {label: index for index, label in enumerate(labels)}
    allowed = np.zeros((len(labels) + 1,) * 2, dtype=bool)
    allowed[-1] = allowed[:, -1] = True
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(f"`transitions` must hold (label, next label) pairs. Got {pair!r}.")
        if pair[0] in ids and pair[1] in ids:
            allowed[ids[pair[0]], ids[pair[1]]] = True
    return allowed


def scheme_transitions(
    labels: Sequence[Any], truth: NDArray[np.int32], offsets: NDArray[np.int64]
) -> Table | None:
    """Find the span scheme that the data follow, if any, and return what it allows."""
    parsed = _parse(labels)
    if parsed is None:
        return None
    prefix, span_type = parsed
    edge = len(labels)
    stream = np.insert(truth, offsets, edge)
    known = (stream[:-1] >= 0) & (stream[1:] >= 0)
    first, second = stream[:-1][known], stream[1:][known]

    def among(prefixes: str) -> Table:
        return np.isin(prefix, list(prefixes))

    same_type = (span_type[:, None] == span_type) & (prefix != "O")[:, None] & (prefix != "O")
    continues = same_type & among("BI")[:, None] & among("IE")
    n_spans = int(((prefix[second] != "O") & ~continues[first, second]).sum())

    best, fewest = None, _TOLERATED_SLIPS_PER_SPAN * n_spans
    for scheme in _SCHEMES.values():
        if not among(scheme.prefixes + "O").all():
            continue
        allowed = _table(scheme, among, continues if scheme.prefixes == "BIES" else same_type)
        n_slips = int((~allowed[first, second]).sum())
        if n_slips <= fewest if best is None else n_slips < fewest:
            best, fewest = allowed, n_slips
    if best is not None:
        _free_stranded_labels(best, first, second)
    return best


def _parse(labels: Sequence[Any]) -> tuple[NDArray[np.str_], NDArray[np.intp]] | None:
    """Give each label, and lastly the edge, a prefix ("O" outside spans) and a type id."""
    matches = [_SPAN_LABEL.fullmatch(label) if isinstance(label, str) else None for label in labels]
    has_strangers = any(not m and label != "O" for m, label in zip(matches, labels, strict=True))
    if has_strangers:  # then a bare "B" is a letter like the others
        matches = [match if match and match[2] else None for match in matches]
    matches.append(None)
    prefixes = [_SYNONYMS.get(match[1], match[1]) if match else "O" for match in matches]
    if len(set(prefixes) - {"O"}) < 2:
        return None
    type_ids: dict[str | None, int] = {}
    types = [type_ids.setdefault(match[2] if match else None, len(type_ids)) for match in matches]
    return np.array(prefixes), np.array(types)


def _table(scheme: _Scheme, among: Callable[[str], Table], joins: Table) -> Table:
    allowed: Table = joins | ~(among(scheme.needs_after)[:, None] | among(scheme.needs_before))
    return allowed


def _free_stranded_labels(allowed: Table, first: NDArray[Any], second: NDArray[Any]) -> None:
    """Let a label that nothing else may precede, or follow, keep the neighbours that it has.

    An I-X in data that have no B-X could otherwise never be predicted.
    """
    others: Table = allowed & ~np.eye(len(allowed), dtype=bool)
    stranded = (others.sum(axis=0)[second] == 0) | (others.sum(axis=1)[first] == 0)
    allowed[first[stranded], second[stranded]] = True
