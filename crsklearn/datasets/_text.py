"""Between a file, compressed or not, and its lines of text."""

import bz2
import codecs
import errno
import gzip
import lzma
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple
from uuid import uuid4


class _Compression(NamedTuple):
    compress: Callable[[bytes], bytes]
    decompress: Callable[[bytes], bytes]


_COMPRESSIONS = {
    ".bz2": _Compression(bz2.compress, bz2.decompress),
    ".gz": _Compression(partial(gzip.compress, mtime=0), gzip.decompress),
    ".xz": _Compression(lzma.compress, lzma.decompress),
}
_OTHER_ARCHIVES = frozenset({".7z", ".tar", ".tgz", ".zip", ".zst"})
# Archives made on a Mac bring a hidden "._" file for each real one.
_JSON_MEMBER = re.compile(r"(^|/)[^./][^/]*\.jsonl?$", re.I)
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
# str.splitlines would also break at characters that occur as tokens, such as U+0085. Files joined
# by `cat` have byte-order marks after line ends too, but one that fills a column is a token.
_NEWLINE = re.compile(r"(?:\r*\n|\r)(?:\ufeff(?![ \t]))?")


def line_error(path: Path, line: int, cause: str) -> ValueError:
    """Return the error for a fault at a line of a file, counting from 1."""
    return ValueError(f"{path}, line {line}: {cause}")


def read_lines(path: Path, encoding: str | None) -> list[str]:
    """Return the lines of a file, without their ends and without a byte-order mark."""
    return _split_lines(read_text(path, encoding))


def read_text(path: Path, encoding: str | None) -> str:
    """Return the text of a file with its own line ends, and its byte-order mark if it has one."""
    compression = _compression(path)
    data = path.read_bytes()
    try:
        data = compression.decompress(data) if compression else data
    except (EOFError, OSError, ValueError, lzma.LZMAError, zlib.error) as error:
        raise ValueError(f"{path} is not a sound {path.suffix} file: {error}") from error
    return _decode(path, data, encoding)


def read_members(path: Path, encoding: str | None) -> dict[Path, str]:
    """Return the text of each JSON file in a zip file."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = sorted(filter(_JSON_MEMBER.search, archive.namelist()))
            members = {Path(f"{path}/{name}"): archive.read(name) for name in names}
    except (EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path} is not a sound .zip file: {error}") from error
    if not members:
        raise ValueError(f"{path} holds no .jsonl or .json file. Unpack it first.")
    return {member: _decode(member, data, encoding) for member, data in members.items()}


def decode_lines(path: Path, data: bytes) -> list[str]:
    """Return the lines that `read_lines` would find in these bytes."""
    return _split_lines(_decode(path, data, None))


def _split_lines(text: str) -> list[str]:
    return _NEWLINE.split(text.removeprefix("\N{BYTE ORDER MARK}"))


def _decode(path: Path, data: bytes, encoding: str | None) -> str:
    """A byte-order mark overrules `encoding`."""
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark))
    encoding = next(marked, encoding or "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if b"\0" in data and encoding == "utf-8":
            raise _not_text(path, 1, encoding) from None
        before = data[: error.start].decode(encoding, errors="replace")
        cause = (
            f"the byte {data[error.start]:#04x} is not valid {encoding}. "
            "Pass the file's encoding, such as encoding='cp1252'."
        )
        raise line_error(path, len(_NEWLINE.split(before)), cause) from None
    if "\0" in text:
        raise _not_text(path, len(_NEWLINE.split(text.partition("\0")[0])), encoding)
    return text


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file whole, compressed as its name says, or else leave what was there."""
    if compression := _compression(path):
        data = compression.compress(data)
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Give a draft that takes the file's place if the block ends without an error."""
    if path.exists() and not path.is_file():  # a pipe must stay one
        with path.open("wb") as pipe:
            yield pipe
        return
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def _compression(path: Path) -> _Compression | None:
    if path.suffix.lower() in _OTHER_ARCHIVES or path.stem.lower().endswith(".tar"):
        raise ValueError(f"{path} names an archive. Use one file: plain, .gz, .bz2 or .xz.")
    return _COMPRESSIONS.get(path.suffix.lower())


def _not_text(path: Path, line: int, encoding: str) -> ValueError:
    cause = (
        f"this is not {encoding} text, since it holds NUL. Pass its encoding, such as "
        "encoding='utf-16-le', or if it is compressed, end its name in .gz, .bz2 or .xz."
    )
    return line_error(path, line, cause)
