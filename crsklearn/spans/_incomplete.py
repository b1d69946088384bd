"""Filling in the spans that the labels of a text leave out.

A tagger that takes all unmarked words for no entity still doubts the entities among them. So one
learns from the other texts, and must put a span wherever it doubts most. Its doubt of the marked
spans tells about how many are missing, after Elkan and Noto, "Learning Classifiers from Only
Positive and Unlabeled Data".
"""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from crsklearn._calibration import Floats
from crsklearn._estimator.pipelines import list_steps, transform_for_last
from crsklearn._input.ragged import offsets_of, split_at
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import Span, find_spans
from crsklearn._labelling.targets import TaggerMixin
from crsklearn.features import TokenFeatures
from crsklearn.learners import CRank
from crsklearn.spans._examples import Examples, LabelledSequence, in_blocks, name_blocks
from crsklearn.spans._finder import SpanFinder
from crsklearn.spans._training import SpanTrainer, fit_innermost
from crsklearn.taggers._estimators import LeftToRightTagger

_N_FOLDS = 3
#: A token is doubted if it has this share of the probability that marked spans usually get.
_DOUBTED = 0.15
#: So many spans in complete texts tell how dense spans are.
_ENOUGH = 20


def complete(examples: Examples, trainer: SpanTrainer, earlier: SpanFinder | None) -> Examples:
    """Add spans to the partial examples. Only those that hold no other are looked for."""
    partial = [at for at, each in enumerate(examples) if each.is_partial]
    found: dict[int, list[Span]] = {at: [] for at in partial}
    if partial and earlier:
        own = [examples[at] for at in partial]
        for span in earlier.find([each.words for each in own], name_blocks(own)):
            found[partial[span.sequence]] += [span[1:4]] * (span.layer == 0)
    elif partial:
        found |= _find_missing(examples, _teacher(trainer.tagger, trainer.seed), trainer.seed)
    return [_with(each, found[at]) if each.is_partial else each for at, each in enumerate(examples)]


def _teacher(tagger: Any, seed: int) -> Any:
    """It has the tagger's features. Few epochs and much dropout keep it from learning by heart."""
    *transformers, last = list_steps(tagger)
    if not isinstance(last, TaggerMixin):
        transformers = [TokenFeatures(positions=False)]
    learner = CRank(dropout=0.3)
    last = LeftToRightTagger(beam_size=12, learner=learner, max_iter=4, random_state=seed)
    return make_pipeline(*transformers, last)


def _find_missing(examples: Examples, teacher: Any, seed: int) -> dict[int, list[Span]]:
    is_partial = np.array([each.is_partial for each in examples])
    sizes = np.array([len(each.words) for each in examples])
    n_spans = np.array([len(each.innermost) for each in examples])
    n_marked, n_missing = n_spans[is_partial].sum(), None
    if n_spans[~is_partial].sum() >= _ENOUGH:
        n_expected = n_spans[~is_partial].sum() / sizes[~is_partial].sum() * sizes[is_partial].sum()
        n_missing, share = max(n_expected - n_marked, 0), min(n_marked / n_expected, 1)
        examples = [e._replace(weight=e.weight * share) if e.is_partial else e for e in examples]

    blocks = in_blocks(examples, seed)
    offsets, folds = offsets_of(sizes), []
    inside = np.zeros(offsets[-1])  # each token's probability of being in a span
    for fold in range(_N_FOLDS):
        unseen = [at for block in blocks[fold::_N_FOLDS] for at in block if is_partial[at]]
        others = set(range(len(examples))).difference(unseen)
        seen = [examples[at] for at in sorted(others) if examples[at].weight]
        if not (unseen and any(each.layers for each in seen)):
            continue
        model = fit_innermost(clone(teacher), seen)
        last, X = transform_for_last(model, [examples[at].words for at in unseen])
        folds.append((last, X, unseen))
        for at, table in zip(unseen, last.predict_proba(X), strict=True):
            inside[offsets[at] : offsets[at + 1]] = table[:, last.classes_ != "O"].sum(axis=1)

    marked = [
        slice(offsets[at] + start, offsets[at] + end)
        for at in np.flatnonzero(is_partial).tolist()
        for start, end, _ in examples[at].innermost
    ]
    usual = float(np.mean([inside[each.start] for each in marked] or [1])) or 1
    if n_missing is None:
        n_missing = n_marked * (1 / usual - 1)
    for each in marked:
        inside[each] = 0
    peaks = split_at(_peaks(inside, _DOUBTED * usual, round(n_missing)), offsets)

    found = {}
    for last, X, unseen in folds:
        of_spans = set(last.classes_) - {"O"}
        allowed = [[of_spans if is_peak else None for is_peak in peaks[at]] for at in unseen]
        for at, labels in zip(unseen, last.predict(X, allowed=allowed), strict=True):
            found[at] = list(find_spans(parse_label(label) or OUTSIDE for label in labels))
    return found


def _peaks(values: Floats, least: float, most: int) -> NDArray[np.bool_]:
    """Flag the greatest of each run of values above `least`, in up to `most` runs."""
    high = np.flatnonzero(values > least)
    runs = np.split(high, np.flatnonzero(np.diff(high) > 1) + 1)
    peaks = np.array([run[values[run].argmax()] for run in runs if len(run)], np.intp)
    is_peak = np.zeros(len(values), bool)
    is_peak[peaks[np.argsort(-values[peaks], kind="stable")[:most]]] = True
    return is_peak


def _with(example: LabelledSequence, found: Iterable[Span]) -> LabelledSequence:
    """Add the spans that touch no token of a marked one."""
    taken = {at for start, end, _ in chain(*example.layers) for at in range(start, end)}
    new = [span for span in found if taken.isdisjoint(range(*span[:2]))]
    layers = [sorted(example.innermost + new), *example.layers[1:]] if new else example.layers
    return example._replace(layers=layers, is_pseudo=True)
