"""The values that a tree transformer has found, missed and got wrong."""

import html
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from crsklearn._documents.input import read_documents
from crsklearn._documents.targets.element import TargetValue
from crsklearn._documents.targets.pairs import keep_labelled
from crsklearn._documents.targets.reading import read_targets
from crsklearn._estimator.explainer import as_text
from crsklearn._input.legible import legible
from crsklearn.inspection._comparison import FOUND, MISSED, RIGHT, WRONG, Comparison
from crsklearn.trees._model import ExtractedValue
from crsklearn.trees._transformer import TreeTransformer


class Row(NamedTuple):
    verdict: str
    path: str
    value: Any
    confidence: float | None = None
    xpath: str | None = None


class ValueComparison(Comparison):
    def _lines(self, index: int) -> Iterator[str]:
        rows = self.documents[index]
        width = max((len(row.path) for row in rows), default=0)
        for verdict, path, value, confidence, xpath in map(_cells, rows):
            line = f"{verdict:6}  {confidence:4}  {path:{width}}  {value}"
            yield f"{line}  from {xpath}" if xpath else line

    def _body(self, index: int) -> str:
        headings = "".join(f"<th>{each}" for each in ("", "Path", "Value", "Confidence", "Source"))
        lines = [
            f"<tr class={row.verdict}>"
            + "".join(f"<td>{html.escape(each)}" for each in _cells(row))
            for row in self.documents[index]
        ]
        return f"<table><tr>{headings}{''.join(lines)}</table>"


def compare_values(estimator: TreeTransformer, X: Any, y: Any) -> Comparison:
    documents = read_documents(X)
    titles = [
        legible(f"Document {index}" + (f" ({document})" if isinstance(document, Path) else ""))
        for index, document in enumerate(documents)
    ]
    converted = estimator._convert(documents, extracts=True)
    if y is None:
        unjudged = [[Row(FOUND, *value) for value in each.values] for each in converted]
        return ValueComparison(unjudged, titles)
    y, predictions = read_documents(y, "y"), [each.target for each in converted]
    if len(y) != len(documents):
        raise ValueError(f"X has {len(documents)} documents, but y has {len(y)} targets.")
    (truth, true_format), (predicted, form) = read_targets(y), read_targets(predictions)
    if true_format.is_record != form.is_record:
        raise TypeError("y must hold targets like those given to fit: XML, or dicts and lists.")
    rows = []
    for true, root, (_, extracted, _) in zip(truth, predicted, converted, strict=True):
        found, wanted = list(form.values(root)), list(true_format.values(true))
        if form.is_record:
            keep_labelled(true, root)
        judged, labelled = (
            {value.element for value in each}
            for each in (form.values(root), true_format.values(true))
        )
        wanted = [value for value in wanted if value.element in labelled]
        rows.append(list(_judge(found, judged, wanted, extracted)))
    return ValueComparison(rows, titles)


def _judge(
    found: list[TargetValue],
    judged: set[Any],
    wanted: list[TargetValue],
    extracted: Sequence[ExtractedValue],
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
