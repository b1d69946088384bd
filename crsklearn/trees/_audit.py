"""What `fit` tells the user about the examples. Each method notes here what it finds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from crsklearn._documents.source import Source
from crsklearn._documents.targets.element import Element
from crsklearn._documents.values.dates import Date
from crsklearn._documents.values.operations import Operation
from crsklearn.trees._model import UntracedValue
from crsklearn.trees._pairs import Pairs

UNTRACED = (
    "{n_untraced} of the targets' {n_values} values could not be traced to their sources, so they "
    "are not learned. `untraced_` has them all:"
)
OPEN_ORDER = (
    "The examples do not show whether the day or the month comes first, so dates where that "
    "matters will be left out. Add an example whose day is not its month:"
)
CUT_SHORT = (
    "Some lists look cut short: their sources go on alike, and the model learns to skip that. If "
    "those items are only not labelled, end the list with `...`:"
)
REORDERED = (
    "Some lists are in another order than their sources, but a predicted list keeps the source's. "
    "If the places in a list stand for fields, make it a dict:"
)
_MOST_FIELDS = 8


class Audit:
    """An `index` counts the pairs, and a `field` is a name to show."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs, self.n_values, self.untraced = pairs, 0, list[UntracedValue]()
        #: By finding and field, each document's index in X and what to show of it.
        self._findings = {
            finding: defaultdict[str, list[tuple[int, str]]](list)
            for finding in (UNTRACED, OPEN_ORDER, CUT_SHORT, REORDERED)
        }

    @property
    def explained(self) -> float:
        return 1 - len(self.untraced) / max(self.n_values, 1)

    def note(self, finding: str, index: int, field: str, shown: str) -> None:
        self._findings[finding][field or "the list"].append((self._pairs.documents[index], shown))

    def note_untraced(
        self, index: int, missing: Iterable[tuple[str, Element, str | None, str]]
    ) -> None:
        """Take each value's field, element, attribute and text."""
        listed = self._pairs.target_format.values(self._pairs.targets[index])
        values = {(each.element, each.attribute): each for each in listed}
        for field, element, attribute, text in missing:
            each = values.get((element, attribute))
            path = each.path if each else field
            value: Any = each.value if each and not isinstance(each.value, str) else text
            self.untraced.append(UntracedValue(self._pairs.documents[index], path, value))
            field = re.sub(r"\[\d+\]|(?:^|/)\d+(?=/|$)", "", path).lstrip("/")
            self.note(UNTRACED, index, field, repr(str(value)))

    def check_date(
        self, index: int, field: str, source: Source, leaf: int, read: Operation
    ) -> None:
        if isinstance(read, Date) and read.leaves_order_open(source, leaf):
            self.note(OPEN_ORDER, index, field, repr(source.texts[leaf]))

    def check_list(self, index: int, field: str, n_items: int, n_more: int) -> None:
        """Take a list that its source continues by `n_more` items. A few may be other things."""
        if self._pairs.target_format.is_record and n_items > 1 and n_more >= max(2, n_items / 2):
            self.note(CUT_SHORT, index, field, f"{n_more} more")

    def warnings(self) -> Iterator[str]:
        for finding, by_field in self._findings.items():
            lines = [finding.format(n_untraced=len(self.untraced), n_values=self.n_values)]
            for field in sorted(by_field, key=lambda field: -len(by_field[field]))[:_MOST_FIELDS]:
                documents = list(dict.fromkeys(str(document) for document, _ in by_field[field]))
                listed = ", ".join(documents[:5]) + (", ..." if len(documents) > 5 else "")
                lines.append(f"  {field} in document {listed}: {by_field[field][0][1]:.60}")
            if len(by_field) > _MOST_FIELDS:
                lines.append(f"  and {len(by_field) - _MOST_FIELDS} more fields")
            if by_field:
                yield "\n".join(lines)
