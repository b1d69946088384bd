"""A fitted tree transformer."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from crsklearn._compat.migrations import State
from crsklearn._documents.source import Source
from crsklearn._engine.decoding.interrupts import check_stop_flag
from crsklearn._estimator.fitted import Model
from crsklearn._estimator.training import EngineModel
from crsklearn._input.ragged import Predictions

#: Documents, each with its index in `X`.
Numbered = Sequence[tuple[int, Any]]


class ExtractedValue(NamedTuple):
    """A value of a prediction, with how sure it is and where it comes from.

    Attributes
    ----------
    path : str
        Its place in the target: "rows/3/date" in a record, "book/by[2]" in XML.
    value : object
        As `predict` gives it.
    confidence : float
        The probability that it is right.
    xpath : str or None
        Selects the element or attribute of the source that it was read from. A constant has None,
        and so has a value from a list of segments.
    """

    path: str
    value: Any
    confidence: float
    xpath: str | None


class UntracedValue(NamedTuple):
    """A value of the examples that was not found in its source."""

    document: int
    path: str
    value: Any


class Untraced(list[UntracedValue]):
    def to_state(self) -> list[list[Any]]:
        return list(map(list, self))

    @classmethod
    def from_state(cls, state: list[list[Any]]) -> Self:
        return cls(map(UntracedValue._make, state))


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(EngineModel):
    """A subclass has the `conversion` of its method, which can `read` a document."""

    #: Prediction holds about this many leaves in memory at once.
    batch_leaves: ClassVar[int] = 5000

    method_: str
    source_format_: str
    explained_: float
    untraced_: Untraced
    conversion: Any

    def convert(self, sources: list[Source], min_confidence: float) -> list[Any]:
        raise NotImplementedError

    def convert_and_extract(
        self, sources: list[Source], min_confidence: float
    ) -> Iterator[tuple[Any, list[ExtractedValue]]]:
        raise NotImplementedError

    def predict(
        self, documents: Numbered, min_confidence: float, on_error: str
    ) -> Predictions[Any]:
        batches = self.read_batches(documents, on_error)
        return Predictions(each for some in batches for each in self.convert(some, min_confidence))

    def predict_and_extract(
        self, documents: Numbered, min_confidence: float, on_error: str
    ) -> Predictions[tuple[Any, list[ExtractedValue]]]:
        return Predictions(
            each
            for sources in self.read_batches(documents, on_error)
            for each in self.convert_and_extract(sources, min_confidence)
        )

    def read_batches(self, documents: Numbered, on_error: str) -> Iterator[list[Source]]:
        batch, n_leaves = [], 0
        for index, document in documents:
            check_stop_flag()
            try:
                batch.append(self.conversion.read(document, index))
            except (OSError, TypeError, ValueError) as error:
                if on_error == "raise":
                    raise
                message = f"Document {index} of X gives an empty result: {error}"
                warnings.warn(message, UserWarning, stacklevel=5)
                batch.append(
                    self.conversion.read([] if self.source_format_ == "segments" else "", 0)
                )
            n_leaves += len(batch[-1].texts)
            if n_leaves >= self.batch_leaves:
                yield batch
                batch, n_leaves = [], 0
        if batch:
            yield batch

    @classmethod
    def class_for(cls, state: State) -> type[Model]:
        # The estimator imports both, and this module ranks below them.
        kinds = {vars(each)["method_"]: each for each in cls.__subclasses__()}
        return kinds[state["method_"]] if "_conversion" in state else cls
