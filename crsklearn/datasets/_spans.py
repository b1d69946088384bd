"""Texts with spans, as annotation tools export and import them."""

import json
import warnings
from collections.abc import Iterable, Mapping
from itertools import accumulate, product
from os import PathLike
from pathlib import Path
from typing import Any

from crsklearn._input.ragged import is_sequence
from crsklearn._input.relations import Related, Relation, indexed, read_related
from crsklearn._input.spans import Span, read_targets, read_texts, trimmed
from crsklearn.datasets._brat import read_brat
from crsklearn.datasets._label_studio import as_task
from crsklearn.datasets._offsets import (
    LOOSE,
    UTF16,
    AnnotatedText,
    Notes,
    OffsetScheme,
    in_python_offsets,
)
from crsklearn.datasets._span_json import read_json
from crsklearn.datasets._span_relations import add_relations
from crsklearn.datasets._text import write_bytes
from crsklearn.datasets._unopened import find_unopened

_OUTPUTS = ("jsonl", None), ("jsonl", "doccano"), ("jsonl", "prodigy"), ("label-studio", None)


def read_spans(
    path: str | PathLike[str], *, encoding: str | None = None, relations: bool = False
) -> tuple[list[str], list[Any]]:
    r"""Read texts and their spans from doccano, Prodigy, spaCy, Label Studio or brat.

    Offsets are converted to Python's, however the tool counted emoji and line ends. One warning
    counts what is left out, such as rejected answers.

    Parameters
    ----------
    path : str or path-like
        A file of JSON or JSON Lines, which may end in ``.gz``, ``.bz2`` or ``.xz``, or a ``.zip``
        file of those. Or a folder of brat's ``.txt`` and ``.ann`` files, or one ``.ann`` file.
    encoding : str, default=None
        The encoding of a file without a byte-order mark. None means UTF-8.
    relations : bool, default=False
        Whether to read the relations between the spans too.

    Returns
    -------
    texts : list of str
    spans : list of lists of (start, end, label)
        Those of each text, sorted. A span covers ``text[start:end]``, without white space at its
        ends. A text that nobody has opened has None. The spans of one from Prodigy's yes-or-no
        questions end in ``...``, since it may have others. With ``relations=True``, a text has
        ``{"spans": [...], "relations": [(head, tail, label), ...]}`` or None. Head and tail index
        its spans.

    Raises
    ------
    ValueError
        If a record is not understood, a span does not fit its text, or a relation's end is missing.
        The message gives the place.

    Notes
    -----
    Left out are Prodigy's texts whose "answer" is not "accept", brat's texts without an ``.ann``
    file, and Label Studio's skipped and unlabelled tasks. Of several annotations there, the ground
    truth is taken, or else the newest. Of those in doccano's zip file, the one with the most spans
    is taken. Prodigy's passes over a text are joined, and a later one replaces the spans of its
    labels. Attributes, notes and rejected spans are not read. Each part of a discontinuous span is
    a span of its own, with a warning, unless only white space parts them.

    The arguments of a brat event are relations from its trigger, labelled by their role without a
    final number. An event that is an argument stands for its trigger, and a discontinuous span for
    its first part. Each span of an equivalence is related to the next in the text, both ways. Label
    Studio's relations give one for each label and direction, or the label "" if they have none.
    A relation is left out if an end is unlabelled, rejected or replaced, or both ends are one span.

    doccano and brat do not say which texts are done. Those without spans count as unopened if they
    hold names that are marked elsewhere or, where that cannot be told, come in a long run.

    Tools count an emoji as one character or more, and CRLF as one or two. The counting is taken
    under which the spans match the texts that the file quotes, or else best fit the words. Where
    nothing tells, it is UTF-16 for doccano and Python's for the rest. A guess that a file does not
    count as Python does gives a warning.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from crsklearn.datasets import read_spans
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "export.jsonl")
    ...     _ = path.write_text('{"text": "Ada wrote.", "label": [[0, 3, "PER"]]}\n')
    ...     read_spans(path)
    (['Ada wrote.'], [[(0, 3, 'PER')]])
    """
    path, notes = Path(path), Notes()
    is_brat = path.is_dir() or path.suffix == ".ann"
    if is_brat:
        documents = read_brat(path, encoding, notes, relations)
        scheme, is_sure = OffsetScheme(), False
    else:
        documents, scheme, is_sure = read_json(path, encoding, notes, relations)
    texts = [each.text for each in documents]
    converted = in_python_offsets(documents, scheme, notes, is_sure=is_sure)
    spans: list[Any] = list(map(trimmed, converted, texts))
    for index, text in enumerate(texts):
        if is_brat and text.startswith("\N{BYTE ORDER MARK}"):
            texts[index] = text[1:]
            spans[index] = [(start - 1, end - 1, label) for start, end, label in spans[index]]
    if all(each.may_be_unopened for each in documents):
        for index in find_unopened(texts, spans):
            notes["Texts left unlabelled, as nobody seems to have opened them"] += 1
            spans[index] = None
    for own, each in zip(spans, documents, strict=True):
        if each.is_partial:
            own.append(...)
    for index, each in enumerate(documents if relations else ()):
        if spans[index] is not None:
            found = _relations_of(each, converted[index], notes)
            spans[index] = {"spans": spans[index], "relations": found}
    remarks = "".join(f" {note}: {count}." for note, count in notes.items() if count)
    if not texts:
        raise ValueError(f"{path} holds no annotated text.{remarks}")
    if remarks:
        warnings.warn(f"{path}:{remarks}", UserWarning, stacklevel=2)
    return texts, spans


def _relations_of(document: AnnotatedText, converted: list[Span], notes: Notes) -> list[Relation]:
    """Follow the ends from the file's offsets to the spans that are kept."""
    notes['Texts read as having no relations, as they lack "relations"'] += document.arrows is None
    pairs, links = zip(document.spans, converted, strict=True), []
    kept = {given: trimmed([span], document.text)[0] for given, span in pairs}
    for *ends, label in document.arrows or ():
        heads, tails = ({kept[span] for span in end if span in kept} for end in ends)
        found = [(a, b, label) for a, b in product(heads, tails) if a != b and heads != tails]
        notes[LOOSE] += not found
        links += found
    return indexed(links, trimmed(converted, document.text))


def write_spans(
    path: str | PathLike[str],
    texts: Iterable[str],
    spans: Iterable[Any],
    *,
    format: str = "jsonl",
    tool: str | None = None,
) -> None:
    """Write texts and their spans for doccano, Prodigy or Label Studio to import.

    If anything fails, the file stays as it was.

    Parameters
    ----------
    path : str or path-like
        The file. It is compressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    texts : iterable of str
        The texts.
    spans : iterable of lists of (start, end, label)
        Those of each text, such as what `SpanExtractor.predict` or `extract` gives. Or, to write
        relations too, ``{"spans": [...], "relations": [(head, tail, label), ...]}`` for each.
    format : {"jsonl", "label-studio"}, default="jsonl"
        JSON Lines for doccano and Prodigy, or Label Studio's tasks with the spans as predictions.
        Those have the confidences of `extract`, and suit its template for named entities.
    tool : {"doccano", "prodigy"} or None, default=None
        In JSON Lines, write only doccano's "label", whose offsets count UTF-16 units, or only
        Prodigy's "spans". None writes both. With relations, doccano gets "entities" in place of
        "label", and Prodigy also gets "tokens".

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from crsklearn.datasets import write_spans
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "predicted.jsonl")
    ...     write_spans(path, ["Ada wrote."], [[(0, 3, "PER")]], tool="doccano")
    ...     print(path.read_text(), end="")
    {"id": 1, "text": "Ada wrote.", "label": [[0, 3, "PER"]]}
    """
    if (format, tool) not in _OUTPUTS:
        raise ValueError(
            "Pass format='label-studio' alone, or else tool='doccano', tool='prodigy' or neither. "
            f"Got format={format!r} and tool={tool!r}."
        )
    texts, given = read_texts(texts, "texts"), list(spans) if is_sequence(spans) else spans
    if has_relations := is_sequence(given) and any(isinstance(own, Mapping) for own in given):
        targets = [own or Related([], []) for own in read_related(given, "spans", texts)]
    else:
        targets = [Related(own or [], []) for own in read_targets(given, "spans", texts)]
    if format == "jsonl":
        pairs = enumerate(zip(texts, targets, strict=True), 1)
        records = [_as_line(number, text, own.spans, tool) for number, (text, own) in pairs]
        if has_relations:
            # Some versions of doccano look a span's id up in the whole file.
            first_ids = accumulate((len(own.spans) for own in targets), initial=1)
            for record, own, first_id in zip(records, targets, first_ids, strict=False):
                add_relations(record, own, first_id)
    else:
        stated = zip(texts, targets, map(_confidences, given), strict=True)
        records = [[as_task(text, own.spans, own.relations, sure) for text, own, sure in stated]]
    content = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    # A lone surrogate can only be written as an escape, which this spells as JSON does.
    write_bytes(Path(path), content.encode(errors="backslashreplace"))


def _as_line(number: int, text: str, spans: list[Span], tool: str | None) -> Any:
    # By its id, `read_spans` knows a file of doccano's, and how that counts.
    record: dict[str, Any] = {"id": number, "text": text} if tool == "doccano" else {"text": text}
    if tool != "doccano":
        record["spans"] = [
            {"start": start, "end": end, "label": label, "text": text[start:end]}
            for start, end, label in spans
        ]
    if tool != "prodigy":
        units = UTF16.offsets(text)
        record["label"] = [[*units[[start, end]].tolist(), str(kind)] for start, end, kind in spans]
    return record


def _confidences(spans: Any) -> dict[Span, float]:
    spans = spans["spans"] if isinstance(spans, Mapping) else spans
    given = spans if is_sequence(spans) else ()
    return {span[:3]: float(span.confidence) for span in given if hasattr(span, "confidence")}
