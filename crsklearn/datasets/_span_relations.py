"""Relations between spans in the JSON of doccano and Prodigy."""

from itertools import pairwise
from typing import Any

import regex

from crsklearn._input.relations import Related
from crsklearn._input.spans import Span
from crsklearn._input.tokens import TOKEN
from crsklearn.datasets._offsets import AnnotatedText, Arrow, spans_by_id


def read_arrows(relations: Any, listed: list[Any], place: str) -> list[Arrow]:
    """doccano gives the ids of the `listed` spans, and Prodigy repeats the spans."""
    if not isinstance(relations, list):
        raise ValueError(f"{place}: 'relations' has {relations!r:.60}, which is no list.")
    # A rejected span is not missing. Its relations are left out later, as it is.
    listed = [each | {"answer": "accept"} if isinstance(each, dict) else each for each in listed]
    by_id, by_bounds = spans_by_id(place, listed), dict[tuple[int, int], list[Span]]()
    for span in AnnotatedText.of(place, "", listed).spans:
        by_bounds.setdefault(span[:2], []).append(span)

    def end_of(relation: Any, key: str) -> list[Span]:
        match relation[key]:
            case {"start": int(start), "end": int(end), **others}:
                spans, label = by_bounds.get((start, end), []), others.get("label")
                if spans or not label:  # Prodigy also relates plain tokens
                    return [span for span in spans if span[2] == label] or spans
            case int(name) | str(name) if spans := by_id.get(str(name), []):
                if len(spans) > 1:
                    raise ValueError(f"{place}: several spans have the id {name!r}.")
                return spans
        cause = f"has the {key} {relation[key]!r:.100}, but there is no such span"
        raise ValueError(f"{place}: the relation {relation!r:.100} {cause}.")

    arrows: list[Arrow] = []
    for each in relations:
        match each:
            case {"answer": "reject" | "ignore"}:
                pass
            case {"head_span": _, "child_span": _, "label": str(label) | int(label)}:
                arrows.append((end_of(each, "head_span"), end_of(each, "child_span"), label))
            case {"from_id": _, "to_id": _, "type": str(label) | int(label)}:
                arrows.append((end_of(each, "from_id"), end_of(each, "to_id"), label))
            case _:
                keys = "from_id, to_id and type, or head_span, child_span and label"
                raise ValueError(f"{place}: {each!r:.100} is no relation, with {keys}.")
    return arrows


def add_relations(record: dict[str, Any], target: Related, first_id: int) -> None:
    """Complete a line that has doccano's "label", Prodigy's "spans" or both."""
    text, links = record["text"], [dict[str, Any]() for _ in target.relations]
    if "label" in record:
        record["entities"] = [
            {"id": number, "start_offset": start, "end_offset": end, "label": label}
            for number, (start, end, label) in enumerate(record.pop("label"), first_id)
        ]
        for link, (head, tail, label) in zip(links, target.relations, strict=True):
            link |= {"from_id": first_id + head, "to_id": first_id + tail, "type": str(label)}
    if "spans" in record:
        record["tokens"], spans = _tokens(text, target.spans), record["spans"]
        firsts, lasts = ({t[key]: t["id"] for t in record["tokens"]} for key in ("start", "end"))
        for span in spans:
            span |= {"token_start": firsts[span["start"]], "token_end": lasts[span["end"]]}
        for link, (head, tail, label) in zip(links, target.relations, strict=True):
            link |= {"head": spans[head]["token_end"], "child": spans[tail]["token_end"]}
            link |= {"head_span": spans[head], "child_span": spans[tail], "label": label}
    record["relations"] = links


def _tokens(text: str, spans: list[Span]) -> list[dict[str, Any]]:
    """Prodigy draws relations between tokens, so each span must start and end with one."""
    starts, ends = {span[0] for span in spans}, {span[1] for span in spans}
    bounds = (at for match in regex.finditer(TOKEN, text) for at in match.span())
    cuts = sorted({0, len(text), *starts, *ends, *bounds})
    found = {a: b for a, b in pairwise(cuts) if text[a:b] != " " or a in starts or b in ends}
    return [
        {"text": text[a:b], "start": a, "end": b, "id": at, "ws": b < len(text) and b not in found}
        for at, (a, b) in enumerate(found.items())
    ]
