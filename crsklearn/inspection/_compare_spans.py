"""Texts with the spans that a model has found, missed and got wrong."""

import html
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, ClassVar, NamedTuple

from crsklearn._input.legible import legible
from crsklearn._input.spans import Span, judged, read_targets, read_texts
from crsklearn.inspection._comparison import (
    EXTRA,
    FOUND,
    MISSED,
    RIGHT,
    WRONG,
    WRONG_BOUNDS,
    WRONG_LABEL,
    Comparison,
    Mistake,
    as_html,
)
from crsklearn.spans._extractor import SpanExtractor
from crsklearn.spans._model import ExtractedSpan

_LINE_END = re.compile(r"\r\n?|\n")
#: Characters on each side of a span, where the whole text is not shown.
_CONTEXT, _CONTEXT_ON_PAGE = 25, 60


class SpanRow(NamedTuple):
    verdict: str
    start: int
    end: int
    label: Any
    text: str
    confidence: float | None = None


class SpanComparison(Comparison):
    _kinds: ClassVar[dict[str, str]] = {
        WRONG_LABEL: "It was found in the right place, with another label.",
        WRONG_BOUNDS: "What was found overlaps it, but starts or ends elsewhere.",
        EXTRA: "It was found where none is expected.",
        MISSED: "It is expected, and nothing was found in its place.",
    }

    def __init__(self, documents: list[list[Any]], texts: list[str]) -> None:
        super().__init__(documents, [f"Text {index}" for index in range(len(texts))])
        self.texts = texts

    def _lines(self, index: int) -> Iterator[str]:
        text = self.texts[index]
        for row in self._spans(index):
            before = text[max(row.start - _CONTEXT, 0) : row.start]
            after = text[row.end : row.end + _CONTEXT]
            shown = " ".join(f"{before}[{row.text}]{after}".split())
            confidence = "" if row.confidence is None else f"{row.confidence:.2f}"
            yield legible(f"{row.verdict:6}  {confidence:4}  {row.label}: {shown}")

    def _spans(self, index: int) -> list[SpanRow]:
        return [row for row in self.documents[index] if isinstance(row, SpanRow)]

    def _label(self, row: Any) -> str:
        return str(row.label)

    def _pair(self, index: int) -> Iterator[tuple[str, Any, Any]]:
        tests = [
            (WRONG_LABEL, lambda found, true: found[1:3] == true[1:3]),
            (WRONG_BOUNDS, lambda found, true: found.label == true.label),
            (WRONG_BOUNDS, lambda found, true: True),
        ]
        return pair_overlapping(self._spans(index), lambda row: row[1:3], tests)

    def _mistake(self, mistake: Mistake) -> str:
        rows = [row for row in (mistake.found, mistake.expected) if row]
        return self._excerpt(mistake.document, rows)

    def _excerpt(self, index: int, rows: Sequence[SpanRow]) -> str:
        start = max(min(row.start for row in rows) - _CONTEXT_ON_PAGE, 0)
        end = max(row.end for row in rows) + _CONTEXT_ON_PAGE
        return _marked(self.texts[index], rows, start, end)

    def _body(self, index: int) -> str:
        return _marked(self.texts[index], self._spans(index), 0, len(self.texts[index]))


def compare_spans(extractor: SpanExtractor, X: Any, y: Any) -> SpanComparison:
    texts = read_texts(X)
    truth = [None] * len(texts) if y is None else read_targets(y, "y", texts)
    return SpanComparison(list(map(judge_spans, texts, truth, extractor.extract(texts))), texts)


def judge_spans(text: str, true: list[Span] | None, found: list[ExtractedSpan]) -> list[SpanRow]:
    marked, scored = set(true or ()), set(judged(found, true))
    rows = [
        SpanRow(RIGHT if span[:3] in marked else WRONG if span in scored else FOUND, *span)
        for span in found
    ]
    missed = marked.difference(span[:3] for span in found)
    rows += [SpanRow(MISSED, *span, text[span[0] : span[1]]) for span in missed]
    return sorted(rows, key=lambda row: (row.start, -row.end, str(row.label)))


def pair_overlapping(
    rows: Iterable[Any],
    bounds: Callable[[Any], tuple[int, int]],
    tests: Sequence[tuple[str, Callable[[Any, Any], bool]]],
) -> Iterator[tuple[str, Any, Any]]:
    """Pair wrong rows with missed ones that they overlap, by each kind's test in turn."""
    rows = sorted(rows, key=bounds)
    wrong, missed = ([row for row in rows if row.verdict == each] for each in (WRONG, MISSED))
    starts = [bounds(row)[0] for row in missed]
    reaches = list(accumulate((bounds(row)[1] for row in missed), max))
    pairs, left = dict[int, tuple[str, Any]](), set(range(len(missed)))
    for kind, test in tests:
        for at, found in enumerate(wrong):
            start, end = bounds(found)
            for other in range(bisect_left(reaches, start + 1), bisect_left(starts, end)):
                is_free = at not in pairs and other in left and bounds(missed[other])[1] > start
                if is_free and test(found, missed[other]):
                    pairs[at] = kind, missed[other]
                    left.remove(other)
    for at, found in enumerate(wrong):
        kind, expected = pairs.get(at, (EXTRA, None))
        yield kind, found, expected
    yield from ((MISSED, None, missed[at]) for at in sorted(left))


def _marked(text: str, rows: Sequence[SpanRow], first: int, end: int) -> str:
    """Spans may cross, so the text is cut at every end, and each piece is marked alone."""
    starting, ending = defaultdict(list), defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.start, -row.end)):
        starting[row.start].append(row)
        ending[row.end].append(row)
    parts, at, around = ["… " * (first > 0)], first, Counter[str]()
    overlapping = _overlapping(rows)
    for place in sorted({*starting, *ending, min(end, len(text))}):
        lines = _LINE_END.split(text[at:place].expandtabs(4))
        piece = html.escape("\n".join(map(legible, lines)))
        verdicts = " ".join(sorted(+around))
        parts.append(f'<mark class="{verdicts}">{piece}</mark>' if verdicts else piece)
        parts += (_tag(row, _name(row) + "]" * (row in overlapping)) for row in ending[place][::-1])
        parts += (_tag(row, f"[{row.label}") for row in starting[place] if row in overlapping)
        around.subtract(row.verdict for row in ending[place])
        around.update(row.verdict for row in starting[place])
        at = place
    return f"<p class=text dir=auto>{''.join(parts)}{' …' * (end < len(text))}</p>"


def _overlapping(rows: Sequence[SpanRow]) -> set[SpanRow]:
    """Their colour alone does not show where these start."""
    found, furthest = set(), None
    for row in sorted(rows, key=lambda row: row.start):
        if furthest and row.start < furthest.end:
            found |= {row, furthest}
        furthest = row if not furthest or row.end > furthest.end else furthest
    return found


def _name(row: SpanRow) -> str:
    """Name the verdict too, so that it does not rest on colour alone."""
    words = [row.verdict] * (row.verdict in (WRONG, MISSED)) + [str(row.label)]
    return " ".join(words + ([] if row.confidence is None else [f"{row.confidence:.2f}"]))


def _tag(row: SpanRow, shown: str) -> str:
    title = as_html(row.text[:200])
    return f'<bdi class="tag {row.verdict}" title="{title}">{as_html(shown)}</bdi>'
