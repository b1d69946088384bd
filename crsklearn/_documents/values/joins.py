"""Joining the texts of a candidate in another way than the page does."""

import re
from collections.abc import Iterator

from crsklearn._documents.values.operations import Operation

_LONGEST_SEPARATOR = 3
_WORD = re.compile(r"[^\W_]")


class Join(Operation):
    """The texts that have words, with a separator, another before the last, and an ending.

    It gives "Home / Garden" from a row of links, and "2 eggs (beaten)" from a line with a note.
    """

    def pieces(self, text: str, raw: str) -> tuple[str, ...]:
        separator, before_last, ending = self.arguments
        if "\n" not in raw or len(texts := _worded(raw)) < 2:
            return ()
        return (separator.join(texts[:-1]) + before_last + texts[-1] + ending,)

    def __str__(self) -> str:
        separator, before_last, ending = self.arguments
        end = f", and add {ending!r}" if ending else ""
        return f"join the texts by {separator!r}, the last by {before_last!r}{end}"

    @classmethod
    def propose(cls, value: str, raw: str) -> Iterator[Operation]:
        gaps, rest = [], value
        for text in _worded(raw):
            gap, _, rest = rest.partition(text)
            gaps.append(gap)
        if len(gaps) > 1 and max(map(len, [*gaps, rest])) <= _LONGEST_SEPARATOR:
            join = cls(gaps[1] if len(gaps) > 2 else " ", gaps[-1], rest)
            if join.pieces("", raw) == (value,):
                yield join


def letters_and_digits(text: str) -> str:
    """Return what a candidate has in common with the values that a `Join` makes of it."""
    return "".join(filter(str.isalnum, text))


def _worded(raw: str) -> list[str]:
    return list(filter(_WORD.search, raw.split("\n")))
