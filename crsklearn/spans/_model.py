"""A fitted span extractor."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from crsklearn._compact import compact_steps
from crsklearn._estimator.fitted import Model
from crsklearn._estimator.pipelines import fork, list_steps
from crsklearn._input.ragged import in_batches
from crsklearn.spans._confidence import SpanConfidence
from crsklearn.spans._finder import SpanFinder
from crsklearn.spans._sequences import Document, check_pattern

#: Prediction holds the features of about so many tokens at once.
_BATCH_TOKENS = 50_000


class ExtractedSpan(NamedTuple):
    """A span of a prediction, with its text and how sure it is.

    Attributes
    ----------
    start, end : int
        Its offsets in the text.
    label : str or int
        One of the extractor's `classes_`.
    text : str
        What it covers.
    confidence : float
        The probability that both offsets and the label are right.

    Examples
    --------
    >>> from crsklearn import SpanExtractor
    >>> model = SpanExtractor(random_state=0).fit(["Ada sings."], [[(0, 3, "PER")]])
    >>> [(span.start, span.end, span.label, span.text) for span in model.extract(["Eve sings."])[0]]
    [(0, 3, 'PER', 'Eve')]
    """

    start: int
    end: int
    label: Any
    text: str
    confidence: float


class _Sequence(NamedTuple):
    text_index: int
    document: Document
    first: int
    end: int


@dataclass(frozen=True, eq=False, kw_only=True)
class SpanModel(Model):
    classes_: NDArray[Any]
    tagger_: Any
    outer_taggers_: list[Any]
    validation_scores_: list[float]
    #: The default's pattern is stored too, so that a later release may have another.
    tokenizer: Any
    breaks: list[str]
    classifier: Any
    override_ratio: float
    calibration: SpanConfidence

    def check_stored(self) -> None:
        for pattern in [*self.breaks, self.tokenizer]:
            if isinstance(pattern, str):
                check_pattern(pattern)

    @property
    def finder(self) -> SpanFinder:
        return SpanFinder(
            [self.tagger_, *self.outer_taggers_], self.classifier, self.override_ratio
        )

    def extract(self, texts: list[str], *, with_evidence: bool) -> list[list[ExtractedSpan]]:
        """Confidences mean something only with `with_evidence`, which takes longer."""
        extracted: list[list[ExtractedSpan]] = [[] for _ in texts]
        labels = {str(label): label for label in self.classes_.tolist()}
        for batch in in_batches(self._sequences(texts), _BATCH_TOKENS, lambda s: s.end - s.first):
            words = [document.words(first, end) for _, document, first, end in batch]
            found = self.finder.find(words, with_evidence=with_evidence)
            confidences = self.calibration.confidences(list(found.values())).tolist()
            for each, confidence in zip(found, confidences, strict=True):
                index, (text, starts, ends), first, _ = batch[each.sequence]
                start = int(starts[first + each.start])
                raw = text[start : ends[first + each.end - 1]]
                if covered := raw.strip():  # a space may be a token
                    start += raw.index(covered)
                    span = start, start + len(covered), labels[each.kind]
                    extracted[index].append(ExtractedSpan(*span, covered, confidence))
        return [sorted({span[:3]: span for span in spans}.values()) for spans in extracted]

    def compacted(self) -> Self:
        tagger, *outer = map(_compacted, self.finder.taggers)
        classifier = _compacted(self.classifier)
        calibration = SpanConfidence(self.calibration.of_offsets, self.calibration.of_label)
        return replace(
            self,
            tagger_=tagger,
            outer_taggers_=outer,
            classifier=classifier,
            calibration=calibration,
        )

    def _sequences(self, texts: list[str]) -> Iterator[_Sequence]:
        for index, text in enumerate(texts):
            document = Document.read(text, self.tokenizer, index)
            for first, end in document.sequences(self.breaks):
                yield _Sequence(index, document, first, end)


def _compacted(model: Any) -> Any:
    twin = fork(model)
    *transformers, last = list_steps(twin)
    compact_steps(transformers, last)
    return twin
