"""The values of a category, such as "in stock", which a page does not spell out."""

from collections import Counter
from collections.abc import Iterator, Sequence

from crsklearn._documents.source import Source
from crsklearn._documents.values.operations import Constant, Operation
from crsklearn.trees.select import _settings as settings

_LONGEST_CUE, _MOST_CUES = 40, 200


class Cued(Operation):
    """A fixed text, on a page that has one of its cues. Those are its further arguments."""

    def __init__(self, text: str, *cues: str) -> None:
        self._cues = frozenset(cues)

    def apply(self, source: Source, leaf: int) -> tuple[str, ...]:
        return () if self._cues.isdisjoint(_possible_cues(source)) else self.arguments[:1]

    def __str__(self) -> str:
        text, *cues = self.arguments
        return f"write {text!r} on a cue such as {', '.join(map(repr, cues[:3]))}"


class Unvarying(Operation):
    """A fixed text, on a page that has all the texts which are its further arguments."""

    def apply(self, source: Source, leaf: int) -> tuple[str, ...]:
        return self.arguments[:1] if set(source.texts).issuperset(self.arguments[1:]) else ()

    def __str__(self) -> str:
        return f"write {self.arguments[0]!r} where the examples' fixed texts are all there"


def category_rules(
    texts: Sequence[str], sources: Sequence[Source], values: Sequence[list[str]], fixed: list[str]
) -> Iterator[Operation]:
    """A value that no cue marks, such as a flag that is off, is what the page has by default."""
    if fixed and len(texts) == 1 and all(given == texts for given in values):
        yield Unvarying(texts[0], *fixed)
        return
    found = list(map(_possible_cues, sources)) if texts else []
    for text in texts:
        own = [cues for cues, given in zip(found, values, strict=True) if text in given]
        rest = [
            cues for cues, given in zip(found, values, strict=True) if given and text not in given
        ]
        n_own, n_rest = (Counter(cue for cues in pages for cue in cues) for pages in (own, rest))
        odds = settings.CUE_ODDS * len(own) / max(len(rest), 1)
        cues = [cue for cue, n in n_own.items() if n > max(1, odds * n_rest[cue])]
        cues = sorted(cues, key=lambda cue: (-n_own[cue], cue))[:_MOST_CUES]
        n_marked = sum(not page.isdisjoint(cues) for page in own)
        yield Cued(text, *cues) if n_marked >= settings.CUED * len(own) else Constant(text)


def _possible_cues(source: Source) -> set[str]:
    """List its short texts, and its classes and other names, which hold in any language."""
    if "cues" not in source.memo:
        naming = source.semantics.naming_attributes
        pairs = {
            pair for attributes in source.attributes for pair in attributes if pair[0] in naming
        }
        cues = [f"{name}={word}" for name, value in pairs for word in value.split()] + source.texts
        source.memo["cues"] = {cue.lower() for cue in cues if 0 < len(cue) <= _LONGEST_CUE}
    return source.memo["cues"]
