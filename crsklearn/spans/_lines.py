"""What the line ends of a text mean. Some only wrap a paragraph, and some lay out a form."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain
from typing import Literal

import regex

from crsklearn._input.spans import Span

#: A line end is hard unless it only wraps a paragraph. The others always count as spaces.
LineEnds = Literal["spaces", "hard cuts", "hard tokens", "tokens"]

LINE_END = regex.compile(r"\r\n|[\n\v\f\r\x85\u2028\u2029]")
#: A list of names has no word in lower case, no script without case, and few words in capitals.
_PROSE = regex.compile(
    r"\S\s+\S+\s+\p{Ll}|(?<!\S)\p{Ll}\S*+\s+\S|(?:\p{Lo}\p{M}*+\s?){6}|^(?:\s*+[^\s\p{Ll}]++(?!\S)){4}"
)
_FIRST_WORD = regex.compile(r"\s*+(?:\p{Lo}|\S*)")
#: After a sentence, a line end says nothing new.
_GAP = regex.compile(r"(?<=[^\s\p{Sentence_Terminal}])\s++(?=\S)")
#: A line is full if the next word would go beyond this share of the width. Letters vary in size.
_FULL = 0.8
#: A text is wrapped if this share of its lines are full, and they are no wider than a page.
_WRAPPED, _WIDEST = 1 / 3, 250
#: Line ends lay texts out if spans start or end at them so many times as often as at spaces.
_LIKELIER = 2.0
#: That must happen so often, in all and for each text.
_FEWEST, _OF_TEXTS = 10, 0.25


def hard_line_ends(text: str) -> Iterator[int]:
    """Yield the start of each line that does not go on from the one before."""
    lines = text.splitlines(keepends=True)
    if len(lines) < 2:
        return
    lengths = [len(line.rstrip()) for line in lines]
    width = sorted(lengths)[len(lines) * 9 // 10]
    is_prose = [bool(_PROSE.search(line, 0, _WIDEST)) for line in lines]
    firsts = [_FIRST_WORD.match(line)[0].lstrip() for line in lines[1:]]  # type: ignore[index]
    is_full = [n + 1 + len(word) > _FULL * width for n, word in zip(lengths, firsts, strict=False)]
    n_wrapped = sum(map(all, zip(is_full, is_prose, firsts, strict=False)))
    is_wrapped = width <= _WIDEST and n_wrapped >= _WRAPPED * sum(map(bool, firsts))
    initials = [word[:1] for word in firsts]
    goes_on = [each.islower() for each in initials]
    if text.islower():
        goes_on = [False] * len(initials)
    elif not (text.isupper() or any(goes_on)) and sum(map(str.isupper, initials)) > 1:
        is_wrapped = False  # each line starts anew, however alike their lengths are
    for at, start in enumerate(accumulate(map(len, lines[:-1]))):
        is_soft = (is_wrapped and is_full[at]) or (is_prose[at] and goes_on[at])
        if not (is_soft or lines[at].rstrip().endswith("\N{SOFT HYPHEN}")):
            yield start


def choose_line_ends(texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> LineEnds:
    """Make tokens of line ends that say where spans start and end, as on a receipt."""
    n_gaps, n_edges = Counter[str](), Counter[str]()
    for text, own in zip(texts, spans, strict=True):
        edges = set(chain.from_iterable(span[:2] for span in own))
        hard = list(hard_line_ends(text))
        for gap in _GAP.finditer(text) if own else ():
            is_hard = bisect(hard, gap.start()) < bisect(hard, gap.end())
            kind = "hard" if is_hard else "soft" if LINE_END.search(gap[0]) else "space"
            n_gaps[kind] += 1
            n_edges[kind] += not edges.isdisjoint(gap.span())
    fewest = max(_FEWEST, _OF_TEXTS * sum(map(bool, spans)))

    def is_telling(kind: str) -> bool:
        expected = n_gaps[kind] * n_edges["space"] / max(n_gaps["space"], 1)
        return n_edges[kind] >= max(fewest, _LIKELIER * expected)

    return "tokens" if is_telling("soft") else "hard tokens" if is_telling("hard") else "hard cuts"
