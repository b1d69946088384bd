"""Texts with spans, as annotation tools export and import them."""

import json
import warnings
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from crsklearn._input.spans import Span, read_span_lists, read_texts
from crsklearn.datasets._brat import read_brat
from crsklearn.datasets._offsets import UTF16, Notes, OffsetScheme, in_python_offsets
from crsklearn.datasets._span_json import read_json
from crsklearn.datasets._text import write_bytes


def read_spans(
    path: str | PathLike[str], *, encoding: str | None = None
) -> tuple[list[str], list[list[Span]]]:
    r"""Read texts and their spans from doccano, Prodigy, spaCy, Label Studio or brat.

    Offsets are converted to Python's, however the tool counted emoji and line ends. One warning
    counts what is left out, such as rejected answers. Relations are not read.

    Parameters
    ----------
    path : str or path-like
        A file of JSON or JSON Lines, which may end in ``.gz``, ``.bz2`` or ``.xz``. Or a folder of
        brat's ``.txt`` and ``.ann`` files, or one ``.ann`` file.
    encoding : str, default=None
        The encoding of a file without a byte-order mark. None means UTF-8.

    Returns
    -------
    texts : list of str
    spans : list of lists of (start, end, label)
        Those of each text, sorted. A span covers ``text[start:end]``.

    Raises
    ------
    ValueError
        If a record is not understood, or a span does not fit its text. The message gives the place.

    Notes
    -----
    Left out are Prodigy's texts whose "answer" is not "accept", brat's texts without an ``.ann``
    file, and Label Studio's skipped and unlabelled tasks. Of several annotations there, the ground
    truth is taken, or else the last. Attributes, notes and rejected spans are not read. Each part
    of a discontinuous span is a span of its own, with a warning, unless only white space parts
    them.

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
        documents, scheme, is_sure = read_brat(path, encoding, notes), OffsetScheme(), False
    else:
        documents, scheme, is_sure = read_json(path, encoding, notes)
    texts = [each.text for each in documents]
    spans = in_python_offsets(documents, scheme, notes, is_sure=is_sure)
    remarks = "".join(f" {note}: {count}." for note, count in notes.items() if count)
    if not texts:
        raise ValueError(f"{path} holds no annotated text.{remarks}")
    for index, text in enumerate(texts):
        if is_brat and text.startswith("\N{BYTE ORDER MARK}"):
            texts[index] = text[1:]
            spans[index] = [(start - 1, end - 1, label) for start, end, label in spans[index]]
    if remarks:
        warnings.warn(f"{path}:{remarks}", UserWarning, stacklevel=2)
    return texts, spans


def write_spans(
    path: str | PathLike[str],
    texts: Iterable[str],
    spans: Iterable[Any],
    *,
    tool: str | None = None,
) -> None:
    """Write texts and their spans as JSON Lines, for doccano or Prodigy to import.

    If anything fails, the file stays as it was.

    Parameters
    ----------
    path : str or path-like
        The file. It is compressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    texts : iterable of str
        The texts.
    spans : iterable of lists of (start, end, label)
        Those of each text, such as what `SpanExtractor.predict` or `extract` gives.
    tool : {"doccano", "prodigy"} or None, default=None
        Write only doccano's "label", whose offsets count UTF-16 units, or only Prodigy's "spans".
        None writes both.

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
    if tool not in (None, "doccano", "prodigy"):
        raise ValueError(f"tool must be 'doccano', 'prodigy' or None. Got {tool!r}.")
    texts, lines = read_texts(texts, "texts"), list[str]()
    for text, own in zip(texts, read_span_lists(spans, "spans", texts), strict=True):
        # By its id, `read_spans` knows a file of doccano's, and how that counts.
        record: dict[str, Any] = {"id": len(lines) + 1} if tool == "doccano" else {}
        record["text"] = text
        if tool != "doccano":
            record["spans"] = [
                {"start": start, "end": end, "label": label, "text": text[start:end]}
                for start, end, label in own
            ]
        if tool != "prodigy":
            units = UTF16.offsets(text)
            record["label"] = [
                [*units[[start, end]].tolist(), str(kind)] for start, end, kind in own
            ]
        lines.append(json.dumps(record, ensure_ascii=False) + "\n")
    # A lone surrogate can only be written as an escape, which this spells as JSON does.
    write_bytes(Path(path), "".join(lines).encode(errors="backslashreplace"))
