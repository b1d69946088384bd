"""brat's standoff format: an .ann file of annotations beside each .txt file."""

import re
from itertools import pairwise
from pathlib import Path

from crsklearn._input.spans import Span
from crsklearn.datasets._offsets import AnnotatedText, Arrow, Notes
from crsklearn.datasets._text import line_error, read_lines, read_text

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+) (\d+ \d+(?:; ?\d+ \d+)*)(?:\s(.*))?")
_OTHER_ANNOTATION = re.compile(r"\s*$|[REAMN#*]\S*\s")
_LINKING = re.compile(r"R\S*\s+\S+(\s+\S+:\S+){2}|E\S*(\s+\S+:\S+)+|\*\S*(\s+\S+){2,}")


def read_brat(
    path: Path, encoding: str | None, notes: Notes, relations: bool
) -> list[AnnotatedText]:
    """Read a folder with all those in it, or one .ann file. A text keeps its byte-order mark."""
    files = [path]
    if path.is_dir():
        # Archives made on a Mac bring a hidden "._" file for each real one.
        found = sorted(each for each in path.rglob("*") if not each.name.startswith("."))
        if not (files := [each for each in found if each.suffix == ".ann"]):
            raise ValueError(f"{path} has no .ann file of brat's. For JSON, name the file itself.")
        bare = {each.with_suffix(".ann") for each in found if each.suffix == ".txt"} - {*files}
        notes["Texts left out, as they have no .ann file"] += len(bare)
    return [_read_standoff(each, encoding, notes, relations) for each in files]


def _read_standoff(
    path: Path, encoding: str | None, notes: Notes, relations: bool
) -> AnnotatedText:
    text = read_text(path.with_suffix(".txt"), encoding)
    plain = text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n")  # as it may have been
    annotated = AnnotatedText(str(path), text, [], [], may_be_unopened=True)
    lines, firsts = list(read_lines(path, encoding)), dict[int, int]()
    for number, line in enumerate(lines, 1):
        if _OTHER_ANNOTATION.match(line):
            continue
        if not (match := _TEXT_BOUND.fullmatch(line)):
            cause = f"expected an id, a label and offsets, as in 'T1\\tPER 0 3\\tAda': {line!r:.60}"
            raise line_error(path, number, cause)
        firsts[number] = len(annotated.spans)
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
    if not relations:
        return annotated
    spans = {number: annotated.spans[at] for number, at in firsts.items()}
    return annotated._replace(arrows=_read_arrows(path, lines, spans))


def _read_arrows(path: Path, lines: list[str], spans: dict[int, Span]) -> list[Arrow]:
    """`spans` has those of the T lines by line number, and of a discontinuous one the first."""
    fields = {at: line.split() for at, line in enumerate(lines, 1) if line.startswith((*"TRE*",))}
    numbers: dict[str, int] = {}
    for number, (name, *_) in fields.items():
        if name[0] != "T" and not _LINKING.fullmatch(line := " ".join(fields[number])):
            forms = "'R1\\tOwns Arg1:T1 Arg2:T2', 'E1\\tSale:T3 Buyer:T1' or '*\\tEquiv T1 T2'"
            raise line_error(path, number, f"expected a line such as {forms}: {line!r:.60}")
        if name[0] in "TE" and numbers.setdefault(name, number) != number:
            raise line_error(path, number, f"line {numbers[name]} has the id {name} too.")

    def span_of(argument: str, number: int) -> Span:
        name = argument.rpartition(":")[2]
        if name in numbers and name[0] == "E":  # which stands for its trigger
            number = numbers[name]
            name = fields[number][1].rpartition(":")[2]
        if (span := spans.get(numbers.get(name, 0))) is None:
            cause = f"{fields[number][0]} refers to {name}, but there is no such span."
            raise line_error(path, number, cause)
        return span

    arrows: list[Arrow] = []
    for number, (name, kind, *arguments) in fields.items():
        ends = [[span_of(each, number)] for each in arguments if name[0] != "T"]
        if name[0] == "R":
            head, tail = ends[::-1] if arguments[0].startswith("Arg2:") else ends
            arrows.append((head, tail, kind))
        elif name[0] == "E":
            trigger, roles = [span_of(kind, number)], (a.rpartition(":")[0] for a in arguments)
            for end, role in zip(ends, roles, strict=True):
                arrows.append((trigger, end, role.rstrip("0123456789") or role))
        else:  # Only neighbours, since all pairs of a long chain would swamp the other relations.
            for one, other in pairwise(sorted(ends)):
                arrows += [(one, other, kind), (other, one, kind)]
    return arrows
