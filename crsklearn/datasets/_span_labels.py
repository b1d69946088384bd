"""Between the labels of one sequence's tokens and its spans."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any

from crsklearn._input.ragged import is_missing, is_sequence, to_list
from crsklearn._input.schemes import OUTSIDE, parse_label
from crsklearn._input.spans import PREFIXES, Span, find_spans, mark_spans, read_spans_of

Offsets = Sequence[tuple[int, int]]


def labels_to_spans(labels: Iterable[Any], offsets: Offsets | None = None) -> list[Span]:
    """Find the spans that one sequence's labels mark, as conlleval does.

    Parameters
    ----------
    labels : iterable of str
        In the IOB1, IOB2, IOE, IOBES or BILOU scheme. None counts as "O".
    offsets : list of (start, end), default=None
        Where each token stands in its text. Without them, spans count tokens.

    Returns
    -------
    list of (start, end, label)

    Examples
    --------
    >>> from crsklearn.datasets import labels_to_spans
    >>> labels_to_spans(["O", "B-LOC", "I-LOC"])
    [(1, 3, 'LOC')]
    >>> labels_to_spans(["O", "B-LOC", "I-LOC"], [(0, 2), (3, 6), (7, 11)])  # "In New York"
    [(3, 11, 'LOC')]
    """
    if not is_sequence(labels):
        raise TypeError(f"labels must be a list with a label for each token. Got {labels!r:.60}.")
    tags = []
    for token, label in enumerate(to_list(labels)):
        tag = OUTSIDE if is_missing(label) else None if is_sequence(label) else parse_label(label)
        if tag is None:
            raise ValueError(
                f"The label {label!r:.60} of token {token} tags no span. labels_to_spans takes one "
                "sequence of labels such as 'B-PER', 'I-PER' and 'O'."
            )
        tags.append(tag)
    if offsets is None:
        return list(find_spans(tags))
    if len(offsets) != len(tags):
        raise ValueError(f"There are {len(tags)} labels, but offsets for {len(offsets)} tokens.")
    return [(int(offsets[a][0]), int(offsets[b - 1][1]), kind) for a, b, kind in find_spans(tags)]


def spans_to_labels(
    spans: Iterable[Any], tokens: int | Offsets, *, scheme: str = "IOB2"
) -> list[str]:
    """Label one sequence's tokens by its spans.

    Parameters
    ----------
    spans : iterable of (start, end, label)
        They must not overlap, and must start and end where tokens do.
    tokens : int or list of (start, end)
        The number of tokens, if the spans count tokens, or else where each stands in its text.
    scheme : {"IOB2", "IOE2", "IOBES", "BILOU"}, default="IOB2"
        How the labels mark a span.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from crsklearn.datasets import spans_to_labels
    >>> spans_to_labels([(1, 3, "LOC")], 3)
    ['O', 'B-LOC', 'I-LOC']
    >>> spans_to_labels([(3, 11, "LOC")], [(0, 2), (3, 6), (7, 11)], scheme="BILOU")
    ['O', 'B-LOC', 'L-LOC']
    """
    if not isinstance(scheme, str) or scheme.upper() not in PREFIXES:
        raise ValueError(f"scheme must be one of {', '.join(map(repr, PREFIXES))}. Got {scheme!r}.")
    offsets: Any = tokens
    if isinstance(tokens, Integral):
        offsets = list(pairwise(range(int(tokens) + 1)))
    if not is_sequence(offsets) or not all(
        is_sequence(each) and len(each) == 2 for each in offsets
    ):
        raise TypeError(f"tokens must be their number, or (start, end) pairs. Got {tokens!r:.60}.")
    firsts = {start: token for token, (start, _) in enumerate(offsets)}
    ends = {end: token for token, (_, end) in enumerate(offsets, 1)}
    given = read_spans_of(spans, "the sequence", None)
    for one, other in pairwise(given):
        if other[0] < one[1]:
            raise ValueError(
                f"The spans {one} and {other} overlap, and a token has only one label."
            )
    for span in given:
        if span[0] not in firsts or span[1] not in ends:
            raise ValueError(f"The span {span} does not start and end where tokens do.")
    counted = [(firsts[start], ends[end], label) for start, end, label in given]
    return mark_spans(counted, len(offsets), scheme.upper())
