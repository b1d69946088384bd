"""Label Studio's tasks, in its JSON and JSON-MIN exports and as predictions for it to import."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crsklearn._input.relations import Relation
from crsklearn._input.spans import Span
from crsklearn.datasets._offsets import LOOSE, SEVERAL, AnnotatedText, Notes, spans_by_id

Record = dict[str, Any]

_UNDONE = "Texts left out, as they were skipped or not annotated"
#: What JSON-MIN adds to a task's own data.
_BOOKKEEPING = frozenset({"id", "annotator", "annotation_id", "created_at", "updated_at"})
_ADDRESS = re.compile(
    r"(/data/(upload|local-files)/|upload/\d+/).+|(https?|s3|gs|azure-blob)://\S+"
)


class Task(NamedTuple):
    place: str
    fields: dict[str, str]
    #: The regions that lie in one field, under a name that may be the field's.
    regions: dict[str, list[Record]]
    links: list[tuple[str, str, str]] | None = None  # between the ids of regions


def is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def is_minimal(record: Record) -> bool:
    return "annotation_id" in record and bool(_regions(record))


def read_task(record: Record, place: str, notes: Notes, relations: bool) -> Iterator[Task]:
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
        value = each["value"]
        value = value | {"id": each.get("id")} if isinstance(value, dict) else value
        task.regions.setdefault(str(each.get("to_name")), []).append(value)
    if relations:
        task = task._replace(links=list(_links(_best(done)["result"], labelled, place, notes)))
    yield task


def _links(
    results: list[Record], labelled: list[Record], place: str, notes: Notes
) -> Iterator[tuple[str, str, str]]:
    known = {str(each["id"]) for each in results if "id" in each}
    fields = {str(each.get("id")): str(each.get("to_name")) for each in labelled}
    for each in (each for each in results if each.get("type") == "relation"):
        head, tail = str(each.get("from_id")), str(each.get("to_id"))
        labels, direction = each.get("labels") or [""], each.get("direction") or "right"
        owner = f"{place}: the relation from {head!r} to {tail!r}"
        if missing := [name for name in (head, tail) if name not in known]:
            raise ValueError(f"{owner} lacks an end, as no region has the id {missing[0]!r}.")
        if direction not in ("right", "left", "bi"):
            raise ValueError(f"{owner} goes {direction!r:.40}, not 'right', 'left' or 'bi'.")
        if not (isinstance(labels, list) and all(isinstance(label, str) for label in labels)):
            raise ValueError(f"{owner} has the labels {labels!r:.60}, not a list of strings.")
        if head not in fields or fields[head] != fields.get(tail):
            notes[LOOSE] += 1
            continue
        yield from ((head, tail, label) for label in labels if direction != "left")
        yield from ((tail, head, label) for label in labels if direction != "right")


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
        yield Task(places[id(record)], _strings(data), _regions(record))


def annotated_texts(tasks: Sequence[Task]) -> Iterator[AnnotatedText]:
    """Give a text for each field in which any task has regions."""
    fits = defaultdict[str, Counter[str]](Counter)
    for task in tasks:
        for name, regions in task.regions.items():
            fits[name].update(_fits(task, name, regions))
    usual = {fit.most_common(1)[0][0] for fit in fits.values() if fit}
    for task in tasks:
        chosen = {name: _best_field(task, fits[name]) for name in task.regions}
        fields = [each for each in task.fields if each in {*usual, *chosen.values()}]
        for field in fields or [_best_field(task, Counter(["text"]))]:
            text = task.fields[field]
            own = [each for name in chosen if chosen[name] == field for each in task.regions[name]]
            if _ADDRESS.fullmatch(text) and not any(_is_quoted(each, text) for each in own):
                raise ValueError(
                    f"{task.place}: {field!r} has the address {text!r:.80}, not the text. Put the "
                    "content of that file in its place."
                )
            annotated = AnnotatedText.of(task.place, text, own)
            if task.links is not None:
                ends = spans_by_id(task.place, own)
                arrows = [
                    (ends[a], ends.get(b, []), kind) for a, b, kind in task.links if a in ends
                ]
                annotated = annotated._replace(arrows=arrows)
            yield annotated


def as_task(
    text: str, spans: Sequence[Span], relations: Sequence[Relation], confidences: dict[Span, float]
) -> Record:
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
    # It keeps only one relation from a region to another, so that one has all their labels.
    pairs = defaultdict[tuple[int, int], list[str]](list)
    for head, tail, label in relations:
        pairs[head, tail] += [str(label)] if label != "" else []
    for (head, tail), labels in pairs.items():
        ends = {"from_id": f"span{head}", "to_id": f"span{tail}"}
        results.append({**ends, "type": "relation", "direction": "right", "labels": labels})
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


def _regions(record: Record) -> dict[str, list[Record]]:
    """In JSON-MIN, a task's own data comes before its id, and may hold earlier regions."""
    names = list(record)
    found = {
        name: [each for each in value if isinstance(each, dict) and _is_labelled(each)]
        for name in names[names.index("id") + 1 if "id" in record else 0 :]
        if isinstance(value := record[name], list)
    }
    return {name: own for name, own in found.items() if own}


def _is_labelled(region: Record) -> bool:
    return "start" in region and any(key.endswith("labels") for key in region)


def _is_quoted(region: Record, text: str) -> bool:
    start, end = region.get("start"), region.get("end")
    return type(start) is type(end) is int and text[start:end] == region.get("text")


def _fits(task: Task, name: str, regions: list[Record]) -> dict[str, int]:
    """Rate each field by the texts that the regions quote, and only then by its name."""
    quotes = [each["text"] for each in regions if isinstance(each.get("text"), str)]
    return {
        field: 4 * sum(_is_quoted(each, text) for each in regions)
        + 4 * sum(quote in text for quote in quotes)
        + 2 * (field == name)
        + (field == "text")
        for field, text in task.fields.items()
    }


def _best_field(task: Task, fit: Counter[str]) -> str:
    ranked = sorted(task.fields, key=fit.__getitem__, reverse=True)
    if not ranked or (ranked[1:] and fit[ranked[0]] == fit[ranked[1]]):
        cause = f'its "data" has {list(task.fields)!r:.80}. Name the right one "text"'
        raise ValueError(f"{task.place}: {cause}.")
    return ranked[0]
