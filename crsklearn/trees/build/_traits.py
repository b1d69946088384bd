"""How much a value, and the place where it was found, are like the examples of its field."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from crsklearn._documents.source import TEXT, Source
from crsklearn._documents.values.conversion import kind_of
from crsklearn._documents.values.locales import is_currency
from crsklearn._documents.values.numerals import Numeral, numerals
from crsklearn._documents.values.operations import Constant, Operation
from crsklearn.trees.build import _settings as settings
from crsklearn.trees.build._markup import tag_path
from crsklearn.trees.build.alignment._example import Example, NodeLabel, repeating_places
from crsklearn.trees.build.schema._schema import Schema

_MOST_SEEN, _LONGEST_CUE = 200, 40
#: So many letters tell words apart, and ignore most plurals.
_STEM = 4
_NEXT_WORD = re.compile(r"[ /]*([^\W\d_]+)")
_BRACKETS, _LINK = re.compile(r"[(\[{<|]+"), re.compile(r"\w+://")


class TraitFinder:
    """Describes the values that are read from one source."""

    def __init__(self, source: Source, paths: list[str], used: set[int]) -> None:
        self._source, self._paths, self._used = source, paths, used
        self._n_texts = Counter(path for path, _ in set(zip(paths, source.texts, strict=True)))

    def traits(
        self, leaves: list[int], text: str, is_single: bool, operation: Operation
    ) -> dict[str, str]:
        whole, path = self._source.texts[leaves[0]], self._paths[leaves[0]]
        is_number = text.lstrip("-").replace(".", "", 1).isdigit()
        is_spelled = self._source.nodes[leaves[0]] not in self._source.json_numbers
        is_read = is_spelled and len(leaves) == 1 and kind_of(operation) == "number"
        language = self._source.language
        found = list(numerals(whole[:200], language)) if is_read else []
        own = next(
            (each for each in found if _significant(each.digits) == _significant(text)), None
        )
        return {
            "path": path,
            "tags": tag_path(self._source, leaves[0]),
            "characters": _characters(text),
            "length": "" if is_number else str(len(text).bit_length() // 2),
            "brackets": opening[0] if (opening := _BRACKETS.search(text, 0, 1000)) else "",
            "unit": _unit(own, language) if own else "",
            # Which of several numbers is read goes by its position.
            "numbers": _count_alike(own, found) if own else "",
            # A constant is named by the text that calls for it.
            "caption": whole[:_LONGEST_CUE]
            if isinstance(operation, Constant)
            else self._caption(leaves[0]),
            # Text that runs on beside a value may belong to it.
            "neighbours": str(self._runs_on(leaves[0], -1) or self._runs_on(leaves[-1], 1) or ""),
            "parts": ("one" if len(leaves) == 1 else "more") * (len(text) <= settings.SHORT_TEXT),
            "unused": "some" if self._unused(leaves) > settings.UNUSED_TEXT * len(text) else "",
            "rivals": "some" if is_single and self._n_texts[path] > 1 else "",
        }

    def _caption(self, leaf: int) -> str:
        """Give the last word of the text before a leaf, if that names it, as "Colour:" does."""
        source, text = self._source, self._source.texts[leaf - 1]
        is_caption = (
            text.endswith(":") or source.tags[source.nodes[leaf - 1]] in source.semantics.captions
        )
        if not is_caption or leaf - 1 in self._used or len(text) > settings.SHORT_TEXT:
            return ""
        return str(text.rstrip(": ").rpartition(" ")[2][:_STEM].lower())

    def _unused(self, leaves: list[int]) -> int:
        """Count the characters that give no value in the smallest element around these texts."""
        source = self._source
        if not source.semantics.inline or source.kinds[leaves[0]] != TEXT:
            return 0
        node = source.common_ancestor(source.nodes[leaves[0]], source.nodes[leaves[-1]])
        before, ends = self._unused_before
        own = sum(len(source.texts[leaf]) for leaf in set(leaves) - self._used)
        return int(before[ends[node]] - before[node]) - own

    @cached_property
    def _unused_before(self) -> tuple[Any, list[int]]:
        """Count them in the nodes before each. Also give the end of each node's subtree."""
        source = self._source
        lengths = np.array(
            [
                len(text) * (kind == TEXT and len(text) > 1)
                for text, kind in zip(source.texts, source.kinds, strict=True)
            ]
        )
        lengths[list(self._used)] = 0
        by_node = np.bincount(source.nodes, lengths, len(source.tags))
        return np.append(0, by_node.cumsum()), source.subtree_ends()

    def _runs_on(self, leaf: int, step: int) -> bool:
        source, other = self._source, leaf + step
        if not source.semantics.inline or source.kinds[leaf] != TEXT:
            return False
        while 0 < other < len(source.kinds) and source.kinds[other] != TEXT:
            other += step
        is_unused = 0 < other < len(source.kinds) and other not in self._used
        is_unused = is_unused and any(map(str.isalnum, source.texts[other]))
        return is_unused and source.block_of(other) == source.block_of(leaf)


@dataclass(frozen=True)
class FieldTraits:
    """The traits of one field's examples."""

    is_single: bool
    seen: dict[str, list[str]]
    #: For each trait, the share of values that had one which no other document has.
    novelty: dict[str, float]
    #: The confidence of a value that is just like the examples.
    reliability: float

    def similarity(self, traits: dict[str, str]) -> float:
        """Tell what remains of a confidence for these traits."""
        share = 1.0
        for name, trait in traits.items():
            if trait and trait not in self.seen[name]:
                share *= 1 - (1 - settings.PENALTIES[name]) * (1 - self.novelty[name])
        return share


def induce_traits(examples: Sequence[Example], schema: Schema) -> list[FieldTraits]:
    """Describe the field of each label."""
    repeating = repeating_places(examples)
    in_lists: set[NodeLabel] = set()
    for parent in (value.parent for example in examples for value in example.given):
        if parent.label not in in_lists and any(node.place in repeating for node in parent.chain):
            in_lists.add(parent.label)
    counts: defaultdict[Any, Counter[str]] = defaultdict(Counter)  # of documents
    n_given: Counter[Any] = Counter()
    n_traced: Counter[Any] = Counter()
    for example in examples:
        finder = TraitFinder(
            example.source, example.paths, {origin.leaf for origin, _ in example.explained}
        )
        found: list[tuple[Any, str, str]] = []
        for value in example.given:
            label = value.parent.label
            n_given[label] += 1
            if origins := [part.origin for part in value.parts or [value] if part.origin]:
                n_traced[label] += 1
                leaves, operation = [each.leaf for each in origins], origins[0].operation
                traits = finder.traits(leaves, value.text, label not in in_lists, operation)
                found += [(label, *pair) for pair in traits.items()]
                if not traits["parts"]:
                    found += [(label, "parts", "one"), (label, "parts", "more")]
        # The values of a document are much alike, so they count apart only if there is no other.
        for label, name, trait in dict.fromkeys(found) if len(examples) > 1 else found:
            counts[label, name][trait] += 1

    def novelty(found: Counter[str]) -> float:
        """Good and Turing's estimate, which a few documents cannot push far."""
        return list(found.values()).count(1) / (found.total() + 10) if found.total() > 1 else 0

    def reliability(label: Any) -> float:
        """It is lower where some values were not traced, or few documents bear the rule out."""
        kinds = counts[label, "characters"]
        doubt = settings.DOUBT_OF_NUMBER if "figures" in kinds else settings.DOUBT_OF_TEXT
        traced = (n_traced[label] + 1) / (n_given[label] + 1)
        return traced * (1 - doubt / math.pow(max(kinds.total(), 1), settings.DOUBT_POWER))

    return [
        FieldTraits(
            label not in in_lists,
            {
                n: [t for t, _ in counts[label, n].most_common(_MOST_SEEN)]
                for n in settings.PENALTIES
            },
            {name: novelty(counts[label, name]) for name in settings.PENALTIES}
            | ({} if _has_one_caption(counts[label, "caption"]) else {"caption": 1.0}),
            reliability(label),
        )
        for label in schema.labels
    ]


def _characters(text: str) -> str:
    if _LINK.match(text):
        return "link"
    return "words" if any(map(str.isalpha, text[:100])) else "figures"


def _has_one_caption(captions: Counter[str]) -> bool:
    """Only then does another caption say that a text is something else."""
    return len(captions) == 1 and captions.total() > 1 and "" not in captions


def _unit(numeral: Numeral, language: str) -> str:
    """Give the word after a number, unless it is read with it, as a scale word or currency is."""
    word = _NEXT_WORD.match(numeral.text, numeral.end)
    is_read = not word or numeral.scale(language) or is_currency(word[1], language)
    return word[1][:_STEM].lower() if word and not is_read else ""


def _count_alike(numeral: Numeral, found: list[Numeral]) -> str:
    count = sum((each.unit, each.has_cents) == (numeral.unit, numeral.has_cents) for each in found)
    return str(count) if count > 1 else ""


def _significant(digits: str) -> str:
    return re.sub(r"\D", "", digits).strip("0")
