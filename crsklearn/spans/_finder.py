"""Finding spans in sequences of words: taggers propose them, and a rescorer chooses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple, Self

from crsklearn._compact import compact_steps
from crsklearn._estimator.pipelines import fork
from crsklearn.spans._candidates import propose
from crsklearn.spans._evidence import weigh
from crsklearn.spans._rescorer import Rescorer

#: `compact` drops this share of the classifier's importance, since the taggers know most of it.
_NEGLIGIBLE = 0.02


class FoundSpan(NamedTuple):
    sequence: int
    start: int
    end: int
    kind: str
    layer: int
    confidence: float


@dataclass(frozen=True)
class SpanFinder:
    kind: ClassVar[str] = "rescoring"

    taggers: list[Any]  # by layer
    classifier: Any
    rescorer: Rescorer

    def find(self, words: Sequence[list[str]], blocks: Sequence[Any]) -> list[FoundSpan]:
        """Sequences with the same item in `blocks` are neighbours, and speak for each other."""
        options = weigh(self.classifier, words, blocks, propose(self.taggers, words))
        chosen, confidences = self.rescorer.choose(options)
        *spans, layers = options.places[chosen].T.tolist()
        kinds = map(options.names.__getitem__, options.kinds[chosen].tolist())
        return list(map(FoundSpan, *spans, kinds, layers, confidences.tolist()))

    def compacted(self) -> Self:
        taggers, classifier = list(map(fork, self.taggers)), fork(self.classifier)
        for tagger in taggers:
            compact_steps(tagger)
        model = classifier._current_model()
        classifier._fitted_model = model.restricted_to(model.policy.prune(_NEGLIGIBLE))
        rescorer = Rescorer(self.rescorer.calibrator, self.rescorer.chooses)
        return replace(self, taggers=taggers, classifier=classifier, rescorer=rescorer)
