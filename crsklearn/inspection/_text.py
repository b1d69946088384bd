"""A trace as plain text."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from crsklearn._estimator.explainer import as_text
from crsklearn._input.legible import legible
from crsklearn.inspection._records import Candidate, Decision, explain_lower_score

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
    candidates = decision.chosen, *decision.rivals
    chosen, *rivals = (f"{_name(each, candidates)} ({each.score:+.2f})" for each in candidates)
    lines = [f"{decision.subject} -> {chosen}"]
    if not rivals:
        return lines
    lines.append(f"rivals:  {', '.join(rivals)}")
    if reasons := list(islice(decision.reasons().items(), _N_REASONS)):
        listed = ", ".join(f"{as_text(name)} ({amount:+.2f})" for name, amount in reasons)
        lines.append(f"reasons: {listed}")
    if remark := explain_lower_score(decision):
        lines.append(remark)
    return lines


def _name(candidate: Candidate, candidates: Sequence[Candidate]) -> str:
    is_repeated = candidate.place and sum(c.action == candidate.action for c in candidates) > 1
    return as_text(candidate.action) + (f" {candidate.place}" if is_repeated else "")
