"""brat's standoff format: an .ann file of annotations beside each .txt file."""

import re
from itertools import pairwise
from pathlib import Path

from crsklearn.datasets._offsets import AnnotatedText, Notes
from crsklearn.datasets._text import line_error, read_lines, read_text

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) (\d+ \d+(?:; ?\d+ \d+)*)(?:\s(.*))?")
_OTHER_ANNOTATION = re.compile(r"\s*$|[REAMN#*]\S*\s")


def read_brat(path: Path, encoding: str | None, notes: Notes) -> list[AnnotatedText]:
    """Read a folder with all those in it, or one .ann file. A text keeps its byte-order mark."""
    files = [path]
    if path.is_dir():
        # Archives made on a Mac bring a hidden "._" file for each real one.
        found = sorted(each for each in path.rglob("*") if not each.name.startswith("."))
        if not (files := [each for each in found if each.suffix == ".ann"]):
            raise ValueError(f"{path} has no .ann file of brat's. For JSON, name the file itself.")
        bare = {each.with_suffix(".ann") for each in found if each.suffix == ".txt"} - {*files}
        notes["Texts left out, as they have no .ann file"] += len(bare)
    return [_read_standoff(each, encoding, notes) for each in files]


def _read_standoff(path: Path, encoding: str | None, notes: Notes) -> AnnotatedText:
    text = read_text(path.with_suffix(".txt"), encoding)
    plain = text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n")  # as it may have been
    annotated = AnnotatedText(str(path), text, [], [], may_be_unopened=True)
    for number, line in enumerate(read_lines(path, encoding), 1):
        if _OTHER_ANNOTATION.match(line):
            continue
        if not (match := _TEXT_BOUND.fullmatch(line)):
            cause = f"expected an id, a label and offsets, as in 'T1\\tPER 0 3\\tAda': {line!r:.60}"
            raise line_error(path, number, cause)
        label, offsets, quote = match.groups("")
        parts = [[int(at) for at in part.split()] for part in offsets.split(";")]
        # brat also breaks a span up where it goes over the end of a line.
        gaps = [slice(*sorted((end, start))) for (_, end), (start, _) in pairwise(parts)]
        if any(not "".join(each[gap] for gap in gaps).strip() for each in (text, plain)):
            annotated.spans.append((parts[0][0], parts[-1][1], label))
            annotated.quotes.append(quote or None)
            continue
        notes["Discontinuous spans, whose parts are read as spans of their own"] += 1
        for start, end in parts:  # their texts are joined by spaces
            annotated.spans.append((start, end, label))
            annotated.quotes.append(quote[: end - start] or None)
            quote = quote[end - start + 1 :]
    return annotated
