"""A fitted relation extractor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from crsklearn._calibration import Calibrator, Floats, log_odds
from crsklearn._engine.decoding.decisions import Decisions
from crsklearn._estimator.training import EngineModel
from crsklearn._input.ragged import Predictions, in_batches, offsets_of
from crsklearn._input.spans import Span
from crsklearn.relations._schema import Schema
from crsklearn.relations._task import UNRELATED
from crsklearn.relations._texts import SpannedText, Words
from crsklearn.spans._model import ExtractedSpan

_BATCH_CHARACTERS = 100_000
_SUREST = 1 - 1e-3

#: The spans of each text, or None where they are to be found.
Known = Sequence[list[Span] | None]


class ExtractedRelation(NamedTuple):
    """A relation of a prediction, with its spans and how sure it is.

    Attributes
    ----------
    head, tail : ExtractedSpan
        The span that it goes from, and the one that it goes to.
    label : str or int
        One of the extractor's `classes_`.
    confidence : float
        The probability that the label, the direction and both spans are right.

    Examples
    --------
    >>> from crsklearn import RelationExtractor
    >>> target = {"spans": [(0, 3, "PER"), (11, 15, "ORG")], "relations": [(0, 1, "works_at")]}
    >>> model = RelationExtractor(random_state=0).fit(["Ada joined Acme."], [target])
    >>> head, tail, label, confidence = model.extract(["Eve joined Acme."])[0][0]
    >>> head.text, label, tail.text
    ('Eve', 'works_at', 'Acme')
    """

    head: ExtractedSpan
    tail: ExtractedSpan
    label: Any
    confidence: float


class Extraction(NamedTuple):
    spans: list[ExtractedSpan]
    relations: list[ExtractedRelation]

    def target(self) -> dict[str, list[Any]]:
        places = {span: at for at, span in reversed(list(enumerate(self.spans)))}
        relations = [(places[head], places[tail], label) for head, tail, label, _ in self.relations]
        return {"spans": [span[:3] for span in self.spans], "relations": sorted(relations)}


@dataclass(frozen=True, eq=False, kw_only=True)
class RelationModel(EngineModel):
    classes_: NDArray[Any]
    spans_: Any
    schema: Schema
    calibrator: Calibrator

    def extract(self, texts: list[str], known: Known, least: float) -> Predictions[Extraction]:
        """`least` is the confidence that a relation needs."""
        found = Predictions[Extraction]()
        pairs = zip(texts, known, strict=True)
        for batch in in_batches(pairs, _BATCH_CHARACTERS, lambda pair: len(pair[0]) + 1):
            spans = self.find_spans(*map(list, zip(*batch, strict=True)))
            read = [
                SpannedText.read(Words.read(text, 0), own)
                for (text, _), own in zip(batch, spans, strict=True)
            ]
            new = [Extraction(own, []) for own in spans]
            for at, relation in self._relate(read):
                if relation.confidence >= least:
                    new[at].relations.append(relation)
            found += new
        return found

    def find_spans(self, texts: list[str], known: Known) -> list[list[ExtractedSpan]]:
        unknown = [text for text, own in zip(texts, known, strict=True) if own is None]
        found = iter(self.spans_.extract(unknown) if unknown else ())
        pairs = zip(texts, known, strict=True)
        return [next(found) if own is None else as_given(text, own) for text, own in pairs]

    def _relate(self, texts: list[SpannedText]) -> Iterator[tuple[int, ExtractedRelation]]:
        problem, spans = self.schema.encode(texts), [s for text in texts for s in text.spans]
        examples = np.arange(len(problem.stretches))
        decisions = self.policy.record(self.schema.task(problem), examples, 1)
        pairs, columns, evidence = weigh(decisions, problem.pairs, spans, len(self.schema.ties))
        owners = (
            offsets_of([len(text.spans) for text in texts]).searchsorted(pairs["a"], "right") - 1
        )
        rows = pairs[["a", "b"]].tolist(), columns, owners, self.calibrator.confidences(evidence)
        for (a, b), column, owner, confidence in zip(*rows, strict=True):
            for label, goes_forward in self.schema.ties[column]:
                head, tail = (spans[a], spans[b]) if goes_forward else (spans[b], spans[a])
                # It is right only if both its spans are.
                sure = min(float(confidence), head.confidence, tail.confidence)
                yield owner, ExtractedRelation(head, tail, label, sure)


def as_given(text: str, spans: list[Span]) -> list[ExtractedSpan]:
    return [ExtractedSpan(*span, text[span[0] : span[1]], 1.0) for span in spans]


def weigh(
    decisions: Decisions, pairs: NDArray[Any], spans: Sequence[ExtractedSpan], n_columns: int
) -> tuple[NDArray[Any], NDArray[np.intp], Floats]:
    """List the pairs that have been related, with their columns and the evidence for those."""
    subjects, scores = decisions.last_scores(n_columns)
    is_related = (columns := scores.argmax(axis=1)) != UNRELATED
    pairs, sure = pairs[subjects[is_related]], np.array([span.confidence for span in spans])
    of_pair = softmax(scores[is_related].astype(float), axis=1).max(axis=1)
    of_spans = sure[pairs["a"]] * sure[pairs["b"]]
    is_given = of_spans == 1
    inputs = log_odds(of_pair, _SUREST), log_odds(of_spans, _SUREST) * ~is_given, is_given, 1.0
    return pairs, columns[is_related], np.column_stack(np.broadcast_arrays(*inputs))
