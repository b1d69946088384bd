"""The JSON in which doccano, Prodigy, spaCy and Label Studio keep spans."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import compress
from pathlib import Path
from typing import Any

from crsklearn._input.spans import Span
from crsklearn.datasets._label_studio import (
    Record,
    annotated_texts,
    is_minimal,
    is_task,
    read_minimal,
    read_task,
)
from crsklearn.datasets._offsets import SEVERAL, UTF16, AnnotatedText, Notes, OffsetScheme
from crsklearn.datasets._span_relations import read_arrows
from crsklearn.datasets._text import line_error, read_members, read_text

_SPAN_KEYS = ["spans", "label", "entities", "labels", "annotations", "ents"]
_DOCCANO_KEYS = {"Comments", "annotation_approver"}
#: Prodigy's views that ask about one span.
_YES_OR_NO = "ner", "spans"
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")


def read_json(
    path: Path, encoding: str | None, notes: Notes, relations: bool
) -> tuple[list[AnnotatedText], OffsetScheme, bool]:
    """Also return how the tool that seems to have written it counts, and whether that is sure."""
    is_zip = path.suffix.lower() == ".zip"
    files = read_members(path, encoding) if is_zip else {path: read_text(path, encoding)}
    records = [pair for file in files.items() for pair in _records(*file)]
    if any(is_minimal(record) and not _has_own_keys(record) for _, record in records):
        if relations:
            raise ValueError(f"{path} is Label Studio's JSON-MIN, without relations. Export JSON.")
        tasks = list(read_minimal(records, notes))
        return list(annotated_texts(tasks)), OffsetScheme(), False

    tasks, found = [], dict[str, AnnotatedText]()
    for number, (place, record) in enumerate(records):
        if is_task(record):
            tasks += read_task(record, place, notes, relations)
            continue
        if record.get("answer") in ("reject", "ignore") and not _is_doccano(record):
            notes["Texts left out, as their answer is not 'accept'"] += 1
            if (key := f"#{record.get('text')}") in found and record.get("_view_id") in _YES_OR_NO:
                found[key] = _without(found[key], _rejected(record, place).__contains__)
            continue
        new = AnnotatedText.of(place, _text_of(record, place), _spans_of(record, place))
        if relations and (given := record.get("relations")) is not None:
            new = new._replace(arrows=read_arrows(given, _spans_of(record, place), place))
        if _is_doccano(record):  # whose zip file has all texts once for each annotator
            key = f"{record['id'] if len(files) > 1 else number} {new.text}"
            old = found.setdefault(key, new._replace(spans=[]))
            notes[SEVERAL] += bool(old.spans and new.spans)
            fullest = max(new, old, key=lambda each: (len(each.spans), len(each.arrows or ())))
            found[key] = fullest._replace(may_be_unopened=True)
        else:
            key = f"#{new.text}" if "_input_hash" in record else str(number)
            found[key] = _after_pass(found.get(key), new, record.get("_view_id"))
    texts = [*found.values(), *annotated_texts(tasks)]
    known = {*_SPAN_KEYS, "completions", "answer"}
    if texts and not any(each.spans for each in texts) and known.isdisjoint(records[0][1]):
        raise ValueError(
            f'{path} has no spans under "spans", "entities", "label" or "annotations". Its first '
            f"record has {list(records[0][1])!r:.100}."
        )
    of_doccano = [record for _, record in records if _is_doccano(record)]
    is_sure = any(not _DOCCANO_KEYS.isdisjoint(record) for record in of_doccano)
    return texts, UTF16 if of_doccano else OffsetScheme(), is_sure


def _after_pass(old: AnnotatedText | None, new: AnnotatedText, view: Any) -> AnnotatedText:
    """Prodigy has a record for each pass over a text. Where two disagree, the later one holds."""
    new = new._replace(is_partial=view in _YES_OR_NO)
    if old is None or view == "review":
        return new
    # A pass by hand has all the spans of its labels.
    labels = set() if new.is_partial else {label for _, _, label in new.spans}
    may_nest = view not in ("ner", "ner_manual")

    def is_outdated(span: Span) -> bool:
        overlapping = [kind for start, end, kind in new.spans if start < span[1] and span[0] < end]
        return span[2] in {*labels, *overlapping} or bool(overlapping and not may_nest)

    old, is_partial = _without(old, is_outdated), old.is_partial and new.is_partial
    spans, quotes = old.spans + new.spans, old.quotes + new.quotes
    if old.arrows is not None:
        redone = {label for _, _, label in new.arrows or ()}
        kept = [arrow for arrow in old.arrows if arrow[2] not in redone]
        new = new._replace(arrows=kept + (new.arrows or []))
    return new._replace(spans=spans, quotes=quotes, is_partial=is_partial)


def _without(text: AnnotatedText, is_dropped: Callable[[Span], bool]) -> AnnotatedText:
    kept = [not is_dropped(span) for span in text.spans]
    return text._replace(spans=[*compress(text.spans, kept)], quotes=[*compress(text.quotes, kept)])


def _rejected(record: Record, place: str) -> list[Span]:
    listed = _spans_of(record, place) if record["answer"] == "reject" else []
    return AnnotatedText.of(place, "", listed).spans


def _records(path: Path, text: str) -> Iterator[tuple[str, Record]]:
    for place, value in _values(path, text):
        is_wrapper = isinstance(value, dict) and "text" not in value
        if is_wrapper and (lists := list(filter(_has_examples, value.values()))):
            # A null stands for a text that was skipped.
            examples = enumerate((each for listed in lists for each in listed), 1)
            places = ((f"{path}, record {number}", each) for number, each in examples if each)
            yield from ((place, _as_record(each, place)) for place, each in places)
        else:
            yield place, _as_record(value, place)


def _has_examples(value: Any) -> bool:
    match next(filter(None, value), None) if isinstance(value, list) else None:
        case [str(), dict()]:
            return True
        case {"text": str(), **others}:
            return not {"entities", "spans", "ents"}.isdisjoint(others)
    return False


def _values(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """Read one JSON value after another, so that an array or JSON Lines will do."""
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    text = text if "\n" in text else text.replace("\r", "\n")
    while found := _NEXT_VALUE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            advice = (
                "Export the annotations as JSON instead."
                if ".csv" in path.name.lower()
                else "For a file of columns, use read_conll."
            )
            cause = f"this is not JSON: {error.msg}. {advice}"
            raise line_error(path, error.lineno, cause) from None
        except RecursionError:
            raise line_error(path, line, "the JSON is nested too deeply.") from None
        if isinstance(value, list) and not (value and isinstance(value[0], str)):
            yield from ((f"{path}, record {number}", each) for number, each in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value


def _as_record(value: Any, place: str) -> Record:
    match value:
        case dict(record):
            return record
        case [str(text), dict(annotations)]:  # as in spaCy's training examples
            return {"text": text} | annotations
    raise ValueError(f'{place}: expected a record with a "text". Got {value!r:.80}.')


def _has_own_keys(record: Record) -> bool:
    """Tell a record of doccano's or Prodigy's, which hand back all keys that were imported."""
    return not record.keys().isdisjoint({*_DOCCANO_KEYS, "_input_hash"})


def _is_doccano(record: Record) -> bool:
    """Its exports number their texts. They also hand back other keys, such as Prodigy's answer."""
    has_own_key = not _DOCCANO_KEYS.isdisjoint(record)
    is_like_it = "answer" not in record and ("label" in record or "relations" in record)
    return "id" in record and (has_own_key or is_like_it)


def _text_of(record: Record, place: str) -> str:
    if not isinstance(text := record.get("text", record.get("data")), str):
        raise ValueError(f'{place}: expected a record with a "text". Got {record!r:.80}.')
    return text


def _spans_of(record: Record, place: str) -> list[Any]:
    # Under a tool's own key are its corrected spans, even if it has none left.
    if _is_doccano(record):
        own = "entities" if "relations" in record else "label"
        if _is_list_of_spans(record.get(own)):
            return list(record[own])
    elif "answer" in record and ("spans" in record or "_input_hash" in record):
        if not isinstance(spans := record.get("spans") or [], list):
            raise ValueError(f"{place}: 'spans' has {spans!r:.60}, which is no list of spans.")
        return spans
    values = [record.get(key) for key in _SPAN_KEYS]
    if isinstance(groups := record.get("spans"), dict):  # spaCy's
        values = [*values[1:], [span for group in groups.values() for span in group or ()]]
    if listed := [each for each in values if _is_list_of_spans(each)]:
        return list(next(filter(None, listed), []))
    if "answer" not in record and (key := next(filter(record.get, _SPAN_KEYS), None)):
        raise ValueError(f"{place}: {key!r} has {record[key]!r:.60}, which is no list of spans.")
    return []


def _is_list_of_spans(value: Any) -> bool:
    """Labels of the whole text are another thing."""
    return isinstance(value, list) and not any(isinstance(each, str) for each in value)
