"""What the command needs to know of one kind of model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from crsklearn._cli.files import list_files


class Examples(NamedTuple):
    X: list[Any]
    y: list[Any]
    #: The site of each, where the examples say so.
    sites: list[str] | None = None

    def take(self, indices: Sequence[int]) -> "Examples":
        return Examples([self.X[at] for at in indices], [self.y[at] for at in indices])


class Document(NamedTuple):
    """One thing to predict for. If it could not be read, its `content` is the error."""

    name: str
    content: Any
    #: What its line of output starts with.
    fields: dict[str, Any]


@dataclass(frozen=True)
class Kind:
    #: The heading of its CSV, after that of the file.
    columns: ClassVar[tuple[str, ...]]
    default_format: ClassVar[str] = "jsonl"

    encoding: str | None = None
    column: str | None = None  # of CoNLL-U, that has the tags

    def read_examples(self, path: Path) -> Examples:
        raise NotImplementedError

    def new_model(self, **params: Any) -> Any:
        raise NotImplementedError

    def remarks(self, model: Any, examples: Examples) -> list[str]:
        """Say what is wrong with the examples that a model has just learned from."""
        return []

    def report(self, truth: list[Any], predicted: list[Any]) -> str:
        raise NotImplementedError

    def list_documents(self, folder: Path) -> list[Path]:
        """Leave out the files that hold labels."""
        return list(list_files(folder))

    def read_documents(self, model: Any, path: Path, name: str) -> Iterator[Document]:
        raise NotImplementedError

    def predict(self, model: Any, contents: list[Any]) -> Sequence[Any]:
        """Give what the next three take."""
        raise NotImplementedError

    def as_json(self, document: Document, found: Any) -> Iterator[dict[str, Any]]:
        raise NotImplementedError

    def as_rows(self, document: Document, found: Any) -> Iterator[Sequence[Any]]:
        raise NotImplementedError

    def as_conll(self, document: Document, found: Any) -> str:
        raise NotImplementedError
