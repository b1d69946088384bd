"""A fitted span extractor."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from crsklearn._estimator.fit_loop import History
from crsklearn._estimator.fitted import Model
from crsklearn._input.ragged import Predictions, in_batches
from crsklearn.spans._case import fold_case, is_in_one_case
from crsklearn.spans._examples import number_blocks
from crsklearn.spans._finder import FoundSpan, SpanFinder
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
    block: tuple[int, int]  # the index of its text, and its part of that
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

    def extract(
        self, texts: list[str], least: float, first: int
    ) -> Predictions[list[ExtractedSpan]]:
        """`least` is the confidence that a span needs, and errors count the texts from `first`."""
        extracted: list[list[ExtractedSpan]] = [[] for _ in texts]
        labels = {str(label): label for label in self.classes_.tolist()}
        blocks = (
            list(own) for _, own in groupby(self._sequences(texts, first), lambda each: each.block)
        )
        for batch in in_batches(blocks, _BATCH_TOKENS, lambda own: sum(len(s.words) for s in own)):
            for ((index, _), (text, starts, ends), at, _), each in self._find(chain(*batch)):
                start = int(starts[at + each.start])
                raw = text[start : ends[at + each.end - 1]]
                if each.confidence >= least and (covered := raw.strip()):  # a space may be a token
                    start += raw.index(covered)
                    span = start, start + len(covered), labels[each.kind]
                    extracted[index].append(ExtractedSpan(*span, covered, each.confidence))
        return Predictions(sorted({span[:3]: span for span in own}.values()) for own in extracted)

    def compacted(self) -> Self:
        caseless = self.caseless.compacted() if self.caseless else None
        return replace(self, finder=self.finder.compacted(), caseless=caseless)

    def _sequences(self, texts: list[str], first_text: int) -> Iterator[_Sequence]:
        for index, text in enumerate(texts):
            document = self.splitter.read(text, first_text + index)
            bounds = list(self.splitter.sequences(document))
            blocks = number_blocks(self.splitter.words(document, *each) for each in bounds)
            for (first, _), (block, words) in zip(bounds, blocks, strict=True):
                yield _Sequence((index, block), document, first, words)

    def _find(self, batch: Iterable[_Sequence]) -> Iterator[tuple[_Sequence, FoundSpan]]:
        as_written, folded = [], []
        for each in batch:
            if self.caseless and is_in_one_case(each.words):
                folded.append(each._replace(words=fold_case(each.words)))
            else:
                as_written.append(each)
        for finder, own in (self.finder, as_written), (self.caseless, folded):
            if finder and own:
                for span in finder.find([s.words for s in own], [s.block for s in own]):
                    yield own[span.sequence], span
