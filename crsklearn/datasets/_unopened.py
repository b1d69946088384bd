"""Telling the texts that nobody has opened from those without entities, in an unfinished project.

doccano and brat write both alike. But unopened texts come last or first, and they hold the names
that are marked elsewhere.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import regex

from crsklearn._input.spans import Span
from crsklearn._input.tokens import LETTER

#: A run of texts without spans is too long if chance would give it this seldom.
_UNLIKELY = 0.001
#: The commonest names are looked for, if this share of their mentions are marked.
_N_NAMES, _MARKED = 200, 0.95
#: Unopened texts have this share of the mentions in as much labelled text. Finished ones have some
#: too, such as a place within the name of a firm. A long run needs few, as its topics are others.
_MENTIONED, _MENTIONED_IN_RUN = 0.5, 0.02
#: Names tell nothing unless they recur so often.
_ENOUGH = 15


def find_unopened(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> list[int]:
    labelled = [(text, own) for text, own in zip(texts, spans, strict=True) if own]
    groups = groupby(range(len(texts)), lambda at: not spans[at])
    runs = [list(run) for is_empty, run in groups if is_empty]
    if not (labelled and runs):
        return []
    # The chance that a text has no span, by how often one follows a labelled text. That is blind
    # to the length of runs.
    chance = len(runs) / (len(labelled) + 1)
    chance += (1 - chance) * 2 / (len(labelled) + 2)
    in_long_runs, others = list[int](), list[int]()
    for run in runs:
        is_long = (len(labelled) + 1) * chance ** len(run) < _UNLIKELY
        is_at_an_end = run[0] == 0 or run[-1] == len(texts) - 1
        (in_long_runs if is_long and is_at_an_end else others).extend(run)

    # Names follow the topic, so see how those of one half of the labelled texts do in the other.
    halves = labelled[: len(labelled) // 2], labelled[len(labelled) // 2 :]
    patterns = [_pattern(_sure_names(half)) for half in halves]
    n_recurring = sum(
        len(pattern.findall(text))
        for pattern, half in zip(patterns, reversed(halves), strict=True)
        for text, _ in half
    )
    rate = n_recurring / sum(len(text) for text, _ in labelled)

    def has_names(indices: list[int], share: float) -> bool | None:
        expected = rate * sum(len(texts[at]) for at in indices)
        if min(n_recurring, expected) < _ENOUGH:
            return None
        n_mentions = sum(len(each.findall(texts[at])) for each in patterns for at in indices)
        return n_mentions / 2 >= share * expected

    unopened = [] if has_names(in_long_runs, _MENTIONED_IN_RUN) is False else in_long_runs
    return sorted(unopened + others if has_names(others, _MENTIONED) else unopened)


def _sure_names(pairs: Sequence[tuple[str, Sequence[Span]]]) -> list[str]:
    """List the common names that are hardly ever anything else."""
    marks = Counter(text[start:end] for text, own in pairs for start, end, _ in own)
    common = dict(marks.most_common(_N_NAMES))
    pattern = _pattern(common)
    mentions = Counter(name for text, _ in pairs for name in pattern.findall(text))
    return [name for name, n in common.items() if n >= _MARKED * mentions[name]]


def _pattern(names: Iterable[str]) -> regex.Pattern[str]:
    return regex.compile(rf"(?V1)(?<!{LETTER})\L<names>(?!{LETTER})", names=[*names, "\0"])
