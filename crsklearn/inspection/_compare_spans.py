"""Texts with the spans that a model has found, missed and got wrong."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from crsklearn._input.legible import legible
from crsklearn._input.spans import judged, read_targets, read_texts
from crsklearn.inspection._comparison import FOUND, MISSED, RIGHT, WRONG, Comparison
from crsklearn.spans._extractor import SpanExtractor

_LINE_END = re.compile(r"\r\n?|\n")
_CONTEXT = 25  # characters on each side of a span, where the whole text is not shown


class SpanRow(NamedTuple):
    verdict: str
    start: int
    end: int
    label: Any
    text: str
    confidence: float | None = None


class SpanComparison(Comparison):
    def __init__(self, documents: list[list[SpanRow]], texts: list[str]) -> None:
        super().__init__(documents, [f"Text {index}" for index in range(len(texts))])
        self.texts = texts

    def _lines(self, index: int) -> Iterator[str]:
        text = self.texts[index]
        for row in self.documents[index]:
            before = text[max(row.start - _CONTEXT, 0) : row.start]
            after = text[row.end : row.end + _CONTEXT]
            shown = " ".join(f"{before}[{row.text}]{after}".split())
            confidence = "" if row.confidence is None else f"{row.confidence:.2f}"
            yield legible(f"{row.verdict:6}  {confidence:4}  {row.label}: {shown}")

    def _body(self, index: int) -> str:
        """Spans may cross, so the text is cut at every end, and each piece is marked alone."""
        text, starting, ending = self.texts[index], defaultdict(list), defaultdict(list)
        for row in self.documents[index]:
            starting[row.start].append(row)
            ending[row.end].append(row)
        parts, at, around = [], 0, Counter[str]()
        for place in sorted({*starting, *ending, len(text)}):
            lines = _LINE_END.split(text[at:place].expandtabs(4))
            piece = html.escape("\n".join(map(legible, lines)))
            verdicts = " ".join(sorted(+around))
            parts.append(f'<mark class="{verdicts}">{piece}</mark>' if verdicts else piece)
            parts += map(_tag, reversed(ending[place]))
            around.subtract(row.verdict for row in ending[place])
            around.update(row.verdict for row in starting[place])
            at = place
        return f"<p class=text dir=auto>{''.join(parts)}</p>"


def compare_spans(extractor: SpanExtractor, X: Any, y: Any) -> SpanComparison:
    texts, documents = read_texts(X), []
    truth = [None] * len(texts) if y is None else read_targets(y, "y", texts)
    for text, true, found in zip(texts, truth, extractor.extract(texts), strict=True):
        marked, scored = set(true or ()), set(judged(found, true))
        rows = [
            SpanRow(RIGHT if span[:3] in marked else WRONG if span in scored else FOUND, *span)
            for span in found
        ]
        missed = marked.difference(span[:3] for span in found)
        rows += [SpanRow(MISSED, *span, text[span[0] : span[1]]) for span in missed]
        documents.append(sorted(rows, key=lambda row: (row.start, -row.end, str(row.label))))
    return SpanComparison(documents, texts)


def _tag(row: SpanRow) -> str:
    """Name the verdict too, so that it does not rest on colour alone."""
    words = [row.verdict] * (row.verdict in (WRONG, MISSED)) + [str(row.label)]
    words += [] if row.confidence is None else [f"{row.confidence:.2f}"]
    title, shown = (html.escape(legible(each)) for each in (row.text[:200], " ".join(words)))
    return f'<bdi class="tag {row.verdict}" title="{title}">{shown}</bdi>'
