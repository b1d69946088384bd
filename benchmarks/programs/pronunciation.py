"""Pronouncing words as a program, from an oracle or from one reward at the end."""

import lzma
import math
from collections import Counter, defaultdict
from collections.abc import Generator
from functools import cache
from pathlib import Path
from typing import Any

from crsklearn import choose, reward

Phones = tuple[str, ...]
Counts = dict[str, Counter[Phones]]
#: The stretches of letters that are features, counted from four before the one in question.
STRETCHES = [(a, a + 1) for a in range(9)] + [
    (a, b) for a in range(6) for b in range(max(a + 2, 4), min(a + 6, 10))
]


def read(path: Path) -> tuple[list[str], list[Phones]]:
    rows = [line.split("\t") for line in lzma.decompress(path.read_bytes()).decode().splitlines()]
    return [row[0] for row in rows], [tuple(row[1].split()) for row in rows]


def align(word: str, phones: Phones, counts: Counts) -> list[Phones]:
    """Give each letter up to two of the phones, in the likeliest way. If there is none, give []."""
    paths: dict[int, tuple[float, list[Phones]]] = {0: (1.0, [])}  # by the number of phones used
    for letter in word:
        earlier, paths = paths, {}
        for used, (odds, sounds) in earlier.items():
            for end in range(used, min(used + 2, len(phones)) + 1):
                sound = phones[used:end]
                path = odds * (counts[letter][sound] + 0.001), [*sounds, sound]
                paths[end] = max(path, paths.get(end, path))
    return paths[len(phones)][1] if len(phones) in paths else []


def count_sounds(X: list[str], y: list[Phones]) -> Counts:
    """Count each letter's sounds by three rounds of aligning. At first, nearness alone counts."""
    counts: Any = defaultdict(Counter)
    for word, phones in zip(X, y, strict=True):
        for place, letter in enumerate(word):
            counts[letter][()] += 0.3 if len(word) > len(phones) else 0
            for other, phone in enumerate(phones):
                distance = abs((place + 0.5) / len(word) - (other + 0.5) / len(phones))
                counts[letter][(phone,)] += math.exp(-8 * distance)
    for _ in range(3):
        alignments = [align(word, phones, counts) for word, phones in zip(X, y, strict=True)]
        counts = defaultdict(Counter)
        for word, sounds in zip(X, alignments, strict=True):
            for letter, sound in zip(word, sounds, strict=False):
                counts[letter][sound] += 1
    return counts


@cache
def describe_letters(word: str) -> list[list[str]]:
    padded = f"^^^^{word}$$$$"
    return [[f"{a} {padded[t + a : t + b]}" for a, b in STRETCHES] for t in range(len(word))]


def edit_distance(one: Phones, other: Phones) -> int:
    costs = list(range(len(other) + 1))
    for i, phone in enumerate(one, 1):
        diagonal, costs[0] = costs[0], i
        for j, wanted in enumerate(other, 1):
            best = min(diagonal + (phone != wanted), costs[j] + 1, costs[j - 1] + 1)
            diagonal, costs[j] = costs[j], best
    return costs[-1]


def pronounce(
    word: str, truth: Phones | list[Phones] | None = None, *, counts: Counts
) -> Generator[Any, Any, Phones]:
    """`truth` is the word's phones for a reward, or a list of each letter's for an oracle."""
    said: Phones = ()
    for t, (letter, around) in enumerate(zip(word, describe_letters(word), strict=True)):
        before = [f"last {said[-1:]}", f"two {said[-2:]}", f"then {said[-1:]} {letter}"]
        oracle = truth[t] if isinstance(truth, list) else None
        sounds = sorted(counts.get(letter) or [()])
        said += yield choose(sounds, features=around + before, oracle=oracle)
    if isinstance(truth, tuple):
        yield reward(-edit_distance(said, truth))
    return said
