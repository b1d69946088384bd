"""A trace as plain text."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from crsklearn._estimator.explainer import as_text
from crsklearn._input.legible import legible
from crsklearn.inspection._records import Decision

_N_REASONS = 3


def write_text(
    title: str, decisions: Sequence[Decision], output: Any, most: int | None = None
) -> str:
    lines, width = [title], len(str(len(decisions)))
    for number, decision in enumerate(decisions[:most], 1):
        first, *others = _describe(decision)
        lines += [f"{number:>{width}}. {first}", *(" " * (width + 2) + line for line in others)]
    if most is not None and len(decisions) > most:
        lines.append(f"... and {len(decisions) - most:,} more, which print() shows")
    lines.append(f"output: {as_text(repr(output))}")
    return "\n".join(map(legible, lines))


def _describe(decision: Decision) -> list[str]:
    chosen, *rivals = (
        f"{as_text(each.action)} ({each.score:+.2f})"
        for each in (decision.chosen, *decision.rivals)
    )
    lines = [f"{decision.subject} -> {chosen}"]
    if not rivals:
        return lines
    lines.append(f"rivals:  {', '.join(rivals)}")
    if reasons := list(islice(decision.reasons().items(), _N_REASONS)):
        listed = ", ".join(f"{as_text(name)} ({amount:+.2f})" for name, amount in reasons)
        lines.append(f"reasons: {listed}")
    return lines
