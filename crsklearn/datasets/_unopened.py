"""Telling the texts that nobody has opened from those without entities, in an unfinished project.

doccano and brat write both alike. But unopened texts come in long runs, and they hold the names
that are marked elsewhere.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, compress, groupby

import regex

from crsklearn._input.spans import Span
from crsklearn._input.tokens import LETTER

#: A run of texts without spans is too long if chance would give it this seldom.
_UNLIKELY = 0.001
#: The commonest names are looked for, if this share of their mentions are marked.
_N_NAMES, _MARKED = 200, 0.8
#: Texts are unopened if they have this share of the mentions that as much labelled text would have.
#: That needs so many expected mentions.
_MENTIONED, _ENOUGH = 0.15, 20


def find_unopened(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> list[int]:
    labelled = [at for at, own in enumerate(spans) if own]
    groups = groupby(range(len(texts)), lambda at: not spans[at])
    runs = [list(run) for is_empty, run in groups if is_empty]
    if not (labelled and runs):
        return []
    # The chance that a text has no span, by how often one follows a labelled text. That is blind
    # to the length of runs.
    chance = len(runs) / (len(labelled) + 1)
    chance += (1 - chance) * 2 / (len(labelled) + 2)
    is_long = [(len(labelled) + 1) * chance ** len(run) < _UNLIKELY for run in runs]

    names, size = _sure_names(texts, spans), sum(len(texts[at]) for at in labelled)
    pattern, unopened = _pattern(names), []
    for in_long_runs in True, False:
        own = [*chain(*compress(runs, (each == in_long_runs for each in is_long)))]
        # A name's first mention is why it is known.
        expected = (names.total() - len(names)) / size * sum(len(texts[at]) for at in own)
        if expected >= _ENOUGH:
            n_mentions = sum(len(pattern.findall(texts[at])) for at in own)
            unopened += own * (n_mentions >= _MENTIONED * expected)
        else:
            unopened += own * in_long_runs
    return sorted(unopened)


def _sure_names(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> Counter[str]:
    """Count the marks of common names that are hardly ever anything else."""
    pairs = [(text, own) for text, own in zip(texts, spans, strict=True) if own]
    marks = Counter(text[start:end] for text, own in pairs for start, end, _ in own)
    common = Counter(dict(marks.most_common(_N_NAMES)))
    pattern = _pattern(common)
    mentions = Counter(name for text, _ in pairs for name in pattern.findall(text))
    return Counter({name: n for name, n in common.items() if n >= _MARKED * mentions[name]})


def _pattern(names: Counter[str]) -> regex.Pattern[str]:
    return regex.compile(rf"(?V1)(?<!{LETTER})\L<names>(?!{LETTER})", names=list(names))
