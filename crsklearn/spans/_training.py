"""Fitting the taggers of a span extractor, and calibrating their confidences."""

from collections.abc import Iterable, Sequence
from itertools import chain, compress, groupby, zip_longest
from numbers import Integral
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from crsklearn._estimator.fit_loop import EarlyStopping
from crsklearn._estimator.pipelines import (
    fit_steps,
    fit_transformers,
    fork,
    list_steps,
    transform_for_last,
)
from crsklearn._input.spans import mark_spans
from crsklearn.metrics import span_f1
from crsklearn.spans._confidence import SpanConfidence
from crsklearn.spans._examples import LabelledSequence
from crsklearn.spans._finder import SpanFinder, TaggedSpan
from crsklearn.spans._kinds import describe_span, make_classifier

#: The values of `SpanFinder.override_ratio` that are tried. The first wins a tie.
_NEVER_OVERRIDE, _USUAL_RATIO = 1e9, 4.0
_RATIOS = _NEVER_OVERRIDE, 10.0, _USUAL_RATIO, 2.0
#: A long text is held out in blocks of so many sequences.
_BLOCK = 50
#: The trial fit learns from half of the examples. Each half is cut to about so many tokens.
_TRIAL_TOKENS = 50_000
_MOST_EPOCHS = 50


class TaggerData(NamedTuple):
    """The arguments of a tagger's `fit`."""

    X: list[Any]
    y: list[list[str]]
    weights: list[float]

    def options(self) -> dict[str, Any]:
        """Not every tagger takes weights, so equal ones are left out."""
        return {"sample_weight": self.weights} if set(self.weights) != {1} else {}


class SpanTrainer(NamedTuple):
    tagger: Any  # unfitted
    seed: int

    def fit(self, examples: Sequence[LabelledSequence]) -> SpanFinder:
        taggers = [_fit(clone(self.tagger), each) for each in _by_layer(examples)]
        return self._with_classifier(taggers, examples)

    def fit_with_trial(
        self, examples: Sequence[LabelledSequence]
    ) -> tuple[SpanFinder, SpanConfidence]:
        """Learn from all examples, and judge by a further fit on half of them."""
        seen, unseen = (_first_tokens(half) for half in split(examples, 0.5, self.seed))
        override_ratio, calibration = _NEVER_OVERRIDE, SpanConfidence()
        if unseen and any(example.layers for example in seen):
            override_ratio, calibration = _judge(self.fit(seen), unseen)
        return self.fit(examples)._replace(override_ratio=override_ratio), calibration

    def fit_until_stalled(
        self,
        examples: Sequence[LabelledSequence],
        validation: Sequence[LabelledSequence],
        patience: int,
    ) -> tuple[SpanFinder, SpanConfidence, list[float]]:
        """Keep each tagger's best epoch. Also return the first one's score after each epoch."""
        _require(list_steps(self.tagger)[-1:], "early_stopping")
        fits = [
            _stop_early(clone(self.tagger), labelled, _layer(validation, layer), patience)
            for layer, labelled in enumerate(_by_layer(examples))
        ]
        taggers, scores = zip(*fits, strict=True)
        finder = self._with_classifier(list(taggers), examples)
        override_ratio, calibration = _judge(finder, validation)
        return finder._replace(override_ratio=override_ratio), calibration, scores[0]

    def partial_fit(
        self, earlier: SpanFinder | None, examples: Sequence[LabelledSequence]
    ) -> SpanFinder:
        """Take one epoch, on copies. A deeper nesting than before gets a new tagger."""
        _require(list_steps(self.tagger), "partial_fit")
        earlier = earlier or SpanFinder([], make_classifier(self.seed), _USUAL_RATIO)
        layers = [_layer(examples, layer) for layer in range(len(earlier.taggers))]
        layers += _by_layer(examples)[len(layers) :]
        taggers = [
            _partial_fit(clone(self.tagger) if tagger is None else fork(tagger), labelled)
            for tagger, labelled in zip_longest(earlier.taggers, layers)
        ]
        classifier = _partial_fit(fork(earlier.classifier), _by_span(examples))
        return SpanFinder(taggers, classifier, earlier.override_ratio)

    def _with_classifier(
        self, taggers: list[Any], examples: Sequence[LabelledSequence]
    ) -> SpanFinder:
        classifier = _fit(make_classifier(self.seed), _by_span(examples))
        return SpanFinder(taggers, classifier, _NEVER_OVERRIDE)


def split(
    examples: Sequence[LabelledSequence], share: float, seed: int
) -> tuple[list[LabelledSequence], ...]:
    """Return the examples to learn from and a `share` to hold out, each in a random order.

    The sequences of a text stay together, since they repeat each other's names. Spans that a
    model has predicted are never held out.
    """
    pseudo = [example for example in examples if example.is_pseudo]
    true = (example for example in examples if not example.is_pseudo)
    texts = [list(group) for _, group in groupby(true, lambda example: example.text_index)]
    blocks = [text[at : at + _BLOCK] for text in texts for at in range(0, len(text), _BLOCK)]
    order = np.random.default_rng(seed).permutation(len(blocks))
    size = min(max(round(share * len(blocks)), 1), len(blocks) - 1)
    kept, held_out = (
        [each for at in part for each in blocks[at]] for part in (order[size:], order[:size])
    )
    return kept + pseudo, held_out


def calibrate(
    finder: SpanFinder, earlier: SpanConfidence, examples: Sequence[LabelledSequence]
) -> SpanConfidence:
    """Go on with those examples that the finder has not learned from."""
    unseen = list(compress(examples, earlier.are_new(fingerprints(examples))))
    found = finder.find([example.words for example in unseen], with_evidence=True)
    return earlier.extended(list(found.values()), _outcomes(found, unseen)) if found else earlier


def fingerprints(examples: Sequence[LabelledSequence]) -> NDArray[np.uint32]:
    texts = (" ".join(example.words).encode(errors="replace") for example in examples)
    return np.fromiter(map(crc32, texts), np.uint32)


def _judge(finder: SpanFinder, unseen: Sequence[LabelledSequence]) -> tuple[float, SpanConfidence]:
    """Find the `override_ratio` that gets the most spans right, and calibrate under it."""
    words = [example.words for example in unseen]
    tagged = finder.tag(words, with_evidence=True)
    probabilities = finder.classify(words, tagged)
    found = {
        ratio: finder._replace(override_ratio=ratio).relabel(tagged, probabilities)
        for ratio in _RATIOS
    }
    outcomes = {ratio: _outcomes(found[ratio], unseen) for ratio in _RATIOS}
    best = max(_RATIOS, key=lambda ratio: outcomes[ratio][:, 1].sum())
    return best, SpanConfidence().extended(list(found[best].values()), outcomes[best])


def _outcomes(
    found: Iterable[TaggedSpan], examples: Sequence[LabelledSequence]
) -> NDArray[np.bool_]:
    """Tell for each span whether its offsets are right, and whether its label is too."""
    truth = {(index, *span) for index, each in enumerate(examples) for span in chain(*each.layers)}
    places = {span[:3] for span in truth}
    outcomes = [(each[:3] in places, each[:4] in truth) for each in found]
    return np.array(outcomes, bool).reshape(-1, 2)


def _first_tokens(examples: list[LabelledSequence]) -> list[LabelledSequence]:
    totals = np.cumsum([len(example.words) for example in examples])
    return examples[: np.searchsorted(totals, _TRIAL_TOKENS) + 1]


def _by_layer(examples: Sequence[LabelledSequence]) -> list[TaggerData]:
    n_layers = max((len(example.layers) for example in examples), default=0)
    return [_layer(examples, layer) for layer in range(n_layers)]


def _layer(examples: Sequence[LabelledSequence], layer: int) -> TaggerData:
    """A layer is looked for only in the sequences that have the one before."""
    own = [example for example in examples if len(example.layers) >= layer]
    labels = [mark_spans([*each.layers, []][layer], len(each.words), "BILOU") for each in own]
    return TaggerData([each.words for each in own], labels, [each.weight for each in own])


def _by_span(examples: Sequence[LabelledSequence]) -> TaggerData:
    labelled = TaggerData([], [], [])
    for _, words, layers, weight, _ in examples:
        for layer, spans in enumerate(layers):
            for start, end, kind in spans:
                labelled.X.append(describe_span(words, start, end, layer))
                labelled.y.append([kind])
                labelled.weights.append(weight)
    return labelled


def _fit(tagger: Any, labelled: TaggerData) -> Any:
    return fit_steps(tagger, labelled.X, labelled.y, **labelled.options())


def _partial_fit(tagger: Any, labelled: TaggerData) -> Any:
    X, (*transformers, last) = labelled.X, list_steps(tagger)
    if X:
        for step in transformers:
            X = step.partial_fit(X, labelled.y).transform(X)
        last.partial_fit(X, labelled.y, **labelled.options())
    return tagger


def _stop_early(
    tagger: Any, labelled: TaggerData, validation: TaggerData, patience: int
) -> tuple[Any, list[float]]:
    if not any(label != "O" for labels in validation.y for label in labels):
        return _fit(tagger, labelled), []
    last, X = fit_transformers(tagger, labelled.X, labelled.y)
    unseen = transform_for_last(tagger, validation.X)[1]
    max_iter, scores = getattr(last, "max_iter", None), []
    stopping = EarlyStopping[Any](patience)
    for epoch in range(int(max_iter) if isinstance(max_iter, Integral) else _MOST_EPOCHS):
        last.partial_fit(X, labelled.y, **labelled.options())
        scores.append(span_f1(validation.y, last.predict(unseen)))
        # Patience counts only from the first epoch that finds a right span.
        if any(scores) and stopping.has_stalled(epoch, scores[-1], lambda: fork(tagger)):
            break
    return tagger if stopping.best is None else stopping.best, scores


def _require(steps: list[Any], user: str) -> None:
    for step in steps:
        if not hasattr(step, "partial_fit"):
            raise TypeError(
                f"{user} needs a tagger that learns epoch by epoch, but {type(step).__name__} has "
                "no partial_fit."
            )
