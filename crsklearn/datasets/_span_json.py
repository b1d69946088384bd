"""The JSON in which doccano, Prodigy, spaCy and Label Studio keep spans."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crsklearn._input.spans import as_span
from crsklearn.datasets._offsets import UTF16, AnnotatedText, Notes, OffsetScheme
from crsklearn.datasets._text import line_error, read_text

Record = dict[str, Any]

_SPAN_KEYS = ["spans", "label", "entities", "labels", "annotations", "ents"]
_DOCCANO_KEYS = {"Comments", "annotation_approver"}
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")
#: What Label Studio calls the text that an annotation is on.
_TO_NAME = re.compile(r'"to_name":\s*"([^"]+)"')
_UNDONE = "Texts left out, as they were skipped or not annotated"
_SEVERAL = "Annotations left out, as their texts have another"


def read_json(
    path: Path, encoding: str | None, notes: Notes
) -> tuple[list[AnnotatedText], OffsetScheme, bool]:
    """Also return how the tool that seems to have written it counts, and whether that is sure."""
    content = read_text(path, encoding)
    records = [(place, _as_record(value, place)) for place, value in _values(path, content)]
    if any(record.get("annotation_id") for _, record in records):
        records = _one_for_each_task(records, notes)
    names, found = [*dict.fromkeys(_TO_NAME.findall(content)), "text"], list[AnnotatedText]()
    for place, record in records:
        if isinstance(record.get("data"), dict) and "text" not in record:
            found += _read_task(record, names, place, notes)
        elif record.get("answer") in ("reject", "ignore") and not _is_doccano(record):
            notes["Texts left out, as their answer is not 'accept'"] += 1
        else:
            is_binary = record.get("_view_id") == "ner"
            notes["Texts from yes-or-no questions, which may lack other spans"] += is_binary
            found.append(_annotated(place, _text_of(record, place), _spans_of(record, place)))
    known = {*_SPAN_KEYS, "completions", "answer"}
    if found and not any(each.spans for each in found) and known.isdisjoint(records[0][1]):
        raise ValueError(
            f'{path} has no spans under "spans", "entities", "label" or "annotations". Its first '
            f"record has {list(records[0][1])!r:.100}."
        )
    of_doccano = [record for _, record in records if _is_doccano(record)]
    is_sure = any(not _DOCCANO_KEYS.isdisjoint(record) for record in of_doccano)
    return found, UTF16 if of_doccano else OffsetScheme(), is_sure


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


def _one_for_each_task(records: list[tuple[str, Record]], notes: Notes) -> list[tuple[str, Record]]:
    """Label Studio's JSON-MIN has a record for each annotation, and for each task without one."""
    done = [(place, record) for place, record in records if record.get("annotation_id")]
    latest = {str(record.get("id", place)): (place, record) for place, record in done}
    notes[_UNDONE] += len(records) - len(done)
    notes[_SEVERAL] += len(done) - len(latest)
    return list(latest.values())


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
        return list(record.get("spans") or [])
    values = [record.get(key) for key in _SPAN_KEYS]
    if isinstance(groups := record.get("spans"), dict):  # spaCy's
        values = [*values[1:], [span for group in groups.values() for span in group or ()]]
    if "annotation_id" in record:  # Label Studio's are under the name of their control
        values += [each for each in record.values() if _is_list_of_spans(each)]
    if listed := [each for each in values if _is_list_of_spans(each)]:
        return list(next(filter(None, listed), []))
    if "answer" not in record and (key := next(filter(record.get, _SPAN_KEYS), None)):
        raise ValueError(f"{place}: {key!r} has {record[key]!r:.60}, which is no list of spans.")
    return []


def _is_list_of_spans(value: Any) -> bool:
    """Labels of the whole text are another thing."""
    return isinstance(value, list) and not any(isinstance(each, str) for each in value)


def _read_task(task: Record, names: list[str], place: str, notes: Notes) -> Iterator[AnnotatedText]:
    """Read a task of Label Studio's. Of several annotations, take the ground truth or the last."""
    try:
        listed = task.get("annotations") or task.get("completions") or []
        done = [each for each in listed if not (each.get("was_cancelled") or each.get("skipped"))]
        if not done:
            notes[_UNDONE] += 1
            return
        notes[_SEVERAL] += len(done) - 1
        results = max(reversed(done), key=lambda each: bool(each.get("ground_truth")))["result"]
        regions = [each for each in results if "start" in each.get("value", {})]
        labelled = [each for each in regions if each.get("type", "labels").endswith("labels")]
        names = [*(str(each.get("to_name")) for each in labelled), *names]
        unread = {each.get("id") for each in regions} - {each.get("id") for each in labelled}
    except (AttributeError, KeyError, TypeError):
        raise ValueError(
            f"{place}: its annotations are not as Label Studio exports them."
        ) from None
    notes["Regions left out, as they have no labels"] += len(unread)
    texts = {name: value for name, value in task["data"].items() if isinstance(value, str)}
    found = list(texts) if len(texts) == 1 else [name for name in names if name in texts]
    if not found:
        raise ValueError(f'{place}: its "data" has {list(texts)!r:.80}. Name the right one "text".')
    yield _annotated(place, texts[found[0]], [each["value"] for each in labelled])


def _annotated(place: str, text: str, listed: list[Any]) -> AnnotatedText:
    annotated = AnnotatedText(place, text, [], [])
    for given in listed:
        parts, quote = [given], None
        if isinstance(given, dict):
            if given.get("answer", "accept") != "accept":
                continue
            bounds = [given.get(key, given.get(f"{key}_offset")) for key in ("start", "end")]
            has_several = isinstance(given.get("labels"), list)
            labels = given["labels"] if has_several else [given.get("label")]
            parts, quote = [[*bounds, label] for label in labels], given.get("text")
        for span in map(as_span, parts):
            if span is None:
                cause = f"{given!r:.100} is no span, with character offsets and a label"
                raise ValueError(f"{place}: {cause}.")
            annotated.spans.append(span)
            annotated.quotes.append(quote if isinstance(quote, str) else None)
    return annotated
