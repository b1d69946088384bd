"""Counts of right and wrong items, and a table of their scores."""

from dataclasses import dataclass
from typing import Any
from unicodedata import category, east_asian_width

from crsklearn._input.legible import legible


@dataclass(frozen=True)
class Tally:
    """How many items are true, how many are predicted, and how many are both."""

    true: float
    predicted: float
    right: float

    @property
    def precision(self) -> float:
        return self.right / (self.predicted or 1)

    @property
    def recall(self) -> float:
        return self.right / (self.true or 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / (self.true + self.predicted or 1)


def total(tallies: dict[Any, Tally]) -> Tally:
    return Tally(
        true=sum(tally.true for tally in tallies.values()),
        predicted=sum(tally.predicted for tally in tallies.values()),
        right=sum(tally.right for tally in tallies.values()),
    )


def write_report(title: str, rows: list[tuple[str, Tally]]) -> str:
    rows = [(legible(name), row) for name, row in rows]
    width = max(_columns(name) for name, _ in rows)
    header = f"{title:{width}}  precision  recall      f1  support"
    lines = [
        name
        + " " * (width - _columns(name))
        + f"  {row.precision:9.4f}  {row.recall:.4f}  {row.f1:.4f}  {row.true:7}"
        for name, row in rows
    ]
    return "\n".join([header, *lines])


def report_as_dict(rows: list[tuple[str, Tally]]) -> dict[str, dict[str, float]]:
    return {
        name: {"precision": t.precision, "recall": t.recall, "f1-score": t.f1, "support": t.true}
        for name, t in rows
    }


def _columns(text: str) -> int:
    """Measure a text in a terminal, where a Chinese character takes two columns."""
    shown = (each for each in text if category(each) not in ("Mn", "Me", "Cf"))
    return sum(1 + (east_asian_width(each) in "WF") for each in shown)
