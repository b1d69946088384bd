"""What a model has found in each document, as text and as a page."""

import html
from collections import Counter
from collections.abc import Iterator
from string import Template
from typing import Any

from crsklearn.inspection._page import HtmlPageMixin, read_asset

#: The verdicts. "found" is for where there is no label to judge by.
RIGHT, WRONG, MISSED, FOUND = "right", "wrong", "missed", "found"


class Comparison(HtmlPageMixin):
    """The result of `compare`. Print it, show it in a notebook, or save it as a page.

    Attributes
    ----------
    documents : list of lists
        For each document, named tuples that start with a `verdict`: "right", "wrong" or "missed",
        or "found" where nothing is labelled. Those of values go on with `path`, `value`,
        `confidence` and `xpath`, and those of spans with `start`, `end`, `label`, `text` and
        `confidence`.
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

    def __init__(self, documents: list[list[Any]], titles: list[str]) -> None:
        self.documents, self.titles = documents, titles

    def __repr__(self) -> str:
        lines = []
        for index, (title, rows) in enumerate(zip(self.titles, self.documents, strict=True)):
            lines += [f"{title}: {_summary(rows)}", *(f"  {line}" for line in self._lines(index))]
        return "\n".join(lines)

    def to_html(self) -> str:
        """Return a page with a section for each document. It has no script, and loads nothing."""
        return Template(read_asset("comparison.html")).substitute(
            summary=_summary([row for rows in self.documents for row in rows]),
            documents="\n".join(map(self._section, range(len(self.documents)))),
        )

    def _section(self, index: int) -> str:
        """A document without a mistake starts folded."""
        rows, title = self.documents[index], html.escape(self.titles[index])
        is_open = any(row.verdict != RIGHT for row in rows)
        return (
            f"<details{' open' * is_open}><summary><b>{title}</b> {_summary(rows)}</summary>"
            f"{self._body(index)}</details>"
        )

    def _lines(self, index: int) -> Iterator[str]:
        raise NotImplementedError

    def _body(self, index: int) -> str:
        raise NotImplementedError


def _summary(rows: list[Any]) -> str:
    counts = Counter(row.verdict for row in rows)
    parts = [f"{counts[each]} {each}" for each in (RIGHT, WRONG, MISSED, FOUND) if counts[each]]
    return ", ".join(parts) or "no values"
