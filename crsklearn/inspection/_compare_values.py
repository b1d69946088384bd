"""The values that a tree transformer has found, missed and got wrong."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from crsklearn._documents.input import read_documents
from crsklearn._documents.targets.element import TargetValue
from crsklearn._documents.targets.pairs import keep_labelled
from crsklearn._documents.targets.reading import read_targets
from crsklearn._estimator.explainer import as_text
from crsklearn._input.legible import legible
from crsklearn.inspection._comparison import (
    EXTRA,
    FOUND,
    MISSED,
    RIGHT,
    WRONG,
    WRONG_BOUNDS,
    Comparison,
    Mistake,
    as_html,
)
from crsklearn.inspection._differences import mark_differences
from crsklearn.inspection._rows import match_rows, row_of
from crsklearn.trees._model import ExtractedValue
from crsklearn.trees._transformer import TreeTransformer

_WRONG_VALUE, _WRONG_FIELD, _WRONG_ROW = "wrong value", "wrong field", "wrong row"
_SIDES = "found", "expected"
_POSITION = re.compile(r"\[\d+\]|(?:^|/)\d+(?=/|$)")


class Row(NamedTuple):
    verdict: str
    path: str
    value: Any
    confidence: float | None = None
    xpath: str | None = None


class _Key(NamedTuple):
    row: str | None  # the path of the true record of a list that it belongs in
    field: str
    text: str


#: By the index of a wrong row, its kind of mistake and the index of the row that it stands for.
Pairs = dict[int, tuple[str, int]]


class ValueComparison(Comparison):
    _kinds: ClassVar[dict[str, str]] = {
        _WRONG_VALUE: "Another value was found for this field.",
        WRONG_BOUNDS: "What was found is a part of the expected text, or has more around it.",
        _WRONG_FIELD: "It was found, but given to another field.",
        _WRONG_ROW: "What was found belongs to another record of the list.",
        EXTRA: "It was found where none is expected.",
        MISSED: "It is expected, and nothing was found in its place.",
    }

    @cached_property
    def _pairs(self) -> list[Pairs]:
        """By document, like the next. `compare_values` fills both in."""
        return [{} for _ in self.documents]

    @cached_property
    def _keys(self) -> list[dict[str, str]]:
        """By path, a value's place in the JSON of a script."""
        return [{} for _ in self.documents]

    def _label(self, row: Row) -> str:
        return _POSITION.sub("", row.path).lstrip("/") or "(items)"

    def _pair(self, index: int) -> Iterator[tuple[str, Any, Any]]:
        return (each for each in self._entries(index) if each[0] not in (RIGHT, FOUND))

    def _entries(self, index: int) -> Iterator[tuple[str, Any, Any]]:
        rows, pairs = self.documents[index], self._pairs[index]
        paired = {other for _, other in pairs.values()}
        for at, row in enumerate(rows):
            if at in pairs:
                yield pairs[at][0], row, rows[pairs[at][1]]
            elif row.verdict != MISSED:
                yield EXTRA if row.verdict == WRONG else row.verdict, row, None
            elif at not in paired:
                yield MISSED, None, row

    def _lines(self, index: int) -> Iterator[str]:
        rows = self.documents[index]
        width = max((len(row.path) for row in rows), default=0)
        for verdict, path, value, confidence, xpath in map(_cells, rows):
            line = f"{verdict:6}  {confidence:4}  {path:{width}}  {value}"
            yield f"{line}  from {xpath}" if xpath else line

    def _mistake(self, mistake: Mistake) -> str:
        return self._entry(mistake.document, mistake.kind, mistake.found, mistake.expected)

    def _body(self, index: int) -> str:
        return "".join(self._entry(index, *each) for each in self._entries(index))

    def _entry(self, index: int, kind: str, found: Any, expected: Any) -> str:
        row = found or expected
        path, lines = as_html(row.path), f"<p><bdi>{as_html(_spelled(row))}</bdi></p>"
        if found and expected:
            sides = mark_differences(_spelled(found), _spelled(expected))
            lines = "".join(map("<p><em>{}</em> <bdi>{}</bdi></p>".format, _SIDES, sides))
            path += f", not {as_html(expected.path)}" * (kind == _WRONG_FIELD)
        notes = [_cells(row)[3], row.xpath, self._keys[index].get(row.path) if found else ""]
        lines += f"<small>{as_html(' · '.join(filter(None, notes)))}</small>"
        return (
            f'<div class="value {row.verdict}"><b>{kind}</b><span>{path}</span><div>{lines}</div>'
            "</div>"
        )


def compare_values(estimator: TreeTransformer, X: Any, y: Any) -> Comparison:
    documents = read_documents(X)
    titles = [
        legible(f"Document {index}" + (f" ({document})" if isinstance(document, Path) else ""))
        for index, document in enumerate(documents)
    ]
    converted = estimator._convert(documents, extracts=True)
    rows = [[Row(FOUND, *value) for value in each.values] for each in converted]
    comparison = ValueComparison(rows, titles)
    for keys, each in zip(comparison._keys, converted, strict=True):
        keys.update(zip((value.path for value in each.values), each.keys, strict=True))
    if y is None:
        return comparison
    y, predictions = read_documents(y, "y"), [each.target for each in converted]
    if len(y) != len(documents):
        raise ValueError(f"X has {len(documents)} documents, but y has {len(y)} targets.")
    (truth, true_format), (predicted, form) = read_targets(y), read_targets(predictions)
    if true_format.is_record != form.is_record:
        raise TypeError("y must hold targets like those given to fit: XML, or dicts and lists.")
    for index, (true, root) in enumerate(zip(truth, predicted, strict=True)):
        found, wanted = list(form.values(root)), list(true_format.values(true))
        if form.is_record:
            keep_labelled(true, root)
        judged, labelled = (
            {value.element for value in each}
            for each in (form.values(root), true_format.values(true))
        )
        wanted = [value for value in wanted if value.element in labelled]
        parts = found, judged, wanted, converted[index].values, form.is_record
        rows[index], comparison._pairs[index] = _judge(*parts)
    return comparison


def _judge(
    found: list[TargetValue],
    judged: set[Any],
    wanted: list[TargetValue],
    extracted: Sequence[ExtractedValue],
    has_rows: bool,
) -> tuple[list[Row], Pairs]:
    """`judged` has the elements of the values in `found` whose place is labelled."""
    scored = {at: value for at, value in enumerate(found) if value.element in judged}
    matches = match_rows(list(scored.values()), wanted) if has_rows else {}
    own = {
        at: _Key(matches.get(row_of(each.path)) if has_rows else "", each.field, each.text())
        for at, each in scored.items()
    }
    true = {
        at: _Key(row_of(each.path) * has_rows, each.field, each.text())
        for at, each in enumerate(wanted)
    }
    right = _take_pairs(own, true, lambda key: key)
    unfound = {key[1:] for key in true.values()}
    wrong = {at: own[at] for at in scored if at not in right}
    places = {at: len(found) + place for place, at in enumerate(true)}
    pairs, texts = Pairs(), {at: key.text for at, key in true.items()}
    for at, other in _take_pairs(own, true, lambda key: (key.row, key.text)).items():
        pairs[at] = _WRONG_FIELD, places[other]
    for at, other in _take_pairs(own, true, lambda key: key[:2]).items():
        is_part = texts[other] in wrong[at].text or wrong[at].text in texts[other]
        kind = WRONG_BOUNDS if is_part and isinstance(found[at].value, str) else _WRONG_VALUE
        is_misplaced = wrong[at].row and wrong[at][1:] in unfound
        pairs[at] = _WRONG_ROW if is_misplaced else kind, places[other]

    evidence = {value.path: (value.confidence, value.xpath) for value in extracted}
    verdicts = dict.fromkeys(right, RIGHT) | dict.fromkeys(wrong, WRONG)
    rows = [
        Row(verdicts.get(at, FOUND), each.path, each.value, *evidence.get(each.path, (None, None)))
        for at, each in enumerate(found)
    ]
    return rows + [Row(MISSED, wanted[at].path, wanted[at].value) for at in places], pairs


def _take_pairs(
    own: dict[int, _Key], true: dict[int, _Key], part: Callable[[_Key], Hashable]
) -> dict[int, int]:
    """Pair, in order, the values whose keys agree in a `part`, and remove them from both sides."""
    waiting, pairs = defaultdict(list), {}
    for at, key in reversed(true.items()):
        waiting[part(key)].append(at)
    for at, key in list(own.items()):
        if others := waiting[part(key)]:
            pairs[at] = others.pop()
            del own[at], true[pairs[at]]
    return pairs


def _spelled(row: Row) -> str:
    return " ".join(str(row.value).split())


def _cells(row: Row) -> list[str]:
    confidence = "" if row.confidence is None else f"{row.confidence:.2f}"
    value = as_text(str(row.value))
    return list(map(legible, [row.verdict, row.path, value, confidence, row.xpath or ""]))
