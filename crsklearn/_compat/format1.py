"""How models of stored format 1 read numbers."""

import re

from crsklearn._documents.targets.element import canonical_number
from crsklearn._documents.values.numbers import ASCII_SIGNS
from crsklearn._documents.values.operations import Operation

_NUMERALS = {
    mark: re.compile(
        rf"""
        (?: (?<![\w{mark}]) - )?
        (?: \d{{1,3}} (?: [{grouping}'\ ] \d{{3}} )+ (?!\d)  # in thousands
          | \d\d? (?: [{grouping}] \d\d )+ [{grouping}] \d{{3}} (?!\d)  # in lakhs
          | \d+
        )
        (?: [{mark}] \d+ )?
        """,
        re.VERBOSE,
    )
    for mark, grouping in (".,", ",.")
}


class Numeral(Operation):
    def pieces(self, text: str, raw: str) -> tuple[str, ...]:
        mark, canonical, index = self.arguments
        found = _NUMERALS[mark].findall(text if text.isascii() else text.translate(ASCII_SIGNS))
        if not -len(found) <= index < len(found):
            return ()
        kept = {"-": "-", mark: "."}
        numeral = "".join(str(int(c)) if c.isdecimal() else kept.get(c, "") for c in found[index])
        return (str(canonical_number(numeral)) if canonical else numeral,)
