"""Entities and relations in texts."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar

from crsklearn._cli.files import list_files, numbered_lines, parse_line, read_plain_text, suffix_of
from crsklearn._cli.kind import Document, Examples, Kind
from crsklearn.datasets import read_spans
from crsklearn.metrics import relation_report, span_report
from crsklearn.relations._extractor import RelationExtractor
from crsklearn.spans._extractor import SpanExtractor

#: Other tools keep labels under these keys, which would contradict the new ones.
_LABELS = {"answer", "entities", "label", "labels", "relations", "spans", "tokens"}
_NO_PLAIN_TEXT = {".csv", ".doc", ".docx", ".json", ".pdf", ".rtf", ".tsv", ".xlsx", ".zip"}
_JSON_LINE = re.compile(r'\s*\[?\s*\{\s*"[^"\n]*"\s*:')


class Spans(Kind):
    columns: ClassVar[tuple[str, ...]] = ("start", "end", "label", "text", "confidence")

    def read_examples(self, path: Path) -> Examples:
        return Examples(*read_spans(path, encoding=self.encoding))

    def new_model(self, **params: Any) -> Any:
        return SpanExtractor(**params)

    def report(self, truth: list[Any], predicted: list[Any]) -> str:
        return str(span_report(truth, predicted))

    def list_documents(self, folder: Path) -> list[Path]:
        return [each for each in list_files(folder) if suffix_of(each) not in (".ann", ".conf")]

    def read_documents(self, model: Any, path: Path, name: str) -> Iterator[Document]:
        if (suffix := suffix_of(path)) in _NO_PLAIN_TEXT:
            raise ValueError(
                f'{name} is no plain text. Give a text in each .txt file, or a "text" in each line '
                "of a .jsonl file."
            )
        if suffix not in (".jsonl", ".ndjson"):
            text = read_plain_text(path, self.encoding)
            if suffix != ".txt" and _JSON_LINE.match(text):
                raise ValueError(
                    f"{name} seems to be JSON. Name it .jsonl for JSON Lines, or .txt for a plain "
                    "text. For standard input, pass such a name as --stdin-name."
                )
            yield Document(name, text, {"file": name})
            return
        for number, line in numbered_lines(path, self.encoding):
            try:
                row = parse_line(path, number, line, text=str)
            except ValueError as error:
                yield Document(name, error, {})
            else:
                kept = {key: value for key, value in row.items() if key not in _LABELS}
                yield Document(f"{name}, line {number}", row["text"], kept)

    def predict(self, model: Any, contents: list[Any]) -> Sequence[Any]:
        return list(model.extract(contents))

    def as_json(self, document: Document, found: Any) -> Iterator[dict[str, Any]]:
        yield document.fields | {"text": document.content, "spans": [s._asdict() for s in found]}

    def as_rows(self, document: Document, found: Any) -> Iterator[Sequence[Any]]:
        yield from found


class Relations(Spans):
    columns = ("head", "head_label", "relation", "tail", "tail_label", "confidence")

    def read_examples(self, path: Path) -> Examples:
        return Examples(*read_spans(path, encoding=self.encoding, relations=True))

    def new_model(self, **params: Any) -> Any:
        return RelationExtractor(**params)

    def report(self, truth: list[Any], predicted: list[Any]) -> str:
        spans = ([each and each["spans"] for each in side] for side in (truth, predicted))
        return f"{span_report(*spans)}\n\n{relation_report(truth, predicted)}"

    def predict(self, model: Any, contents: list[Any]) -> Sequence[Any]:
        return list(model._extract(contents, None))

    def as_json(self, document: Document, found: Any) -> Iterator[dict[str, Any]]:
        """These keys are Prodigy's, which `read_spans` reads."""
        relations = [
            {
                "head_span": each.head._asdict(),
                "child_span": each.tail._asdict(),
                "label": each.label,
                "confidence": each.confidence,
            }
            for each in found.relations
        ]
        return (line | {"relations": relations} for line in super().as_json(document, found.spans))

    def as_rows(self, document: Document, found: Any) -> Iterator[Sequence[Any]]:
        for head, tail, label, confidence in found.relations:
            yield head.text, head.label, label, tail.text, tail.label, confidence
