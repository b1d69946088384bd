"""Texts with the relations that a model has found, missed and got wrong, after their spans."""

from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple

from crsklearn._input.legible import legible
from crsklearn._input.relations import Related, read_related
from crsklearn._input.spans import judged, read_texts
from crsklearn.inspection._compare_spans import (
    SpanComparison,
    SpanRow,
    judge_spans,
    pair_overlapping,
)
from crsklearn.inspection._comparison import (
    FOUND,
    MISSED,
    RIGHT,
    WRONG,
    WRONG_BOUNDS,
    WRONG_LABEL,
    Mistake,
    as_html,
)
from crsklearn.relations._extractor import RelationExtractor
from crsklearn.relations._model import Extraction

_REVERSED = "wrong direction"


class RelationRow(NamedTuple):
    verdict: str
    head: SpanRow
    tail: SpanRow
    label: Any
    confidence: float | None = None

    def __str__(self) -> str:
        head, tail = (" ".join(each.text.split()) for each in (self.head, self.tail))
        return f"{head} ({self.head.label}) → {self.label} → {tail} ({self.tail.label})"


class RelationComparison(SpanComparison):
    _kinds: ClassVar[dict[str, str]] = SpanComparison._kinds | {
        WRONG_LABEL: "It was found in the right place, but it or an end of it has another label.",
        _REVERSED: "A relation was found with its head and its tail swapped.",
    }

    def _relations(self, index: int) -> list[RelationRow]:
        return [row for row in self.documents[index] if isinstance(row, RelationRow)]

    def _lines(self, index: int) -> Iterator[str]:
        yield from super()._lines(index)
        for row in self._relations(index):
            yield legible(f"{row.verdict:6}  {_confidence(row):4}  {row}")

    def _label(self, row: Any) -> str:
        return f"→ {row.label}" if isinstance(row, RelationRow) else super()._label(row)

    def _pair(self, index: int) -> Iterator[tuple[str, Any, Any]]:
        tests = [
            (_REVERSED, lambda a, b: _places(a) == _places(b)[::-1] and a.label == b.label),
            (WRONG_LABEL, lambda a, b: _places(a) == _places(b)),
            (WRONG_BOUNDS, lambda a, b: _overlap(a.head, b.head) and _overlap(a.tail, b.tail)),
        ]
        yield from super()._pair(index)
        yield from pair_overlapping(self._relations(index), _bounds, tests)

    def _mistake(self, mistake: Mistake) -> str:
        rows = [row for row in (mistake.found, mistake.expected) if row]
        if not isinstance(rows[0], RelationRow):
            return super()._mistake(mistake)
        ends = dict.fromkeys(end for row in rows for end in (row.head, row.tail))
        return self._excerpt(mistake.document, list(ends)) + "".join(map(_as_html, rows))

    def _body(self, index: int) -> str:
        return super()._body(index) + "".join(map(_as_html, self._relations(index)))


def compare_relations(extractor: RelationExtractor, X: Any, y: Any) -> RelationComparison:
    texts = read_texts(X)
    truth = [None] * len(texts) if y is None else read_related(y, "y", texts)
    return RelationComparison(
        list(map(_judge, texts, truth, extractor._extract(texts, None))), texts
    )


def _judge(text: str, true: Related | None, found: Extraction) -> list[SpanRow | RelationRow]:
    spans, relations = true or ([], [])
    known = spans if true else None
    by_span = {row[1:4]: row for row in judge_spans(text, known, found.spans)}
    marked = {(spans[head], spans[tail], label): None for head, tail, label in relations}
    scored, rows = set(judged(found.spans, known)), []
    for head, tail, label, confidence in found.relations:
        verdict = WRONG if head in scored and tail in scored else FOUND
        if (link := (head[:3], tail[:3], label)) in marked:
            verdict = RIGHT
            del marked[link]
        rows.append(RelationRow(verdict, by_span[head[:3]], by_span[tail[:3]], label, confidence))
    rows += [RelationRow(MISSED, by_span[a], by_span[b], label) for a, b, label in marked]
    return [*by_span.values(), *sorted(rows, key=_bounds)]


def _places(row: RelationRow) -> tuple[Any, Any]:
    return row.head[1:3], row.tail[1:3]


def _bounds(row: RelationRow) -> tuple[int, int]:
    return min(row.head.start, row.tail.start), max(row.head.end, row.tail.end)


def _overlap(one: SpanRow, other: SpanRow) -> bool:
    return one.start < other.end and other.start < one.end


def _confidence(row: RelationRow) -> str:
    return "" if row.confidence is None else f"{row.confidence:.2f}"


def _as_html(row: RelationRow) -> str:
    tag = f'<bdi class="tag {row.verdict}">{row.verdict} {_confidence(row)}</bdi>'
    return f"<p class=relation>{tag} <bdi>{as_html(row)}</bdi></p>"
