"""Spans with relations as (head, tail, label), whose ends index the spans."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from crsklearn._input.ragged import describe_value, is_missing, is_sequence
from crsklearn._input.spans import Span, as_span, read_targets, trimmed

Relation = tuple[int, int, Any]
#: A relation with the spans themselves for its ends.
Link = tuple[Span, Span, Any]
_TARGET = '{"spans": [...], "relations": [...]}'


class Related(NamedTuple):
    spans: list[Span]
    relations: list[Relation]


def read_related(
    y: Any, name: str = "y", texts: Sequence[str] | None = None
) -> list[Related | None]:
    """Read the spans as `read_targets` does. The relations follow them, sorted and distinct."""
    if not is_sequence(y):
        raise TypeError(f"{name} must have {_TARGET} for each text, not {type(y).__name__}.")
    given = [_parts(target, f"text {index} in {name}") for index, target in enumerate(y)]
    targets = read_targets([spans for spans, _ in given], name, texts)
    found: list[Related | None] = []
    first = None
    for index, ((listed, relations), spans) in enumerate(zip(given, targets, strict=True)):
        ends, links = [as_span(each) for each in listed or ()], []
        if texts is not None:
            ends = [each and trimmed([each], texts[index])[0] for each in ends]
        for each in relations:
            place = f"The relation {each!r:.80} of text {index} in {name}"
            links.append(link := _as_link(each, ends, place))
            if type(link[2]) is not type(first := link[2] if first is None else first):
                cause = f"has another type of label than {first!r}. Use all str or all int"
                raise TypeError(f"{place} {cause}.")
        found.append(None if spans is None else Related(spans, indexed(links, spans)))
    return found


def indexed(links: Iterable[Link], spans: Iterable[Span]) -> list[Relation]:
    at = {span: index for index, span in enumerate(spans)}
    found = {(at[head], at[tail], label) for head, tail, label in links}
    return sorted(found, key=lambda each: (*each[:2], str(each[2])))


def _parts(target: Any, owner: str) -> tuple[list[Any] | None, Iterable[Any]]:
    if is_missing(target):
        return None, ()
    if not isinstance(target, Mapping):
        got = describe_value(target)
        raise TypeError(f"The target of {owner} must be {_TARGET}, or None. Got {got}.")
    for key in Related._fields:
        if key not in target:
            raise ValueError(f"The target of {owner} lacks the key {key!r}. Give [] for none.")
        # A set of spans has no order for the relations to go by.
        if not (is_sequence(own := target[key]) or (key == "relations" and isinstance(own, set))):
            raise TypeError(f"The {key} of {owner} must be a list. Got {describe_value(own)}.")
    return list(target["spans"]), target["relations"]


def _as_link(given: Any, spans: list[Span | None], place: str) -> Link:
    """Take a tuple, which may go on with a confidence, or a dict as Parquet gives it."""
    if isinstance(given, Mapping):
        given = [given.get(key) for key in ("head", "tail", "label")]
    if not is_sequence(given) or len(given := list(given)) < 3:
        raise TypeError(f"{place} is not (head, tail, label).")
    ends, label = [], given[2]
    for role, at in zip(("head", "tail"), given, strict=False):
        if not isinstance(at, Integral) or isinstance(at, bool):
            raise TypeError(f"{place} must have an int for its {role}: the index of a span.")
        if not 0 <= int(at) < len(spans) or (span := spans[at]) is None:
            count = len(spans) - spans.count(None)
            raise ValueError(f"{place} has its {role} out of range: the text has {count} spans.")
        ends.append(span)
    if ends[0] == ends[1]:
        raise ValueError(f"{place} goes from the span {ends[0]} to itself.")
    if not isinstance(label, str | Integral):
        raise TypeError(f"{place} must have a str or an int for its label.")
    return ends[0], ends[1], str(label) if isinstance(label, str) else int(label)
