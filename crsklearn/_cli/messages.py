"""Errors and warnings as single lines, in the terms of the command."""

import re
import sys
from pathlib import Path

from tqdm import tqdm

from crsklearn._input.legible import legible

#: What bad input raises.
INPUT_ERRORS = (ImportError, LookupError, MemoryError, OSError, TypeError, ValueError)

_NUMBERED_FILE = re.compile(r"Document \d+ of X \((.*?)\)(?= [a-z]|$)")
_ENCODING = re.compile(r"encoding='([\w-]+)'")


def cause_of(error: BaseException, place: str | Path = "") -> str:
    """Start with `place`, unless the error names that itself."""
    cause = str(error) or type(error).__name__
    if isinstance(error, OSError) and error.filename:
        cause = f"{error.filename}: {error.strerror}."
    cause = _ENCODING.sub(r"--encoding \1", _NUMBERED_FILE.sub(r"\1", cause))
    return cause if str(place) in cause else f"{place}: {cause}"


def tell(level: str, message: str) -> None:
    line = " ".join(part.strip() for part in message.split("\n"))
    tqdm.write(legible(f"{level}: {line}"), sys.stderr)
