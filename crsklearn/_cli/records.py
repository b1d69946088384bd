"""Records from documents."""

import json
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from crsklearn._cli.files import list_files, numbered_lines, parse_line, read_plain_text, suffix_of
from crsklearn._cli.kind import Document, Examples, Kind
from crsklearn.datasets._text import line_error
from crsklearn.metrics import field_report
from crsklearn.trees._transformer import TreeTransformer

_MOST_REMARKS = 20


class Records(Kind):
    columns = ("path", "value", "confidence", "xpath")

    def read_examples(self, path: Path) -> Examples:
        if not path.is_dir():
            return self._listed_in(path)
        files = _list_own_files(path)
        if len(lists := [each for each in files if suffix_of(each) == ".jsonl"]) > 1:
            raise ValueError(f"{path} has several .jsonl files. Name the one with the records.")
        return self._listed_in(lists[0]) if lists else self._beside_documents(path, files)

    def new_model(self, **params: Any) -> Any:
        # `remarks` says the same, by the names of the files.
        warnings.filterwarnings("ignore", ".* could not be traced")
        return TreeTransformer(**params)

    def remarks(self, model: Any, examples: Examples) -> list[str]:
        lines = [
            f"{examples.X[document]}: {path} is not in the document: {value!r:.60}"
            for document, path, value in model.untraced_
        ]
        n_others = len(lines) - _MOST_REMARKS
        return lines[:_MOST_REMARKS] + [f"Nor are {n_others} more values."] * (n_others > 0)

    def report(self, truth: list[Any], predicted: list[Any]) -> str:
        return str(field_report(truth, predicted))

    def list_documents(self, folder: Path) -> list[Path]:
        files = _list_own_files(folder)
        labels = {label for label, documents in _pair_files(files).items() if documents}
        return [each for each in files if each not in labels and suffix_of(each) != ".jsonl"]

    def read_documents(self, model: Any, path: Path, name: str) -> Iterator[Document]:
        yield Document(name, path, {"file": name})

    def predict(self, model: Any, contents: list[Any]) -> Sequence[Any]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* unlike all the examples")
            converted = model.set_params(on_error="raise")._convert(contents, extracts=True)
        for path, each in zip(contents, converted, strict=True):
            if not each.is_familiar:
                warnings.warn(f"{path} is unlike all the examples.", UserWarning, stacklevel=1)
        return list(converted)

    def as_json(self, document: Document, found: Any) -> Iterator[dict[str, Any]]:
        confidences = {each.path: each.confidence for each in found.values}
        yield document.fields | {"record": found.target, "confidences": confidences}

    def as_rows(self, document: Document, found: Any) -> Iterator[Sequence[Any]]:
        yield from found.values

    def _listed_in(self, path: Path) -> Examples:
        documents, records, sites = [], [], []
        for number, line in numbered_lines(path, self.encoding):
            row = parse_line(path, number, line, file=str, record=dict | list | str)
            document = path.parent / row["file"].replace("\\", "/")
            if not document.is_file():
                raise line_error(path, number, f"there is no file {document}.")
            documents.append(document)
            records.append(_with_gaps(row["record"]))
            sites.append(str(row["site"]) if row.get("site") is not None else "")
            if bool(sites[-1]) != bool(sites[0]):
                raise line_error(path, number, 'give a "site" on all lines or on none.')
        if not documents:
            raise ValueError(f"{path} holds no record.")
        return Examples(documents, records, sites if len(set(sites)) > 1 else None)

    def _beside_documents(self, folder: Path, files: list[Path]) -> Examples:
        paired = _pair_files(files)
        if not any(paired.values()):
            raise ValueError(
                f"{folder} has no .jsonl file of records, and no a.json beside an a.html or a.pdf."
            )
        for label, own in paired.items():
            if len(own) != 1:
                names = " and ".join(each.name for each in own) or "none"
                raise ValueError(f"{label} needs one document of its name, but has {names}.")
        documents = [document for (document,) in paired.values()]
        if others := sorted(set(files).difference(paired, documents)):
            message = f"Files without a .json are left out: {len(others)}, such as {others[0]}."
            warnings.warn(message, UserWarning, stacklevel=1)
        return Examples(documents, list(map(self._record, paired)))

    def _record(self, path: Path) -> Any:
        text = read_plain_text(path, self.encoding)
        try:
            record = _with_gaps(json.loads(text))
        except (RecursionError, ValueError) as error:
            raise ValueError(f"{path} is not JSON: {error}.") from None
        if not isinstance(record, dict | list | str):
            raise ValueError(f"{path} must hold an object, an array or a string of XML.")
        return record


def _pair_files(files: list[Path]) -> dict[Path, list[Path]]:
    """Give each .json file the other files that have its name before their suffix."""
    labels = {each.with_suffix(""): each for each in files if each.suffix.lower() == ".json"}
    paired: dict[Path, list[Path]] = {each: [] for each in labels.values()}
    for each in files:
        if (label := labels.get(each.with_suffix(""), each)) != each:
            paired[label].append(each)
    return paired


def _list_own_files(folder: Path) -> list[Path]:
    """A browser saves the images and scripts of a.html in the folder a_files."""
    files = list(list_files(folder))
    assets = {each.with_name(f"{each.stem}_files") for each in files}
    return [each for each in files if assets.isdisjoint(each.parents)]


def _with_gaps(value: Any) -> Any:
    """JSON has no `...` for what is not labelled, so it is written as a string."""
    if isinstance(value, dict):
        return {key: _with_gaps(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_with_gaps, value))
    return ... if value == "..." else value
