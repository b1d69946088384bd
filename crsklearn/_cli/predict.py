"""`crsklearn predict`: from files to a stream of predictions, past any file that is bad."""

import codecs
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from tqdm import tqdm

from crsklearn._cli.files import STANDARD_INPUT, check_output
from crsklearn._cli.formats import FORMATS, csv_lines
from crsklearn._cli.kind import Document, Kind
from crsklearn._cli.messages import INPUT_ERRORS, cause_of, tell
from crsklearn._cli.models import open_model
from crsklearn._input.legible import legible
from crsklearn._input.ragged import in_batches
from crsklearn.datasets._text import replacing

#: So many documents are predicted together, or fewer if they are long.
_BATCH, _CHARACTERS_OF_DOCUMENT = 64, 20_000
_FORMAT_OF_SUFFIX = {".csv": "csv", ".jsonl": "jsonl"} | dict.fromkeys(
    [".conll", ".conllu", ".tsv"], "conll"
)


def predict(options: Namespace) -> int:
    model, kind = open_model(options)
    name, inputs = _choose_format(kind, options), options.inputs or [STANDARD_INPUT]
    if options.output:
        check_output(options.output, [options.model, *inputs], replaces=options.force)
    n_failed = n_done = 0
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        files = list(_list_inputs(kind, inputs, scratch / options.stdin_name.name))
        if not files:
            raise ValueError(f"{', '.join(map(str, inputs))}: there is no file to read.")
        out: BinaryIO = sys.stdout.buffer
        if options.output:
            out = stack.enter_context(replacing(options.output))
        if name == "csv":
            # Without the mark, Excel reads a file in the system's old encoding.
            out.write(codecs.BOM_UTF8 * bool(options.output))
            _write(out, csv_lines([["file", *kind.columns]]))
        progress = tqdm(files, unit=" files", disable=True if out.isatty() else None, leave=False)
        documents = (each for file in progress for each in _read(kind, model, *file))
        for batch in in_batches(documents, _BATCH, _size):
            for document, text in zip(batch, _convert(kind, model, batch, name), strict=True):
                if isinstance(text, str):
                    _write(out, text)
                    n_done += 1
                else:
                    n_failed += 1
                    tell("error", cause_of(text, document.name).replace(f"{scratch}/", ""))
            out.flush()
        if options.output and n_failed and not n_done:
            raise ValueError(f"{options.output} is not written, since no document could be read.")
    return int(n_failed > 0)


def _choose_format(kind: Kind, options: Namespace) -> str:
    suffix = options.output.suffix.lower() if options.output else ""
    if suffix in (".bz2", ".gz", ".xlsx", ".xz", ".zip"):
        raise ValueError(f"{options.output} would hold plain text. Name it .jsonl or .csv.")
    name = options.format or _FORMAT_OF_SUFFIX.get(suffix, kind.default_format)
    if name == "conll" and kind.default_format != name:
        raise ValueError(
            "Only tags and dependencies go in tab-separated columns. Take jsonl or csv."
        )
    return str(name)


def _list_inputs(kind: Kind, inputs: list[Path], spool: Path) -> Iterator[tuple[Path, str]]:
    """Give each file with its name for the output."""
    for path in inputs:
        if path == STANDARD_INPUT:
            with spool.open("wb") as file:
                shutil.copyfileobj(sys.stdin.buffer, file)
            yield spool, spool.name
        elif path.is_dir():
            yield from ((each, str(each)) for each in kind.list_documents(path))
        elif path.exists():
            yield path, str(path)
        else:
            raise ValueError(f"{path}: there is no such file or folder.")


def _read(kind: Kind, model: Any, path: Path, name: str) -> Iterator[Document]:
    try:
        yield from kind.read_documents(model, path, name)
    except INPUT_ERRORS as error:
        yield Document(name, error, {})


def _size(document: Document) -> int:
    if isinstance(document.content, list):  # a whole file of sentences
        return _BATCH
    is_text = isinstance(document.content, str)
    return 1 + (len(document.content) // _CHARACTERS_OF_DOCUMENT if is_text else 0)


def _convert(kind: Kind, model: Any, batch: list[Document], format: str) -> list[str | Exception]:
    """Give each document's output, or its error. A batch that has any is tried one by one."""
    errors = [each.content for each in batch if isinstance(each.content, Exception)]
    if not errors:
        try:
            found = kind.predict(model, [each.content for each in batch])
            return [FORMATS[format](kind, *pair) for pair in zip(batch, found, strict=True)]
        except INPUT_ERRORS as error:
            errors = [error]
    if len(batch) == 1:
        return [errors[0]]
    return [_convert(kind, model, [each], format)[0] for each in batch]


def _write(out: BinaryIO, text: str) -> None:
    if out.isatty():
        lines = text.replace("\r\n", "\n").split("\n")
        text = "\n".join("\t".join(map(legible, line.split("\t"))) for line in lines)
    out.write(text.encode(errors="backslashreplace"))
