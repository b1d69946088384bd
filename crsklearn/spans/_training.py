"""Fitting the taggers of a span extractor, and its rescorer."""

from dataclasses import replace
from itertools import chain, zip_longest
from numbers import Integral
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from crsklearn._calibration import Floats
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
from crsklearn.spans._candidates import NO_CANDIDATES, Candidates, propose
from crsklearn.spans._classifier import NONE, as_places, as_sequences, make_classifier
from crsklearn.spans._evidence import weigh
from crsklearn.spans._examples import Examples, LabelledSequence, in_blocks, name_blocks
from crsklearn.spans._finder import SpanFinder
from crsklearn.spans._rescorer import Rescorer
from crsklearn.spans._swaps import with_swaps
from crsklearn.spans._words import Words
from crsklearn.taggers._base import mark_converged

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
        """Learn from all examples, and how to rescore from further fits on each half."""
        taggers = self._fit_taggers(examples)
        return self._with_rescorer(taggers, examples), _history(taggers[0])

    def fit_until_stalled(
        self, examples: Examples, share: float, patience: int
    ) -> tuple[SpanFinder, History]:
        """Hold out a `share` of the examples, and keep each tagger's best epoch on those."""
        _require(list_steps(self.tagger)[-1:], "early_stopping")
        kept, validation = _split(examples, share, self.seed)
        if not all(any(each.layers for each in part) for part in (kept, validation)):
            raise ValueError(
                "early_stopping needs spans both in the texts that it holds out and in the "
                "others. Give more texts, or another validation_fraction."
            )
        fits = [
            _stop_early(clone(self.tagger), labelled, _layer(validation, layer), patience)
            for layer, labelled in enumerate(_by_layer(kept))
        ]
        taggers, histories = zip(*fits, strict=True)
        return self._with_rescorer(list(taggers), examples), histories[0]

    def partial_fit(
        self, earlier: SpanFinder | None, examples: Examples
    ) -> tuple[SpanFinder, History]:
        """Go on, on copies. A deeper nesting than before gets a new tagger."""
        _require(list_steps(self.tagger), "partial_fit")
        earlier = earlier or SpanFinder([], make_classifier(self.seed), Rescorer())
        rescorer, candidates = earlier.rescorer, propose(earlier.taggers, _words(examples))
        labels = {kind for each in examples for _, _, kind in chain(*each.layers)}
        if not labels.issubset(getattr(earlier.classifier, "classes_", ())):
            # A new label shifts all probabilities, so how they held so far says little.
            rescorer = Rescorer(fingerprints=rescorer.fingerprints)
        elif len(candidates.places):
            is_new = rescorer.are_new(_fingerprints(examples)) & [not e.is_pseudo for e in examples]
            rescorer = rescorer.extended(*_judged(earlier.classifier, examples, candidates, is_new))
        layers = [_layer(examples, layer) for layer in range(len(earlier.taggers))]
        layers += _by_layer(examples)[len(layers) :]
        taggers = [
            _partial_fit(clone(self.tagger) if tagger is None else fork(tagger), labelled)
            for tagger, labelled in zip_longest(earlier.taggers, layers)
        ]
        classifier = _partial_fit(fork(earlier.classifier), _by_span(examples, candidates))
        finder = SpanFinder(taggers, classifier, rescorer)
        return _finished(finder, examples, is_whole_fit=False), _history(taggers[0])

    def _fit_taggers(self, examples: Examples) -> list[Any]:
        # Copies would make rare names look common, and a gazetteer is hidden only for rare ones.
        has_lists = any(getattr(step, "gazetteers", None) for step in list_steps(self.tagger))
        layers = _by_layer(examples if has_lists else with_swaps(examples, self.seed))
        return [_fit(clone(self.tagger), each) for each in layers]

    def _with_rescorer(self, taggers: list[Any], examples: Examples) -> SpanFinder:
        """Each half of the texts gets its candidates, and an opinion of them, from the other."""
        blocks = in_blocks(examples, self.seed)
        halves = [[examples[at] for at in sorted(chain(*blocks[first::2]))] for first in (0, 1)]
        rescorer = Rescorer()
        if all(any(each.layers for each in half) for half in halves):
            fits = map(self._fit_taggers, halves[::-1])
            candidates = list(map(propose, fits, map(_words, halves)))
            labelled = list(map(_by_span, halves, candidates))
            classifiers = [_fit(make_classifier(self.seed), each) for each in labelled[::-1]]
            evidence, is_right = zip(*map(_judged, classifiers, halves, candidates), strict=True)
            rescorer = rescorer.extended(np.vstack(evidence), np.concatenate(is_right))
        else:
            labelled = [_by_span(examples, NO_CANDIDATES)]
        if all(each.is_partial for each in examples):  # so it has seen no span that is surely false
            rescorer = replace(rescorer, chooses=False)
        both = TaggerData(*(list(chain(*column)) for column in zip(*labelled, strict=True)))
        finder = SpanFinder(taggers, _fit(make_classifier(self.seed), both), rescorer)
        return _finished(finder, examples, is_whole_fit=True)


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


def _judged(
    classifier: Any, examples: Examples, candidates: Candidates, is_new: Any = True
) -> tuple[Floats, NDArray[np.bool_]]:
    """Give the evidence and the outcome of each option in those examples that can judge it."""
    options = weigh(classifier, _words(examples), name_blocks(examples), candidates)
    truth = {(at, *span) for at, each in enumerate(examples) for span in chain(*each.layers)}
    pairs = zip(options.places.tolist(), options.kinds.tolist(), strict=True)
    is_right = np.array([(*at[:3], options.names[kind]) in truth for at, kind in pairs], bool)
    is_true = np.array([not each.is_pseudo for each in examples])
    can_judge = (is_true | (not is_true.any())) & is_new
    counts = can_judge[options.places[:, 0]]
    return options.evidence[counts], is_right[counts]


def _words(examples: Examples) -> list[list[str]]:
    return [example.words for example in examples]


def _finished(finder: SpanFinder, examples: Examples, *, is_whole_fit: bool) -> SpanFinder:
    for model in *finder.taggers, finder.classifier:
        trim_steps(model, is_whole_fit=is_whole_fit)
    return replace(finder, rescorer=finder.rescorer.after_learning(_fingerprints(examples)))


def _fingerprints(examples: Examples) -> NDArray[np.uint32]:
    texts = (" ".join(example.words).encode(errors="replace") for example in examples)
    return np.fromiter(map(crc32, texts), np.uint32)


def _history(tagger: Any) -> History:
    return list(getattr(list_steps(tagger)[-1], "history_", ()))


def _by_layer(examples: Examples) -> list[TaggerData]:
    n_layers = max((len(example.layers) for example in examples), default=0)
    return [_layer(examples, layer) for layer in range(n_layers)]


def _layer(examples: Examples, layer: int) -> TaggerData:
    """A layer is looked for only in the sequences that have the one before."""
    own = [example for example in examples if len(example.layers) >= layer]
    labels = [mark_spans([*each.layers, []][layer], len(each.words), "BILOU") for each in own]
    return TaggerData([each.words for each in own], labels, [each.weight for each in own])


def _by_span(examples: Examples, candidates: Candidates) -> TaggerData:
    """List the true spans with their kinds, and the candidates that are none."""
    kinds = {
        (at, start, end, layer): kind
        for at, example in enumerate(examples)
        for layer, spans in enumerate(example.layers)
        for start, end, kind in spans
    }
    taken = {place[:3] for place in kinds}
    false = (tuple(at) for at in candidates.places.tolist() if not examples[at[0]].is_partial)
    kinds |= {place: NONE for place in false if place[:3] not in taken}
    X = as_sequences(Words(_words(examples)), as_places(list(kinds)))
    return TaggerData(
        X, [[kind] for kind in kinds.values()], [examples[at].weight for at, *_ in kinds]
    )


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
