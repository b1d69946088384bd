"""What the examples show about the markup of sources: which attributes say what a node is."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from crsklearn._documents.source import Source
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._leaf_features import short_paths, tokens_of

_IDENTIFIER = re.compile(r"\w+=.*\d")
_PATH_LENGTH, _LONGEST_TAG_PATH = 4, 30
_WIDEST_FIXED_FIELD = 200


@dataclass(frozen=True)
class MarkupProfile:
    #: The attribute tokens, as in "class=price", that recur across documents, and so are layout.
    tokens: frozenset[str]
    #: The tokens that are part of a node's signature.
    naming_tokens: frozenset[str]

    @classmethod
    def induce(cls, sources: Sequence[Source], copied: Collection[str]) -> Self:
        """`copied` names the attributes that the targets take as data."""
        documents: Counter[str] = Counter()
        uses: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for source in sources:
            seen = set()
            for tag, attributes in zip(source.tags, source.attributes, strict=True):
                for token in tokens_of(attributes):
                    seen.add(token)
                    uses[tag, token.partition("=")[0]][token] += 1
            documents.update(seen)
        tokens = frozenset(token for token, n in documents.items() if n >= recurrence(sources))
        if len(sources) == 1:  # nothing shows what recurs, but a number used once is an identifier
            totals = Counter(token for found in uses.values() for token in found.elements())
            tokens = frozenset(
                token for token in tokens if totals[token] > 1 or not _IDENTIFIER.match(token)
            )
        if names := sources[0].semantics.naming_attributes:
            naming = [token for token in tokens if token.partition("=")[0] in names]
        else:
            naming = _most_distinctive(
                {k: v for k, v in uses.items() if k[1] not in copied}, tokens
            )
        return cls(tokens, frozenset(naming))

    def leaf_paths(self, source: Source) -> list[str]:
        """Name where each leaf stands: its kind, and the signatures of its nearest ancestors."""
        return short_paths(source, self.naming_tokens, _PATH_LENGTH)


def tag_path(source: Source, leaf: int) -> str:
    """Name where a leaf stands by the tags of all its ancestors."""
    node, tags = source.nodes[leaf], [source.kinds[leaf]]
    while node >= 0 and len(tags) < _LONGEST_TAG_PATH:
        tags.append(source.tags[node])
        node = source.parents[node]
    return "/".join(reversed(tags))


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
        if 1 < width <= _WIDEST_FIXED_FIELD and count >= max(
            2, settings.SAME_WIDTH * len(distinct)
        ):
            widths[path] = width
    return widths


def _most_distinctive(
    uses: dict[tuple[str, str], Counter[str]], tokens: frozenset[str]
) -> list[str]:
    """Choose for each tag the attribute with the most values, if nearly all of them recur."""
    best: defaultdict[str, list[str]] = defaultdict(list)
    for (tag, _), counts in uses.items():
        recurring = [token for token in counts if token in tokens]
        if sum(counts[token] for token in recurring) >= settings.RECURRING_TOKENS * counts.total():
            best[tag] = max(best[tag], recurring, key=len)
    return [token for recurring in best.values() for token in recurring]
