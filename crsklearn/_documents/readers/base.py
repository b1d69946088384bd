"""What a reader of one format does."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from crsklearn._documents.input import describe
from crsklearn._documents.semantics import Semantics
from crsklearn._documents.source import Selector, Source


@dataclass(frozen=True)
class Reader:
    """Its fields, if it has any, are what it learns from the examples. They are stored."""

    #: Its name as a `source_format`, and in stored models.
    kind: ClassVar[str]
    semantics: ClassVar[Semantics] = Semantics()
    #: Whether other layouts mean other sites, so that method="auto" may select.
    varies_by_site: ClassVar[bool] = False

    @staticmethod
    def recognises(document: Any) -> bool:
        """Tell whether source_format="auto" should take this reader, given the first example."""
        return False

    def for_records(self) -> Self:
        """Return the reader for targets that hold values, where others keep a whole document."""
        return self

    def add(self, document: Any, place: str, source: Source) -> None:
        """Add a root, and all within it in order. An error names the document by its `place`."""
        raise NotImplementedError

    def read(self, document: Any, index: int, extra: Collection[Selector] | None = None) -> Source:
        """`extra` has the leaves to keep beside the texts. An example keeps all."""
        source = Source(self.semantics, extra, place := describe(document, index))
        self.add(document, place, source)
        return source
