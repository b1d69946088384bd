"""What the examples show about the markup of sources: which attributes say what a node is."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from crsklearn._documents.readers.tables import COLUMN, HEADING
from crsklearn._documents.source import Source
from crsklearn.trees.build._leaf_features import marks_of, signatures

_HTML_NAMING_ATTRIBUTES = frozenset(
    {"class", "id", "itemprop", "name", "property", "rel", "@type", COLUMN, HEADING}
)
_IDENTIFIER = re.compile(r"\w+=.*\d")
_PATH_LENGTH = 4
_WIDEST_FIXED_FIELD = 200


@dataclass(frozen=True)
class MarkupProfile:
    #: Each "name=value" that recurs across documents, and so is layout rather than content.
    marks: frozenset[str]
    #: The marks that are part of a node's signature.
    naming_marks: frozenset[str]

    @classmethod
    def induce(
        cls, sources: Sequence[Source], is_html: bool, copied: Collection[str] = ()
    ) -> MarkupProfile:
        """`copied` names the attributes that the targets take as data."""
        documents: Counter[str] = Counter()
        uses: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for source in sources:
            seen = set()
            for tag, attributes in zip(source.tags, source.attributes, strict=True):
                for mark in marks_of(attributes):
                    seen.add(mark)
                    uses[tag, mark.partition("=")[0]][mark] += 1
            documents.update(seen)
        marks = frozenset(mark for mark, n in documents.items() if n >= recurrence(sources))
        if len(sources) == 1:  # nothing shows what recurs, but a number used once is an identifier
            totals = Counter(mark for found in uses.values() for mark in found.elements())
            marks = frozenset(
                mark for mark in marks if totals[mark] > 1 or not _IDENTIFIER.match(mark)
            )
        if is_html:
            naming = [mark for mark in marks if mark.partition("=")[0] in _HTML_NAMING_ATTRIBUTES]
        else:
            naming = _most_distinctive({k: v for k, v in uses.items() if k[1] not in copied}, marks)
        return cls(marks, frozenset(naming))

    def leaf_paths(self, source: Source) -> list[str]:
        """Name where each leaf stands: its kind, and the signatures of its nearest ancestors."""
        paths: list[tuple[str, ...]] = []
        for signature, parent in zip(
            signatures(source, self.naming_marks), source.parents, strict=True
        ):
            paths.append((*(paths[parent][1 - _PATH_LENGTH :] if parent >= 0 else ()), signature))
        names = ["/".join(path) for path in paths]
        return [names[node] + kind for node, kind in zip(source.nodes, source.kinds, strict=True)]


def recurrence(documents: Sequence[object]) -> int:
    """In how many documents a thing must occur before it is taken for a rule."""
    return min(2, len(documents))


def fixed_widths(sources: Iterable[Source], paths: Iterable[Sequence[str]]) -> dict[str, int]:
    """Find the paths whose leaves vary in text but not in length, like codes and dates."""
    raws: defaultdict[str, list[str]] = defaultdict(list)
    for source, leaf_paths in zip(sources, paths, strict=True):
        for path, raw in zip(leaf_paths, source.raws, strict=True):
            raws[path].append(raw)
    widths = {}
    for path, texts in raws.items():
        distinct = set(texts)
        ((width, count),) = Counter(map(len, distinct)).most_common(1)
        if 1 < width <= _WIDEST_FIXED_FIELD and count >= max(2, 0.9 * len(distinct)):
            widths[path] = width
    return widths


def _most_distinctive(
    uses: dict[tuple[str, str], Counter[str]], marks: frozenset[str]
) -> list[str]:
    """Choose for each tag the attribute with the most values, if nearly all of them recur."""
    best: defaultdict[str, list[str]] = defaultdict(list)
    for (tag, _), counts in uses.items():
        recurring = [mark for mark in counts if mark in marks]
        if sum(counts[mark] for mark in recurring) >= 0.8 * counts.total():
            best[tag] = max(best[tag], recurring, key=len)
    return [mark for recurring in best.values() for mark in recurring]
