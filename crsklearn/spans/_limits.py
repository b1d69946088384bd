"""How many labels spans can have. The tagger's own refusal would count its tags instead."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from crsklearn._estimator.limits import check_width
from crsklearn._estimator.pipelines import list_steps
from crsklearn._input.spans import mark_spans
from crsklearn._labelling.targets import name_targets
from crsklearn.spans._examples import LabelledSequence
from crsklearn.spans._finder import SpanFinder

_TAGS_PER_LABEL = 4  # B, I, L and U


def check_span_labels(
    n_labels: int, examples: Sequence[LabelledSequence], tagger: Any, earlier: SpanFinder | None
) -> None:
    """Refuse more labels than the tagger of any layer, or the classifier, can learn."""
    counted = f"{name_targets(earlier is not None)} has {n_labels:,} distinct span labels"
    for last in list_steps(tagger)[-1:]:
        limit = getattr(last, "_most_labels", None)
        if limit is None or n_labels <= (safe := (limit - 1) // _TAGS_PER_LABEL):
            continue
        if (n_tags := _count_tags(examples, earlier)) > limit:
            raise ValueError(
                f"{counted}, which need {n_tags:,} tags, and the limit of {type(last).__name__} "
                f"is {limit:,} tags. A label needs up to {_TAGS_PER_LABEL}, so {safe:,} labels "
                "always fit."
            )
    check_width(n_labels, counted)


def _count_tags(examples: Sequence[LabelledSequence], earlier: SpanFinder | None) -> int:
    """Count those of the layer that has the most."""
    tags = defaultdict[int, set[str]](set)
    for layer, tagger in enumerate(earlier.taggers if earlier else ()):
        tags[layer].update(getattr(list_steps(tagger)[-1], "classes_", ()))
    for example in examples:
        for layer, spans in enumerate([*example.layers, []]):
            tags[layer].update(mark_spans(spans, len(example.words), "BILOU"))
    return max(map(len, tags.values()))
