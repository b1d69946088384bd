"""Turning a file, compressed or not, into lines of text."""

from __future__ import annotations

import bz2
import codecs
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path

_DECOMPRESS: dict[str, Callable[[bytes], bytes]] = {
    ".bz2": bz2.decompress,
    ".gz": gzip.decompress,
    ".xz": lzma.decompress,
}
# str.splitlines would also break at characters that occur as tokens, such as U+0085.
_NEWLINE = re.compile(r"\r*\n|\r")


def line_error(path: Path, line: int, cause: str) -> ValueError:
    """Return the error for a fault at a line of a file, counting from 1."""
    return ValueError(f"{path}, line {line}: {cause}")


def read_lines(path: Path, encoding: str | None) -> list[str]:
    """Return the lines of a file, without their ends and without a byte-order mark."""
    data = _read_bytes(path)
    if encoding is None:
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = "utf-16" if is_utf16 else "utf-8"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, errors="replace")
        cause = (
            f"the byte {data[error.start]:#04x} is not valid {encoding}. "
            "Pass the file's encoding, such as encoding='latin-1'."
        )
        raise line_error(path, len(_NEWLINE.split(before)), cause) from None
    if "\0" in text[:4]:
        cause = f"this is not {encoding} text. Pass its encoding, such as encoding='utf-16-le'."
        raise line_error(path, 1, cause)
    return _NEWLINE.split(text.removeprefix("\N{BYTE ORDER MARK}"))


def _read_bytes(path: Path) -> bytes:
    data = path.read_bytes()
    decompress = _DECOMPRESS.get(path.suffix.lower())
    try:
        return decompress(data) if decompress else data
    except (EOFError, OSError, ValueError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"{path} is not a sound {path.suffix} file: {error}") from error
