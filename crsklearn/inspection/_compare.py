"""What a model has found in each document, beside what it should have."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.resources import files
from os import PathLike
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from crsklearn._estimator.explainer import as_text
from crsklearn.inspection._models import unwrap
from crsklearn.inspection._text import legible
from crsklearn.trees._model import ExtractedValue
from crsklearn.trees._transformer import TreeTransformer
from crsklearn.trees.reading._parsing import read_documents
from crsklearn.trees.values._element import TargetValue
from crsklearn.trees.writing._pairs import keep_labelled
from crsklearn.trees.writing._targets import read_targets

RIGHT, WRONG, MISSED, FOUND = "right", "wrong", "missed", "found"


class Row(NamedTuple):
    #: "found" where there is no label to judge by.
    verdict: str
    path: str
    value: Any
    confidence: float | None = None
    xpath: str | None = None


class Comparison:
    """The result of `compare`. Print it, show it in a notebook, or save it as a page.

    Attributes
    ----------
    documents : list of lists
        For each document, named tuples of `verdict`, `path`, `value`, `confidence` and `xpath`.
        The verdict is "right", "wrong" or "missed", or "found" where nothing is labelled.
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

    def __init__(self, documents: list[list[Row]], titles: list[str]) -> None:
        self.documents, self.titles = documents, titles

    def __repr__(self) -> str:
        lines = []
        for title, rows in zip(self.titles, self.documents, strict=True):
            lines.append(f"{title}: {_summary(rows)}")
            width = max((len(row.path) for row in rows), default=0)
            for verdict, path, value, confidence, xpath in map(_cells, rows):
                line = f"  {verdict:6}  {confidence:4}  {path:{width}}  {value}"
                lines.append(f"{line}  from {xpath}" if xpath else line)
        return "\n".join(lines)

    def to_html(self) -> str:
        """Return a page with a table for each document. It has no script, and loads nothing."""
        page = (files("crsklearn.inspection") / "page" / "comparison.html").read_text("utf-8")
        return Template(page).substitute(
            summary=_summary([row for rows in self.documents for row in rows]),
            documents="\n".join(map(_section, self.titles, self.documents)),
        )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page of `to_html` to a file.

        Parameters
        ----------
        path : str or path
            Such as "comparison.html". A file that is there is replaced.
        """
        Path(path).write_bytes(self.to_html().encode())

    def _repr_html_(self) -> str:
        return (
            '<iframe title="Comparison" sandbox style="width:100%;height:600px;border:0"'
            f' srcdoc="{html.escape(self.to_html())}"></iframe>'
        )


def compare(model: Any, X: Iterable[Any], y: Iterable[Any] | None = None) -> Comparison:
    """Show each document's values with their source and confidence, and mark the mistakes.

    Parameters
    ----------
    model : fitted estimator
        A `TreeTransformer`, a `Pipeline` that ends in one, or a refitted search over either.
    X : iterable of documents
        What the model's `predict` takes.
    y : iterable of targets, default=None
        The true targets. Values are judged as by `metrics.field_report`.

    Returns
    -------
    Comparison
        Print it, show it in a notebook, or `save` it as a page.

    Examples
    --------
    >>> from crsklearn import TreeTransformer
    >>> from crsklearn.inspection import compare
    >>> model = TreeTransformer().fit(["<h1>Stool</h1>"], [{"name": "Stool"}])
    >>> (rows,) = compare(model, ["<h1>Sofa</h1>"], [{"name": "Sofa", "price": 5}]).documents
    >>> [(row.verdict, row.path, row.value, row.xpath) for row in rows]
    [('right', 'name', 'Sofa', '/html/body/h1'), ('missed', 'price', 5, None)]
    """
    steps, estimator = unwrap(model)
    if not isinstance(estimator, TreeTransformer):
        raise TypeError(
            f"compare cannot look into {estimator!r:.60}. It takes a fitted TreeTransformer, a "
            "Pipeline that ends in one, or a refitted search over either."
        )
    for step in steps:
        X = step.transform(X)
    documents = read_documents(X)
    titles = [
        legible(f"Document {index}" + (f" ({document})" if isinstance(document, Path) else ""))
        for index, document in enumerate(documents)
    ]
    both = estimator._convert(estimator._current_model().predict_and_extract, documents)
    if y is None:
        return Comparison([[Row(FOUND, *value) for value in values] for _, values in both], titles)
    y, predictions = read_documents(y, "y"), [prediction for prediction, _ in both]
    if len(y) != len(documents):
        raise ValueError(f"X has {len(documents)} documents, but y has {len(y)} targets.")
    (truth, true_format), (predicted, form) = read_targets(y), read_targets(predictions)
    if true_format.is_json != form.is_json:
        raise TypeError("y must hold targets like those given to fit: XML, or dicts and lists.")
    rows = []
    for true, root, (_, extracted) in zip(truth, predicted, both, strict=True):
        found, wanted = list(form.values(root)), list(true_format.values(true))
        if form.is_json:
            keep_labelled(true, root)
        judged, labelled = (
            {value.element for value in each}
            for each in (form.values(root), true_format.values(true))
        )
        wanted = [value for value in wanted if value.element in labelled]
        rows.append(list(_judge(found, judged, wanted, extracted)))
    return Comparison(rows, titles)


def _judge(
    found: list[TargetValue],
    judged: set[Any],
    wanted: list[TargetValue],
    extracted: list[ExtractedValue],
) -> Iterator[Row]:
    """`judged` has the elements of the values in `found` whose place is labelled."""
    evidence = {value.path: (value.confidence, value.xpath) for value in extracted}
    unmatched = Counter((value.field, value.text()) for value in wanted)
    for value in found:
        key, verdict = (value.field, value.text()), FOUND
        if value.element in judged:
            verdict = RIGHT if unmatched[key] else WRONG
            unmatched[key] -= verdict == RIGHT
        yield Row(verdict, value.path, value.value, *evidence.get(value.path, (None, None)))
    for value in wanted:
        if unmatched[key := (value.field, value.text())]:
            unmatched[key] -= 1
            yield Row(MISSED, value.path, value.value)


def _cells(row: Row) -> list[str]:
    confidence = "" if row.confidence is None else f"{row.confidence:.2f}"
    value = as_text(str(row.value))
    return list(map(legible, [row.verdict, row.path, value, confidence, row.xpath or ""]))


def _summary(rows: list[Row]) -> str:
    counts = Counter(row.verdict for row in rows)
    parts = [f"{counts[each]} {each}" for each in (RIGHT, WRONG, MISSED, FOUND) if counts[each]]
    return ", ".join(parts) or "no values"


def _section(title: str, rows: list[Row]) -> str:
    """A document without a mistake starts folded."""
    is_open = any(row.verdict != RIGHT for row in rows)
    headings = "".join(f"<th>{each}" for each in ("", "Path", "Value", "Confidence", "Source"))
    lines = [
        f"<tr class={row.verdict}>" + "".join(f"<td>{html.escape(cell)}" for cell in _cells(row))
        for row in rows
    ]
    return (
        f"<details{' open' * is_open}><summary><b>{html.escape(title)}</b> {_summary(rows)}"
        f"</summary><table><tr>{headings}{''.join(lines)}</table></details>"
    )
