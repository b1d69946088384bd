"""The schemes that mark spans with labels such as ``B-PER``, for metrics and for taggers."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

_SPAN_LABEL = re.compile(r"([BIESLUM])(?:[-_](.+))?", re.DOTALL)
# BILOU and BMES are IOBES in other letters.
_SYNONYMS = {"L": "E", "U": "S", "M": "I"}

# Real corpora have a few annotation errors, while the wrong scheme is violated at most spans.
_TOLERATED_ERRORS_PER_SPAN = 0.25


class SpanTag(NamedTuple):
    """What a label says: a prefix out of B, I, E, S and O, and the kind of span, if any."""

    prefix: str
    kind: str

    def continues(self, before: SpanTag) -> bool:
        """Tell whether this token extends the span before it. One rule reads every scheme."""
        return before.prefix in "BI" and self.prefix in "IE" and self.kind == before.kind

    def starts(self, before: SpanTag) -> bool:
        """Tell whether this token is the first of a span, well-formed or not."""
        return self.prefix != "O" and not self.continues(before)


#: A token in no span, and also what lies beyond either end of a sequence.
OUTSIDE = SpanTag("O", "")


def parse_label(label: object) -> SpanTag | None:
    """Return the tag of a label, or None if it belongs to no scheme."""
    if label == "O":
        return OUTSIDE
    match = _SPAN_LABEL.fullmatch(label) if isinstance(label, str) else None
    return SpanTag(_SYNONYMS.get(match[1], match[1]), match[2] or "") if match else None


class Scheme(NamedTuple):
    """A way to mark spans, by the prefixes that bind a label to a neighbour of its kind."""

    prefixes: str
    needs_before: str
    needs_after: str

    def has(self, tag: SpanTag) -> bool:
        return tag.prefix in self.prefixes

    def may_enter(self, before: SpanTag, tag: SpanTag) -> bool:
        return tag.prefix not in self.needs_before or self._binds(before, tag)

    def may_leave(self, tag: SpanTag, after: SpanTag) -> bool:
        return tag.prefix not in self.needs_after or self._binds(tag, after)

    def allows(self, first: SpanTag, second: SpanTag) -> bool:
        return self.may_leave(first, second) and self.may_enter(first, second)

    def _binds(self, first: SpanTag, second: SpanTag) -> bool:
        if "S" in self.prefixes:
            return second.continues(first)
        # The neighbour may be in another span: IOB1's B and IOE1's E stand between two.
        return first.kind == second.kind and "O" not in (first.prefix, second.prefix)


_IOBES = Scheme("BIESO", needs_before="IE", needs_after="BI")
SCHEMES = {
    "IOB2": Scheme("BIO", needs_before="I", needs_after=""),
    "IOB1": Scheme("BIO", needs_before="B", needs_after=""),
    "IOE2": Scheme("IEO", needs_before="", needs_after="I"),
    "IOE1": Scheme("IEO", needs_before="", needs_after="E"),
    "IOBES": _IOBES,
    "BILOU": _IOBES,
}


def detect_scheme(
    tags: Iterable[SpanTag], pairs: Mapping[tuple[SpanTag, SpanTag], int]
) -> Scheme | None:
    """Return the scheme that has all `tags` and best fits these counts of neighbours, if any."""
    prefixes = {tag.prefix for tag in tags}
    errors = {
        scheme: sum(n for pair, n in pairs.items() if not scheme.allows(*pair))
        for scheme in SCHEMES.values()
        if prefixes.issubset(scheme.prefixes)
    }
    best = min(errors, key=errors.__getitem__)
    n_spans = sum(n for (first, second), n in pairs.items() if second.starts(first))
    return best if errors[best] <= _TOLERATED_ERRORS_PER_SPAN * n_spans else None
