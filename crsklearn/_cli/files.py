"""The files that the command reads, and those that it may write."""

import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from crsklearn.datasets._text import line_error, read_lines, read_text

#: Windows hides these by an attribute, which a copy to another system loses.
_HIDDEN_NAMES = {"desktop.ini", "thumbs.db", "__macosx"}
_COMPRESSED = {".bz2", ".gz", ".xz"}
STANDARD_INPUT = Path("-")


def list_files(folder: Path) -> Iterator[Path]:
    """List all that is not hidden, in order. Links to folders are not followed."""
    for path in sorted(folder.iterdir()):
        is_flagged = getattr(path.lstat(), "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
        # An office program keeps a "~$" file beside each that it has open.
        if is_flagged or path.name.startswith((".", "~$")) or path.name.lower() in _HIDDEN_NAMES:
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from list_files(path)


def suffix_of(path: Path) -> str:
    """Give it in lower case, and without that of a compression."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def read_plain_text(path: Path, encoding: str | None) -> str:
    """One encoding is named for a whole folder, and must not garble the files that are UTF-8."""
    with suppress(ValueError):
        if encoding and not (text := read_text(path, None)).isascii():
            return text.removeprefix("\N{BYTE ORDER MARK}")
    return read_text(path, encoding).removeprefix("\N{BYTE ORDER MARK}")


def numbered_lines(path: Path, encoding: str | None) -> list[tuple[int, str]]:
    return [each for each in enumerate(read_lines(path, encoding), 1) if each[1].strip()]


def parse_line(path: Path, number: int, line: str, **kinds: Any) -> dict[str, Any]:
    """Read a line of JSON Lines, which must have these keys with values of these types."""
    try:
        row = json.loads(line)
    except (RecursionError, ValueError) as error:
        cause = str(error).replace(": line 1 column", " at column").partition(" (char")[0]
        raise line_error(path, number, f"this is not JSON on one line: {cause}.") from None
    for key, kind in kinds.items():
        if not (isinstance(row, dict) and isinstance(row.get(key), kind)):
            what = "a string" if kind is str else "an object, an array or a string of XML"
            raise line_error(path, number, f'it needs the key "{key}", with {what}.')
    return dict(row)


def check_output(output: Path, inputs: Iterable[Path], *, replaces: bool) -> None:
    """Refuse it before any work is done. An input may be a folder."""
    if output.is_dir() or not output.parent.is_dir():
        raise ValueError(f"{output} cannot be written: it must be a file in an existing folder.")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise ValueError(f"{output} cannot be written: you lack the permission.")
    if not output.is_file():
        return
    if any(_holds(path, output) for path in inputs):
        raise ValueError(f"{output} is an input, so it is not overwritten. Name another file.")
    if not replaces:
        raise ValueError(f"{output} exists already. Name another file, or pass --force.")


def _holds(path: Path, file: Path) -> bool:
    if path == STANDARD_INPUT:
        with suppress(OSError):  # a stream in memory has no file
            return os.path.samestat(os.fstat(sys.stdin.fileno()), file.stat())
        return False
    own = list_files(path) if path.is_dir() else [path]
    if suffix_of(path) == ".ann":  # brat keeps the text beside it
        own = [path, path.with_suffix(".txt")]
    return any(each.exists() and each.samefile(file) for each in own)
