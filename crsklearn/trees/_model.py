"""A fitted tree transformer, and what it asks of either method."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.readers.base import Reader
from crsklearn._documents.source import Source
from crsklearn._documents.targets.element import Element, TargetFormat
from crsklearn._documents.xpaths import XPaths
from crsklearn._engine.decoding.interrupts import check_stop_flag
from crsklearn._engine.policy import LinearPolicy
from crsklearn._estimator.training import EngineModel
from crsklearn._input.ragged import Predictions, in_batches
from crsklearn.trees._feature_table import FeatureTable, Numbers, value_parts

#: Documents, each with its index in `X`.
Numbered = Sequence[tuple[int, Any]]
#: Where a value is in a prediction: the `item` of its element, and its attribute if it is one.
ValueKey = tuple[int, str | None]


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

    Examples
    --------
    >>> from crsklearn import TreeTransformer
    >>> model = TreeTransformer().fit(["<h1>Stool</h1>"], [{"name": "Stool"}])
    >>> [(each.path, each.value, each.xpath) for each in model.extract(["<h1>Sofa</h1>"])[0]]
    [('name', 'Sofa', '/html/body/h1')]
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


class Found(NamedTuple):
    """What a method has found in one document."""

    source: Source
    #: Each value's confidence, and the leaves of `source` that it was read from.
    values: dict[ValueKey, tuple[float, list[int]]]
    #: Whether the document is like the examples.
    is_familiar: bool
    #: Makes the target without the given values.
    assemble: Callable[[Collection[ValueKey]], Element]

    @property
    def support(self) -> float:
        """The number of values that are expected to be right."""
        return sum(confidence for confidence, _ in self.values.values())


class Converted(NamedTuple):
    target: Any
    values: Sequence[ExtractedValue] = ()
    is_familiar: bool = True
    #: By value, where it stands within the JSON of the script that its `xpath` selects, or "".
    keys: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Method:
    """Everything but the weights that a method has learned from the examples."""

    kind: ClassVar[str]
    #: Prediction holds about this many leaves in memory at once.
    batch_leaves: ClassVar[int]

    reader: Reader
    target_format: TargetFormat
    #: What its confidences rest on. No weight depends on it.
    confidence: Any

    if TYPE_CHECKING:

        @property
        def table(self) -> FeatureTable: ...

    @property
    def makes_records(self) -> bool:
        """Tell whether its targets are values, of which some may be left out, or documents."""
        raise NotImplementedError

    def knows_layout(self, source: Source) -> bool:
        return bool(self.confidence.layouts.count(source))

    def read(self, document: Any, index: int) -> Source:
        raise NotImplementedError

    def convert(self, model: EngineModel, sources: list[Source]) -> Iterable[Element]:
        """Give the targets with all their values. It is faster than `find`."""
        raise NotImplementedError

    def find(self, model: EngineModel, sources: list[Source]) -> Iterator[Found]:
        raise NotImplementedError

    def with_table(self, table: FeatureTable) -> Self:
        raise NotImplementedError

    def value_parts(self, head: int, keys: Numbers) -> NDArray[np.bool_]:
        """Flag the parts of a head's own keys that are values of the `table`."""
        return np.zeros(keys.shape, bool)


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeModel(EngineModel):
    method_: str
    source_format_: str
    explained_: float
    untraced_: list[UntracedValue]
    method: Method
    #: A checksum of the method as training made it. A warm start needs the same again.
    origin: int
    #: A model that selects on the pages whose layout this one does not know.
    for_other_sites: "TreeModel | None"

    def predict(
        self, documents: Numbered, least: float, on_error: str, *, extracts: bool
    ) -> Predictions[Converted]:
        """`least` is the confidence that a value needs."""
        converted = Predictions[Converted]()
        for sources in self.read_batches(documents, on_error):
            if not (least or extracts or self.for_other_sites):
                roots = self.method.convert(self, sources)
                converted += (Converted(self.method.target_format.write(root)) for root in roots)
                continue
            own = self._convert(sources, least, extracts)
            sources.clear()  # before a large document is read again
            for result, support in own:
                index, document = documents[len(converted)]
                found = None if support is None else self.find_elsewhere(index, document, support)
                converted.append(self._write(found, least, extracts) if found else result)
        return converted

    def support_to_beat(self, own: Found) -> float | None:
        """Give the support of what this model has found, if that for other sites should try too."""
        if self.for_other_sites is None or own.is_familiar or len(own.source.texts) < 2:
            return None
        return None if self.method.knows_layout(own.source) else own.support

    def find_elsewhere(self, index: int, document: Any, support: float) -> Found | None:
        """Give what the model for other sites finds, if it has more support."""
        other = self.for_other_sites
        assert other is not None
        (found,) = other.method.find(other, [other.method.read(document, index)])
        return found if found.is_familiar and found.support > support else None

    def read_batches(self, documents: Numbered, on_error: str) -> Iterator[list[Source]]:
        sources = (self._read(document, index, on_error) for index, document in documents)
        return in_batches(sources, self.method.batch_leaves, lambda source: len(source.texts))

    @property
    def negligible(self) -> float:
        """After a few examples, any weight may decide a value. A large model is trimmed already."""
        return 0.0

    def trimmed(self) -> Self:
        model = super().trimmed()
        if not isinstance(model.policy, LinearPolicy):
            return model
        return model._with_features(model.policy, model.policy.used_inputs())

    def restricted_to(self, policy: LinearPolicy) -> Self:
        table, heads = self.method.table, []
        for weights, (keys, is_value) in zip(policy.heads, self._keys(policy), strict=True):
            heads.append(weights.keep_keys(~table.name_private(keys, is_value)))
        features = table.features.to_array().view(np.int32)
        keep = policy.used_inputs() & ~table.name_private(features, value_parts(features))
        model = self._with_features(replace(policy, heads=heads), keep)
        if other := self.for_other_sites:
            other = other.restricted_to(other.linear_policy("compact").prune(other.negligible))
        return replace(model, untraced_=[], for_other_sites=other)

    def _with_features(self, policy: LinearPolicy, keep: NDArray[np.bool_]) -> Self:
        named = [keys[is_value] for keys, is_value in self._keys(policy)]
        method = self.method.with_table(self.method.table.select(keep, named))
        return replace(self, policy=policy.take(np.flatnonzero(keep)), method=method)

    def _keys(self, policy: LinearPolicy) -> Iterator[tuple[Numbers, NDArray[np.bool_]]]:
        for head, weights in enumerate(policy.heads):
            keys = weights.keys.to_array().view(np.int32)
            yield keys, self.method.value_parts(head, keys)

    def _read(self, document: Any, index: int, on_error: str) -> Source:
        check_stop_flag()
        try:
            return self.method.read(document, index)
        except (MemoryError, OSError, TypeError, ValueError) as error:
            if on_error == "raise":
                raise
            message = f"Document {index} of X gives an empty result: {error}"
            warnings.warn(message, UserWarning, stacklevel=2)
        source = Source(self.method.reader.semantics, ())
        source.add_node("", [], -1)
        return source

    def _convert(
        self, sources: list[Source], least: float, extracts: bool
    ) -> list[tuple[Converted, float | None]]:
        found = self.method.find(self, sources)
        return [(self._write(each, least, extracts), self.support_to_beat(each)) for each in found]

    def _write(self, found: Found, least: float, extracts: bool) -> Converted:
        root = found.assemble({key for key, each in found.values.items() if each[0] < least})
        pairs = list(self._extract(root, found)) if extracts else []
        values, keys = [value for value, _ in pairs], [key for _, key in pairs]
        return Converted(self.method.target_format.write(root), values, found.is_familiar, keys)

    def _extract(self, root: Element, found: Found) -> Iterator[tuple[ExtractedValue, str]]:
        xpaths = XPaths(found.source)
        for each in self.method.target_format.values(root):
            # A categorical attribute is a part of its element, and has no confidence of its own.
            if value := found.values.get((each.element.item, each.attribute)):
                xpath, key = xpaths.of(value[1]), xpaths.key_of(value[1])
                yield ExtractedValue(each.path, each.value, value[0], xpath), key
