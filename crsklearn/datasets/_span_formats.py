"""The files in which annotation tools keep spans."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from crsklearn._input.spans import as_span
from crsklearn.datasets._offsets import UTF16, Counting, Document
from crsklearn.datasets._text import line_error, read_lines, read_text

#: Counts what a reader has left out or changed, by a phrase that says so.
Notes = Counter[str]

_SPAN_KEYS = ["label", "entities", "labels", "annotations", "ents"]
_NEXT_VALUE = re.compile(r"[^\s\ufeff]")
_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) (\d+ \d+(?:; ?\d+ \d+)*)(?:\s(.*))?")
_OTHER_ANNOTATION = re.compile(r"\s*$|[REAMN#*]\S*\s")


def read_json(path: Path, encoding: str | None, notes: Notes) -> tuple[list[Document], Counting]:
    """Also return how the tool that seems to have written it counts characters."""
    records = list(_records(path, read_text(path, encoding)))
    documents = [_read_record(record, place, notes) for place, record in records]
    dicts = [record for _, record in records if isinstance(record, dict)]
    if dicts and not any(
        {*_SPAN_KEYS, "spans", "completions", "answer"} & {*each} for each in dicts
    ):
        raise ValueError(
            f'{path} has no spans under "spans", "entities", "label" or "annotations". Its first '
            f"record has {list(dicts[0])!r:.100}."
        )
    return list(filter(None, documents)), UTF16 if any(map(_is_doccano, dicts)) else Counting()


def _records(path: Path, text: str) -> Iterator[tuple[str, Any]]:
    """Read one JSON value after another, so that an array or JSON Lines will do."""
    decoder, start, end, line = json.JSONDecoder(), 0, 0, 1
    text = text if "\n" in text else text.replace("\r", "\n")
    while found := _NEXT_VALUE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"this is not JSON: {error.msg}. For a file of columns, use read_conll."
            raise line_error(path, error.lineno, cause) from None
        except RecursionError:
            raise line_error(path, line, "the JSON is nested too deeply.") from None
        if isinstance(value, list) and not (value and isinstance(value[0], str)):
            yield from ((f"{path}, record {number}", each) for number, each in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value


def _is_doccano(record: dict[str, Any]) -> bool:
    """Its exports number their texts, and have one of these keys. Prodigy's have an answer."""
    marks = {"label", "Comments", "annotation_approver", "relations"}
    return "id" in record and "answer" not in record and not marks.isdisjoint(record)


def _read_record(record: Any, place: str, notes: Notes) -> Document | None:
    match record:
        case [str(text), dict(annotations)]:  # as in spaCy's training examples
            return _read_record(annotations | {"text": text}, place, notes)
        case {"data": dict(data)}:
            return _read_task(data, record, place, notes)
        case {"answer": "reject" | "ignore"}:
            notes["texts are left out, as their answer is not 'accept'"] += 1
            return None
        case {"text": str(text)} | {"data": str(text)}:
            if record.get("_view_id") == "ner":
                notes["texts come from yes-or-no questions, and may lack other spans"] += 1
            return _document(place, text, _listed_spans(record, place))
    raise ValueError(f'{place}: expected a record with a "text". Got {record!r:.80}.')


def _listed_spans(record: dict[str, Any], place: str) -> list[Any]:
    # Each tool hands back the other's key unchanged, so its own has the corrected spans.
    keys = [*_SPAN_KEYS, "spans"] if _is_doccano(record) else ["spans", *_SPAN_KEYS]
    if "answer" in record:
        keys = ["spans"]
    for key in keys:
        # A label of the whole text, and spaCy's groups of spans, are other things.
        if isinstance(listed := record.get(key), list) and not any(
            isinstance(each, str) for each in listed
        ):
            return listed
    if given := [key for key in keys if record.get(key) and "answer" not in record]:
        cause = f"{given[0]!r} has {record[given[0]]!r:.60}, which is no list of spans"
        raise ValueError(f"{place}: {cause}.")
    return []


def _read_task(
    data: dict[str, Any], task: dict[str, Any], place: str, notes: Notes
) -> Document | None:
    """Read a task of Label Studio's. Of several annotations, take the ground truth or the last."""
    try:
        listed = task.get("annotations") or task.get("completions") or []
        done = [each for each in listed if not (each.get("was_cancelled") or each.get("skipped"))]
        if not done:
            notes["texts are left out, as they were skipped or not annotated"] += 1
            return None
        notes["texts have several annotations, of which one is taken"] += len(done) > 1
        results = max(reversed(done), key=lambda each: bool(each.get("ground_truth")))["result"]
        regions = [each for each in results if "start" in each.get("value", {})]
        names = [*(each.get("to_name") for each in regions), "text"]
        spans = [each["value"] for each in regions if each.get("type", "labels").endswith("labels")]
    except (AttributeError, KeyError, TypeError):
        raise ValueError(
            f"{place}: its annotations are not as Label Studio exports them."
        ) from None
    texts = {name: value for name, value in data.items() if isinstance(value, str)}
    names += list(texts) if len(texts) == 1 else []
    if (name := next((name for name in names if name in texts), None)) is None:
        raise ValueError(f'{place}: its "data" has {list(data)!r:.80}. Name the right one "text".')
    return _document(place, texts[name], spans)


def _document(place: str, text: str, listed: list[Any]) -> Document:
    document = Document(place, text, [], [])
    for given in listed:
        parts, quote = [given], None
        if isinstance(given, dict):
            if given.get("answer", "accept") != "accept":
                continue
            bounds = [given.get(key, given.get(f"{key}_offset")) for key in ("start", "end")]
            labels = (
                given["labels"] if isinstance(given.get("labels"), list) else [given.get("label")]
            )
            parts, quote = [[*bounds, label] for label in labels], given.get("text")
        for span in map(as_span, parts):
            if span is None:
                cause = f"{given!r:.100} is no span, with character offsets and a label"
                raise ValueError(f"{place}: {cause}.")
            document.spans.append(span)
            document.quotes.append(quote if isinstance(quote, str) else None)
    return document


def read_brat(path: Path, encoding: str | None, notes: Notes) -> list[Document]:
    """Read a folder with all those in it, or one .ann file. A text keeps its byte-order mark."""
    files = [path]
    if path.is_dir():
        # Archives made on a Mac bring a hidden "._" file for each real one.
        found = sorted(each for each in path.rglob("*") if not each.name.startswith("."))
        files = [each for each in found if each.suffix == ".ann"]
        bare = {each.with_suffix(".ann") for each in found if each.suffix == ".txt"} - {*files}
        notes["texts are left out, as they have no .ann file"] += len(bare)
    return [_read_standoff(each, encoding, notes) for each in files]


def _read_standoff(path: Path, encoding: str | None, notes: Notes) -> Document:
    text = read_text(path.with_suffix(".txt"), encoding)
    plain = text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n")  # as it may have been
    document = Document(str(path), text, [], [])
    for number, line in enumerate(read_lines(path, encoding), 1):
        if _OTHER_ANNOTATION.match(line):
            continue
        if not (match := _TEXT_BOUND.fullmatch(line)):
            cause = f"expected an id, a label and offsets, as in 'T1\\tPER 0 3\\tAda': {line!r:.60}"
            raise line_error(path, number, cause)
        label, offsets, quote = match.groups()
        parts = sorted([int(at) for at in part.split()] for part in offsets.split(";"))
        # brat also breaks a span up where it goes over the end of a line.
        gaps = [slice(end, start) for (_, end), (start, _) in pairwise(parts)]
        is_whole = any(not "".join(each[gap] for gap in gaps).strip() for each in (text, plain))
        notes["spans are discontinuous, and each part is read as a span"] += not is_whole
        for start, end in [(parts[0][0], parts[-1][1])] if is_whole else parts:
            document.spans.append((start, end, label))
            document.quotes.append(quote if is_whole and quote else None)
    return document
