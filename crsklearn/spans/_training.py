"""Fitting the taggers of a span extractor, and calibrating their confidences."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, compress, zip_longest
from numbers import Integral
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from crsklearn._compact import trim_steps
from crsklearn._estimator.fit_loop import EarlyStopping, History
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
from crsklearn.spans._examples import Examples, LabelledSequence, in_blocks
from crsklearn.spans._finder import SpanFinder, TaggedSpan
from crsklearn.spans._kinds import describe_span, make_classifier
from crsklearn.taggers._base import mark_converged

#: The values of `SpanFinder.override_ratio` that are tried. The first wins a tie.
_NEVER_OVERRIDE, _USUAL_RATIO = 1e9, 4.0
_RATIOS = _NEVER_OVERRIDE, 10.0, _USUAL_RATIO, 2.0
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

    def fit(self, examples: Examples) -> tuple[SpanFinder, History]:
        """Learn from all examples, and judge by a further fit on half of them."""
        seen, unseen = (_first_tokens(half) for half in _split(examples, 0.5, self.seed))
        trial = None
        if unseen and any(example.layers for example in seen):
            trial = _judged(self._fit_once(seen), unseen)
        finder = self._fit_once(examples)
        if trial:
            finder = replace(trial, taggers=finder.taggers, classifier=finder.classifier)
        return _finished(finder, examples, is_whole_fit=True), _history(finder.taggers[0])

    def fit_until_stalled(
        self, examples: Examples, share: float, patience: int
    ) -> tuple[SpanFinder, History]:
        """Hold out a `share` of the examples, and keep each tagger's best epoch on those."""
        _require(list_steps(self.tagger)[-1:], "early_stopping")
        examples, validation = _split(examples, share, self.seed)
        if not all(any(each.layers for each in part) for part in (examples, validation)):
            raise ValueError(
                "early_stopping needs spans both in the texts that it holds out and in the "
                "others. Give more texts, or another validation_fraction."
            )
        fits = [
            _stop_early(clone(self.tagger), labelled, _layer(validation, layer), patience)
            for layer, labelled in enumerate(_by_layer(examples))
        ]
        taggers, histories = zip(*fits, strict=True)
        finder = _judged(self._with_classifier(list(taggers), examples), validation)
        return _finished(finder, examples, is_whole_fit=True), histories[0]

    def partial_fit(
        self, earlier: SpanFinder | None, examples: Examples
    ) -> tuple[SpanFinder, History]:
        """Go on, on copies. A deeper nesting than before gets a new tagger."""
        _require(list_steps(self.tagger), "partial_fit")
        confidence = _calibrated(earlier, examples) if earlier else SpanConfidence()
        earlier = earlier or SpanFinder([], make_classifier(self.seed), _USUAL_RATIO)
        layers = [_layer(examples, layer) for layer in range(len(earlier.taggers))]
        layers += _by_layer(examples)[len(layers) :]
        taggers = [
            _partial_fit(clone(self.tagger) if tagger is None else fork(tagger), labelled)
            for tagger, labelled in zip_longest(earlier.taggers, layers)
        ]
        classifier = _partial_fit(fork(earlier.classifier), _by_span(examples))
        finder = SpanFinder(taggers, classifier, earlier.override_ratio, confidence)
        return _finished(finder, examples, is_whole_fit=False), _history(taggers[0])

    def _fit_once(self, examples: Examples) -> SpanFinder:
        taggers = [_fit(clone(self.tagger), each) for each in _by_layer(examples)]
        return self._with_classifier(taggers, examples)

    def _with_classifier(self, taggers: list[Any], examples: Examples) -> SpanFinder:
        classifier = _fit(make_classifier(self.seed), _by_span(examples))
        return SpanFinder(taggers, classifier, _NEVER_OVERRIDE)


def fit_innermost(tagger: Any, examples: Examples) -> Any:
    return _fit(tagger, _layer(examples, 0))


def _split(examples: Examples, share: float, seed: int) -> tuple[list[LabelledSequence], ...]:
    """Return the examples to learn from and a `share` to hold out, each in a random order.

    Spans that a model has predicted are held out only if no others are left.
    """
    true = [example for example in examples if not example.is_pseudo] or examples
    pseudo = [example for example in examples if example.is_pseudo and true is not examples]
    blocks = in_blocks(true, seed)
    size = min(max(round(share * len(blocks)), 1), len(blocks) - 1)
    kept, held_out = ([true[at] for at in chain(*part)] for part in (blocks[size:], blocks[:size]))
    return kept + pseudo, held_out


def _calibrated(finder: SpanFinder, examples: Examples) -> SpanConfidence:
    """Go on with those examples that the finder has not learned from."""
    earlier, true = finder.confidence, [each for each in examples if not each.is_pseudo]
    unseen = list(compress(true, earlier.are_new(_fingerprints(true))))
    found = finder.find([example.words for example in unseen], with_evidence=True)
    return earlier.extended(list(found.values()), _outcomes(found, unseen)) if found else earlier


def _finished(finder: SpanFinder, examples: Examples, *, is_whole_fit: bool) -> SpanFinder:
    for model in *finder.taggers, finder.classifier:
        trim_steps(model, is_whole_fit=is_whole_fit)
    return replace(finder, confidence=finder.confidence.after_learning(_fingerprints(examples)))


def _fingerprints(examples: Examples) -> NDArray[np.uint32]:
    texts = (" ".join(example.words).encode(errors="replace") for example in examples)
    return np.fromiter(map(crc32, texts), np.uint32)


def _history(tagger: Any) -> History:
    return list(getattr(list_steps(tagger)[-1], "history_", ()))


def _judged(finder: SpanFinder, unseen: Examples) -> SpanFinder:
    """Find the `override_ratio` that gets the most spans right, and calibrate under it."""
    words = [example.words for example in unseen]
    tagged = finder.tag(words, with_evidence=True)
    probabilities = finder.classify(words, tagged)
    found = {
        ratio: replace(finder, override_ratio=ratio).relabel(tagged, probabilities)
        for ratio in _RATIOS
    }
    outcomes = {ratio: _outcomes(found[ratio], unseen) for ratio in _RATIOS}
    best = max(_RATIOS, key=lambda ratio: outcomes[ratio][:, 1].sum())
    confidence = SpanConfidence().extended(list(found[best].values()), outcomes[best])
    return replace(finder, override_ratio=best, confidence=confidence)


def _outcomes(found: Iterable[TaggedSpan], examples: Examples) -> NDArray[np.bool_]:
    """Tell for each span whether its offsets are right, and whether its label is too."""
    truth = {(index, *span) for index, each in enumerate(examples) for span in chain(*each.layers)}
    places = {span[:3] for span in truth}
    outcomes = [(each[:3] in places, each[:4] in truth) for each in found]
    return np.array(outcomes, bool).reshape(-1, 2)


def _first_tokens(examples: list[LabelledSequence]) -> list[LabelledSequence]:
    totals = np.cumsum([len(example.words) for example in examples])
    return examples[: np.searchsorted(totals, _TRIAL_TOKENS) + 1]


def _by_layer(examples: Examples) -> list[TaggerData]:
    n_layers = max((len(example.layers) for example in examples), default=0)
    return [_layer(examples, layer) for layer in range(n_layers)]


def _layer(examples: Examples, layer: int) -> TaggerData:
    """A layer is looked for only in the sequences that have the one before."""
    own = [example for example in examples if len(example.layers) >= layer]
    labels = [mark_spans([*each.layers, []][layer], len(each.words), "BILOU") for each in own]
    return TaggerData([each.words for each in own], labels, [each.weight for each in own])


def _by_span(examples: Examples) -> TaggerData:
    labelled = TaggerData([], [], [])
    for _, words, layers, weight, *_ in examples:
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
) -> tuple[Any, History]:
    if not any(label != "O" for labels in validation.y for label in labels):
        return _fit(tagger, labelled), _history(tagger)
    last, X = fit_transformers(tagger, labelled.X, labelled.y)
    unseen = transform_for_last(tagger, validation.X)[1]
    max_iter, history = getattr(last, "max_iter", None), History()
    stopping = EarlyStopping[Any](patience)
    for epoch in range(int(max_iter) if isinstance(max_iter, Integral) else _MOST_EPOCHS):
        last.partial_fit(X, labelled.y, **labelled.options())
        score = span_f1(validation.y, last.predict(unseen))
        history.append({"epoch": epoch + 1, **[{}, *_history(last)][-1], "validation_score": score})
        # Patience counts only from the first epoch that finds a right span.
        if (score or stopping.best) and stopping.has_stalled(epoch, score, lambda: fork(tagger)):
            break
    tagger = stopping.best or tagger
    mark_converged(list_steps(tagger)[-1])
    return tagger, history


def _require(steps: list[Any], user: str) -> None:
    for step in steps:
        if not hasattr(step, "partial_fit"):
            raise TypeError(
                f"{user} needs a tagger that learns epoch by epoch, but {type(step).__name__} has "
                "no partial_fit."
            )
