"""The user's texts and spans as sequences of words, with spans that a tagger can learn."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from crsklearn._input.spans import Span
from crsklearn.spans._sequences import Document, Splitter

_MOST_SHOWN = 3
#: A long text is held out and rescored in blocks of so many sequences, or tokens.
_BLOCK, _BLOCK_TOKENS = 50, 5000


class LabelledSequence(NamedTuple):
    text_index: int
    words: list[str]
    #: Spans of its words. The first layer has those that hold no other, and each further one has
    #: those that hold a span of the layer before.
    layers: list[list[Span]]
    weight: float
    is_pseudo: bool = False  # whether a model has predicted any of its spans
    is_partial: bool = False  # whether it may have other spans

    @property
    def innermost(self) -> list[Span]:
        return self.layers[0] if self.layers else []


Examples = Sequence[LabelledSequence]


class MisalignedSpans:
    """The spans that cannot be learned as they are given."""

    def __init__(self) -> None:
        self.cutting: list[str] = []
        self.crossing: list[str] = []

    def message(self, n_spans: int) -> str:
        causes = {
            "start or end within a token, and are learned as whole tokens. If the offsets are "
            "right, pass a finer `tokenizer`": self.cutting,
            "cross another, and are left out": self.crossing,
        }
        return "\n".join(
            f"{len(found)} of the {n_spans} spans {cause}:\n  " + "\n  ".join(found[:_MOST_SHOWN])
            for cause, found in causes.items()
            if found
        )


def align(
    document: Document, spans: Sequence[Span], index: int, misaligned: MisalignedSpans
) -> list[Span]:
    """Count spans in tokens. They are then in order, each before those within it."""
    text, starts, ends = document
    firsts = np.searchsorted(ends, [span[0] for span in spans], "right").tolist()
    lasts = np.searchsorted(starts, [span[1] for span in spans], "left").tolist()
    shown = {}
    for (start, end, label), first, last in zip(spans, firsts, lasts, strict=True):
        # A token may be a space, which a span need not start or end with.
        while first < last and text[starts[first] : ends[first]].isspace():
            first += 1
        while first < last and text[starts[last - 1] : ends[last - 1]].isspace():
            last -= 1
        whole = text[starts[first] : ends[last - 1]] if first < last else ""
        name = f"text {index}, {(start, end, label)}: {text[start:end]!r:.60}"
        if not whole or whole.strip() != text[start:end].strip():
            place = f"in {whole!r:.60}" if whole else "has no token"
            misaligned.cutting.append(f"{name} {place}")
        if whole:
            shown[first, last, label] = name
    kept, around = [], list[int]()
    for span in sorted(shown, key=lambda span: (span[0], -span[1], str(span[2]))):
        while around and around[-1] <= span[0]:
            around.pop()
        if around and around[-1] < span[1]:
            misaligned.crossing.append(shown[span])
        else:
            kept.append(span)
            around.append(span[1])
    return kept


def make_examples(
    splitter: Splitter, document: Document, spans: list[Span], index: int, weight: float
) -> Iterator[LabelledSequence]:
    """`spans` are as `align` gives them."""
    for first, end in splitter.sequences(document, spans):
        low, high = (bisect_left(spans, at, key=lambda span: span[0]) for at in (first, end))
        own = [(start - first, stop - first, str(label)) for start, stop, label in spans[low:high]]
        yield LabelledSequence(index, splitter.words(document, first, end), _in_layers(own), weight)


def number_blocks(sequences: Iterable[list[str]]) -> Iterator[tuple[int, list[str]]]:
    """Give each sequence of a text the number of its block."""
    block = size = n_tokens = 0
    for words in sequences:
        if size == _BLOCK or n_tokens >= _BLOCK_TOKENS:
            block, size, n_tokens = block + 1, 0, 0
        size, n_tokens = size + 1, n_tokens + len(words)
        yield block, words


def name_blocks(examples: Examples) -> list[tuple[int, int]]:
    """Give each sequence its text, and its block within that."""
    texts = groupby(examples, lambda each: each.text_index)
    return [(at, block) for at, own in texts for block, _ in number_blocks(e.words for e in own)]


def in_blocks(examples: Examples, seed: int) -> list[list[int]]:
    """Group the indices of sequences that may repeat each other's names, and shuffle the groups."""
    blocks = [[*own] for _, own in groupby(range(len(examples)), name_blocks(examples).__getitem__)]
    return [blocks[at] for at in np.random.default_rng(seed).permutation(len(blocks))]


def _in_layers(spans: list[Span]) -> list[list[Span]]:
    layers: list[list[Span]] = []
    later: list[tuple[int, int]] = []  # the start and layer of the outermost spans so far
    for span in reversed(spans):
        layer = 0
        while later and later[-1][0] < span[1]:
            layer = max(layer, later.pop()[1] + 1)
        later.append((span[0], layer))
        layers += [[] for _ in range(layer + 1 - len(layers))]
        layers[layer].append(span)
    return [layer[::-1] for layer in layers]
