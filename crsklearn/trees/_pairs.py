"""The examples of a tree transformer, read and checked."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.input import read_documents
from crsklearn._documents.readers import choose_reader
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.source import Source
from crsklearn._documents.targets.dtd import Declaration, by_tag, read_dtd
from crsklearn._documents.targets.element import Element, TargetFormat, list_elements
from crsklearn._documents.targets.reading import read_targets
from crsklearn._documents.targets.xml_reader import XmlFormat
from crsklearn._input.weights import relative_weights, sequence_weights


class Pairs(NamedTuple):
    """The documents that have a positive weight."""

    reader: Reader
    documents: list[int]  # their indices in X
    sources: list[Source]
    targets: list[Element]
    target_format: TargetFormat
    weights: NDArray[np.float64]
    dtd: dict[str, Declaration]  # by the targets' tags

    def take(self, indices: list[int]) -> Self:
        lists = {name: getattr(self, name) for name in ("documents", "sources", "targets")}
        taken: Any = {name: [items[at] for at in indices] for name, items in lists.items()}
        return self._replace(**taken, weights=self.weights[indices])


def read_pairs(
    X: Any, y: Any, sample_weight: Any = None, source_format: str = "auto", schema: Any = None
) -> Pairs:
    documents = read_documents(X)
    given_weights = sequence_weights(sample_weight, len(documents))
    if not given_weights.any():
        raise ValueError("There is no document to learn from: none has a positive weight.")
    weights = relative_weights(given_weights).astype(np.float64)
    reader = choose_reader(documents, source_format)

    y = read_documents(y, "y")
    targets, target_format = read_targets(y)
    if len(targets) != len(weights):
        raise ValueError(f"X has {len(weights)} documents, but y has {len(targets)} targets.")
    if schema is not None and target_format.is_record:
        raise ValueError("`schema` describes XML targets, but those in y are dicts or lists.")
    dtd = {} if schema is None else read_dtd(schema)

    reader = reader.for_records() if target_format.is_record else reader
    kept = np.flatnonzero(weights).tolist()
    sources = [reader.read(documents[index], index) for index in kept]
    if len(sources) < len(targets):  # those left out must not shape the format either
        targets, target_format = read_targets([y[index] for index in kept])
    if dtd and isinstance(target_format, XmlFormat):
        tags = [each.tag for each in list_elements(targets)]
        dtd = by_tag(dtd, tags, target_format.prefixes)
    return Pairs(reader, kept, sources, targets, target_format, weights[kept], dtd)
