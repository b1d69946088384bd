"""Label Studio's tasks, in its JSON and JSON-MIN exports and as predictions for it to import."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crsklearn._input.spans import Span
from crsklearn.datasets._offsets import SEVERAL, AnnotatedText, Notes

Record = dict[str, Any]

_UNDONE = "Texts left out, as they were skipped or not annotated"
#: What JSON-MIN adds to a task's own data.
_BOOKKEEPING = frozenset({"id", "annotator", "annotation_id", "created_at", "updated_at"})
_ADDRESS = re.compile(r"(/data/(upload|local-files)/|(https?|s3|gs|azure-blob)://)\S.*")


class Task(NamedTuple):
    place: str
    fields: dict[str, str]
    #: The regions that lie in one field, under a name that may be the field's.
    regions: dict[str, list[Record]]


def is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def read_task(record: Record, place: str, notes: Notes) -> Iterator[Task]:
    """Of several annotations, take the ground truth or else the newest."""
    try:
        listed = record.get("annotations") or record.get("completions") or []
        done = [each for each in listed if not (each.get("was_cancelled") or each.get("skipped"))]
        if not done:
            notes[_UNDONE] += 1
            return
        notes[SEVERAL] += len(done) - 1
        regions = [each for each in _best(done)["result"] if "start" in each.get("value", {})]
        labelled = [each for each in regions if each.get("type", "labels").endswith("labels")]
        unread = {each.get("id") for each in regions} - {each.get("id") for each in labelled}
    except (AttributeError, KeyError, TypeError):
        cause = "its annotations are not as Label Studio exports them"
        raise ValueError(f"{place}: {cause}.") from None
    notes["Regions left out, as they have no labels"] += len(unread)
    task = Task(place, _strings(record["data"]), {})
    for each in labelled:
        task.regions.setdefault(str(each.get("to_name")), []).append(each["value"])
    yield task


def read_minimal(records: Sequence[tuple[str, Record]], notes: Notes) -> Iterator[Task]:
    """JSON-MIN has a record for each annotation, and for each task without one."""
    by_task: dict[str, list[Record]] = {}
    places = {id(record): place for place, record in records}
    for place, record in records:
        if record.get("annotation_id"):
            by_task.setdefault(str(record.get("id", place)), []).append(record)
        else:
            notes[_UNDONE] += 1
    for annotations in by_task.values():
        notes[SEVERAL] += len(annotations) - 1
        record = _best(annotations)
        data = {name: value for name, value in record.items() if name not in _BOOKKEEPING}
        regions = {
            name: [each for each in value if isinstance(each, dict) and _is_labelled(each)]
            for name, value in data.items()
            if isinstance(value, list)
        }
        yield Task(
            places[id(record)], _strings(data), {k: own for k, own in regions.items() if own}
        )


def annotated_texts(tasks: Sequence[Task]) -> Iterator[AnnotatedText]:
    """Give a text for each field in which any task has regions."""
    placed = [[(_field_of(each, k), own) for k, own in each.regions.items()] for each in tasks]
    names = dict.fromkeys(name for pairs in placed for name, _ in pairs)
    for task, pairs in zip(tasks, placed, strict=True):
        for name in [each for each in task.fields if each in names] or [_field_of(task, "text")]:
            regions = [region for field, own in pairs if field == name for region in own]
            yield AnnotatedText.of(task.place, task.fields[name], regions)


def as_task(text: str, spans: Sequence[Span], confidences: dict[Span, float]) -> Record:
    """Use the names of its template for named entities. It counts characters as Python does."""
    results = [
        {
            "id": f"span{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": a, "end": b, "text": text[a:b], "labels": [str(label)]},
        }
        | ({"score": confidences[a, b, label]} if (a, b, label) in confidences else {})
        for number, (a, b, label) in enumerate(spans)
    ]
    # Sorting by the task's score then brings up the texts that most need a look.
    score = {"score": min(confidences.values())} if confidences else {}
    prediction = {"model_version": "crsklearn", "result": results} | score
    return {"data": {"text": text}, "predictions": [prediction]}


def _best(annotations: list[Record]) -> Record:
    def rank(each: Record) -> tuple[bool, str]:
        return bool(each.get("ground_truth")), str(each.get("created_at") or "")

    return max(reversed(annotations), key=rank)


def _strings(data: Record) -> dict[str, str]:
    return {name: value for name, value in data.items() if isinstance(value, str)}


def _is_labelled(region: Record) -> bool:
    return "start" in region and any(key.endswith("labels") for key in region)


def _field_of(task: Task, name: str) -> str:
    """Go by the texts that the regions quote, since a project may call its fields anything."""
    quoted = AnnotatedText.of(task.place, "", task.regions.get(name, ()))
    quotes = [
        (span, quote) for span, quote in zip(quoted.spans, quoted.quotes, strict=True) if quote
    ]

    def fit(field: str) -> tuple[int, int, bool, bool]:
        text = task.fields[field]
        n_placed = sum(text[start:end] == quote for (start, end, _), quote in quotes)
        return n_placed, sum(quote in text for _, quote in quotes), field == name, field == "text"

    best, *others = sorted(task.fields, key=fit, reverse=True) or [""]
    if best not in task.fields or (others and fit(others[0]) == fit(best)):
        cause = f'its "data" has {list(task.fields)!r:.80}. Name the right one "text"'
        raise ValueError(f"{task.place}: {cause}.")
    if _ADDRESS.fullmatch(task.fields[best]) and not fit(best)[0] and name in task.regions:
        raise ValueError(
            f"{task.place}: {best!r} has the address {task.fields[best]!r:.80}, not the text. Put "
            "the content of that file in its place."
        )
    return best
