"""What a model has found in each document, as text and as a page."""

import html
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from string import Template
from typing import Any, ClassVar, NamedTuple

from crsklearn._input.legible import legible
from crsklearn.inspection._page import HtmlPageMixin, read_asset

#: The verdicts. "found" is for where there is no label to judge by.
RIGHT, WRONG, MISSED, FOUND = "right", "wrong", "missed", "found"
#: The kinds of mistake that all tasks have, beside MISSED.
WRONG_LABEL, WRONG_BOUNDS, EXTRA = "wrong label", "wrong bounds", "extra"
_MOST_OPEN = 5


class Mistake(NamedTuple):
    document: int
    kind: str
    label: str  # the expected one, if there is any
    found: Any  # a row of the document, or None, like the next
    expected: Any


class Comparison(HtmlPageMixin):
    """The result of `compare`. Print it, show it in a notebook, or save it as a page.

    Attributes
    ----------
    documents : list of lists
        For each document, named tuples that start with a `verdict`: "right", "wrong" or "missed",
        or "found" where nothing is labelled. Those of values go on with `path`, `value`,
        `confidence` and `xpath`, and those of spans with `start`, `end`, `label`, `text` and
        `confidence`. Those of relations follow the spans, with `head`, `tail`, `label` and
        `confidence`.
    mistakes : list of named tuples
        Each has its `document` (an index), its `kind`, such as "wrong bounds", its `label` or
        field, and the items of `documents` that were `found` and `expected`, or None.
    titles : list of str
        The heading of each document: its index, and its file if it was given as a path.

    Examples
    --------
    >>> from crsklearn import TreeTransformer
    >>> from crsklearn.inspection import compare
    >>> model = TreeTransformer().fit(["<h1>Stool</h1>"], [{"name": "Stool"}])
    >>> compare(model, ["<p></p>"], [{"name": "Sofa"}])
    Document 0: 1 missed
      missed        name  Sofa
    """

    _iframe_attributes = 'title="Comparison" sandbox style="width:100%;height:600px;border:0"'

    #: What each kind of mistake means.
    _kinds: ClassVar[dict[str, str]]

    def __init__(self, documents: list[list[Any]], titles: list[str]) -> None:
        self.documents, self.titles = documents, titles

    def __repr__(self) -> str:
        lines = []
        for index, (title, rows) in enumerate(zip(self.titles, self.documents, strict=True)):
            lines += [f"{title}: {_summary(rows)}", *(f"  {line}" for line in self._lines(index))]
        return "\n".join(lines)

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """What is wrong or missed. A wrong item is paired with the one that it stands for."""
        return [
            Mistake(index, kind, self._label(expected or found), found, expected)
            for index in range(len(self.documents))
            for kind, found, expected in self._pair(index)
        ]

    def summary(self) -> str:
        """Return a table of the mistakes by label or field, and by kind. The commonest is first."""
        kinds, counts = self._tally()
        rows = [["", RIGHT, *kinds]]
        for label, own in counts.items():
            rows.append([legible(label), *(str(own[kind]) for kind in rows[0][1:])])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        )

    def to_html(self) -> str:
        """Return a page with that table, and each document. It has no script, and loads nothing."""
        groups = defaultdict(list)
        for each in self.mistakes:
            groups[each.label, each.kind].append(each)
        numbers = {key: number for number, key in enumerate(groups)}
        shown = ", ".join(f"body:has(#c{n}:checked) #m{n}" for n in numbers.values())
        return Template(read_asset("comparison.html")).substitute(
            style=read_asset("comparison.css") + (shown and f"{shown} {{ display: block; }}"),
            summary=_summary([row for rows in self.documents for row in rows]),
            table=self._table(numbers) if groups else "",
            lists="\n".join(map(self._list, numbers.values(), groups.values())),
            documents="\n".join(map(self._section, range(len(self.documents)))),
        )

    def _tally(self) -> tuple[list[str], dict[str, Counter[str]]]:
        """List the kinds that occur, and count those and the right items by label."""
        counts = defaultdict[str, Counter[str]](Counter)
        for each in self.mistakes:
            counts[each.label][each.kind] += 1
        counts = defaultdict(Counter, sorted(counts.items(), key=lambda pair: -pair[1].total()))
        kinds = [kind for kind in self._kinds if any(own[kind] for own in counts.values())]
        for row in (row for rows in self.documents for row in rows if row.verdict == RIGHT):
            counts[self._label(row)][RIGHT] += 1
        return kinds, counts

    def _table(self, numbers: dict[tuple[str, str], int]) -> str:
        """Each count is a radio button, which the style sheet obeys."""
        kinds, counts = self._tally()
        lines = [f"<tr><th><th>{RIGHT}" + "".join(f"<th>{kind}" for kind in kinds)]
        for label, own in counts.items():
            lines.append(f"<tr><th>{as_html(label)}<td>{own[RIGHT]}")
            for kind in kinds:
                button = f"<input type=radio name=show id=c{numbers.get((label, kind))}>"
                lines.append(f"<td><label>{button}{own[kind]}</label>" if own[kind] else "<td>")
        legend = "".join(f"<div><dt>{kind}<dd>{self._kinds[kind]}</div>" for kind in kinds)
        return (
            f"<div class=scroll><table class=counts>{''.join(lines)}</table></div>"
            "<p>Choose a count to see those mistakes alone, or <label><input type=radio name=show "
            f"id=all checked>all documents</label>.<dl>{legend}</dl>"
        )

    def _list(self, number: int, mistakes: list[Mistake]) -> str:
        items = "".join(
            f"<li><b>{html.escape(self.titles[each.document])}</b>{self._mistake(each)}"
            for each in mistakes
        )
        heading = f"{as_html(mistakes[0].label)}: {len(mistakes)} {mistakes[0].kind}"
        return f"<section class=mistakes id=m{number}><h2>{heading}</h2><ol>{items}</ol></section>"

    def _section(self, index: int) -> str:
        """A document starts folded, unless it is one of few and has something to look at."""
        rows, title = self.documents[index], html.escape(self.titles[index])
        is_open = len(self.documents) <= _MOST_OPEN and any(row.verdict != RIGHT for row in rows)
        return (
            f"<details{' open' * is_open}><summary><b>{title}</b> {_summary(rows)}</summary>"
            f"{self._body(index)}</details>"
        )

    def _label(self, row: Any) -> str:
        raise NotImplementedError

    def _pair(self, index: int) -> Iterator[tuple[str, Any, Any]]:
        """Yield the kind of each mistake of a document, what was found and what was expected."""
        raise NotImplementedError

    def _mistake(self, mistake: Mistake) -> str:
        raise NotImplementedError

    def _lines(self, index: int) -> Iterator[str]:
        raise NotImplementedError

    def _body(self, index: int) -> str:
        raise NotImplementedError


def as_html(value: Any) -> str:
    return html.escape(legible(str(value)))


def _summary(rows: list[Any]) -> str:
    counts = Counter(row.verdict for row in rows)
    parts = [f"{counts[each]} {each}" for each in (RIGHT, WRONG, MISSED, FOUND) if counts[each]]
    return ", ".join(parts) or "no values"
