"""Results as HTML pages. A trace's text goes in as JSON, and its script sets it only as text."""

import html
import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from itertools import islice
from math import isfinite
from os import PathLike
from pathlib import Path
from pprint import pformat
from string import Template
from typing import Any

from crsklearn._estimator.explainer import Line, Scene, as_text
from crsklearn._input.legible import legible
from crsklearn.inspection._records import Candidate, Decision, explain_lower_score

#: A page holds so many reasons in all, so that it still opens if there are very many decisions.
_MOST_REASONS = 500_000
_FEWEST_OF_CANDIDATE = 8


class HtmlPageMixin:
    """Saves the page that `to_html` gives, and shows it in a notebook."""

    _iframe_attributes: str

    def to_html(self) -> str:
        raise NotImplementedError

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page of `to_html` to a file.

        Parameters
        ----------
        path : str or path
            Such as "page.html". A file that is there is replaced.
        """
        Path(path).write_bytes(self.to_html().encode())

    def _repr_html_(self) -> str:
        # A frame keeps the notebook's styles and keys apart from the page's.
        return f'<iframe {self._iframe_attributes} srcdoc="{html.escape(self.to_html())}"></iframe>'


def write_page(title: str, decisions: Sequence[Decision], output: Any, scene: Scene) -> str:
    names: dict[str, int] = {}  # features recur, so each is spelled once
    if not isinstance(output, str):
        output = pformat(output, width=100, compact=True, sort_dicts=False)
    n_candidates = sum(1 + len(each.rivals) for each in decisions)
    n_reasons = max(_FEWEST_OF_CANDIDATE, _MOST_REASONS // max(n_candidates, 1))
    data = {
        "title": legible(title),
        "decisions": [
            _decision(decision, focus, names, n_reasons)
            for decision, focus in zip(decisions, scene.foci, strict=True)
        ],
        "names": list(map(_show, names)),
        "titles": scene.titles,
        "has_values": scene.has_values,
        "remark": scene.remark,
        "source": _lines(scene.source),
        "target": None if scene.target is None else _lines(scene.target),
        "marks": [mark._replace(text=legible(mark.text)) for mark in scene.marks],
        "output": "\n".join(map(legible, output.split("\n"))),
    }
    script = read_asset("trace.js")
    return Template(read_asset("trace.html")).substitute(
        style=read_asset("trace.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )


def read_asset(name: str) -> str:
    return (files("crsklearn.inspection") / "page" / name).read_text("utf-8")


def _lines(lines: Sequence[Line]) -> list[Line]:
    return [line._replace(text=legible(line.text)) for line in lines]


def _decision(
    decision: Decision, focus: int | None, names: dict[str, int], n_reasons: int
) -> dict[str, Any]:
    """The chosen candidate shows its own features, and each rival how it differs from that."""

    def describe(candidate: Candidate, amounts: dict[str, float] | None) -> dict[str, Any]:
        described = {"action": _show(candidate.action), "score": _number(candidate.score)}
        if candidate.place:
            described["place"] = legible(candidate.place)
        if amounts is None or candidate.features is None:
            return described
        reasons = [
            (names.setdefault(name, len(names)), _number(amount))
            for name, amount in islice(amounts.items(), n_reasons)
        ]
        rest = list(amounts.values())[n_reasons:]
        return described | {"reasons": reasons, "rest": (len(rest), _number(sum(rest)))}

    rivals = [describe(rival, decision.reasons(rival)) for rival in decision.rivals]
    return {
        "subject": legible(decision.subject),
        "focus": focus,
        "candidates": [describe(decision.chosen, decision.chosen.features), *rivals],
        "remark": explain_lower_score(decision),
    }


def _show(value: Any) -> str:
    return legible(as_text(value))


def _number(value: float) -> float | None:
    """JSON has no word for a score that has overflowed."""
    return round(value, 4) if isfinite(value) else None
