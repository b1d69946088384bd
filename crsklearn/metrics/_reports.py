"""Counts of right and wrong items, and a table of their scores."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tally:
    """How many items are true, how many are predicted, and how many are both."""

    true: int
    predicted: int
    right: int

    @property
    def precision(self) -> float:
        return self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(self.true + self.predicted, 1)


def total(tallies: dict[str, Tally]) -> Tally:
    return Tally(
        true=sum(tally.true for tally in tallies.values()),
        predicted=sum(tally.predicted for tally in tallies.values()),
        right=sum(tally.right for tally in tallies.values()),
    )


def write_report(title: str, rows: list[tuple[str, Tally]]) -> str:
    width = max(len(name) for name, _ in rows)
    header = f"{title:{width}}  precision  recall      f1  support"
    lines = [
        f"{name:{width}}  {row.precision:9.4f}  {row.recall:.4f}  {row.f1:.4f}  {row.true:7}"
        for name, row in rows
    ]
    return "\n".join([header, *lines])
