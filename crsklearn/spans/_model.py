"""A fitted span extractor."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from crsklearn._compact import compact_steps
from crsklearn._estimator.fit_loop import History
from crsklearn._estimator.fitted import Model
from crsklearn._estimator.pipelines import fork
from crsklearn._input.ragged import Predictions, in_batches
from crsklearn.spans._case import fold_case, is_in_one_case
from crsklearn.spans._confidence import SpanConfidence
from crsklearn.spans._finder import SpanFinder, TaggedSpan
from crsklearn.spans._sequences import Document, Splitter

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
    words: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class SpanModel(Model):
    classes_: NDArray[Any]
    history_: History
    splitter: Splitter
    finder: SpanFinder
    #: For sequences in one case, if the examples have both. It reads them in lower case.
    caseless: SpanFinder | None

    def extract(self, texts: list[str], *, with_evidence: bool) -> Predictions[list[ExtractedSpan]]:
        """Confidences mean something only with `with_evidence`, which takes longer."""
        extracted: list[list[ExtractedSpan]] = [[] for _ in texts]
        labels = {str(label): label for label in self.classes_.tolist()}
        for batch in in_batches(self._sequences(texts), _BATCH_TOKENS, lambda s: len(s.words)):
            for (index, (text, starts, ends), first, _), each, confidence in self._find(
                batch, with_evidence
            ):
                start = int(starts[first + each.start])
                raw = text[start : ends[first + each.end - 1]]
                if covered := raw.strip():  # a space may be a token
                    start += raw.index(covered)
                    span = start, start + len(covered), labels[each.kind]
                    extracted[index].append(ExtractedSpan(*span, covered, confidence))
        return Predictions(sorted({span[:3]: span for span in own}.values()) for own in extracted)

    def compacted(self) -> Self:
        caseless = _compact_finder(self.caseless) if self.caseless else None
        return replace(self, finder=_compact_finder(self.finder), caseless=caseless)

    def _sequences(self, texts: list[str]) -> Iterator[_Sequence]:
        for index, text in enumerate(texts):
            document = self.splitter.read(text, index)
            for first, end in self.splitter.sequences(document):
                yield _Sequence(index, document, first, self.splitter.words(document, first, end))

    def _find(
        self, batch: list[_Sequence], with_evidence: bool
    ) -> Iterator[tuple[_Sequence, TaggedSpan, float]]:
        as_written, folded = [], []
        for each in batch:
            if self.caseless and is_in_one_case(each.words):
                folded.append(each._replace(words=fold_case(each.words)))
            else:
                as_written.append(each)
        for finder, own in (self.finder, as_written), (self.caseless, folded):
            if finder and own:
                found = finder.find([each.words for each in own], with_evidence=with_evidence)
                confidences = finder.confidence.confidences(list(found.values())).tolist()
                for span, confidence in zip(found, confidences, strict=True):
                    yield own[span.sequence], span, confidence


def _compact_finder(finder: SpanFinder) -> SpanFinder:
    return replace(
        finder,
        taggers=list(map(_compacted, finder.taggers)),
        classifier=_compacted(finder.classifier),
        confidence=SpanConfidence(finder.confidence.of_offsets, finder.confidence.of_label),
    )


def _compacted(model: Any) -> Any:
    compact_steps(twin := fork(model))
    return twin
