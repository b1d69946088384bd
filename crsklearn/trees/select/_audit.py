"""Finding what is wrong with an example, by what the oracle selects on its page."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from crsklearn.trees._audit import Audit
from crsklearn.trees.select._encoder import EncodedPage
from crsklearn.trees.select._evidence import Steps, list_values
from crsklearn.trees.select._fields import Labels
from crsklearn.trees.select._method import Selecting


def audit_page(
    audit: Audit,
    method: Selecting,
    index: int,
    page: EncodedPage,
    labels: Sequence[Labels],
    steps: Steps,
) -> Iterator[bool]:
    """Also yield, for each of the example's values, whether it comes back exactly."""
    taken: defaultdict[int, list[int]] = defaultdict(list)
    for field, *_, option in steps:
        taken[field] += [option] * (option >= 0)
    given = Counter(value[:2] for value in list_values(page, steps, method.fields))
    anchors = {step.field: step.anchor for step in steps}
    for field, (texts, elements, _, is_partial) in enumerate(labels):
        name, options = method.fields[field].name, taken[field]
        for text, count in Counter(each.text().strip() for each in set(elements)).items():
            yield from (nth < given[field, text] for nth in range(count))
        pieces, missing = Counter(piece for each in options for piece in page.pieces_of(each)), []
        for text, element in zip(texts, elements, strict=True):
            pieces[text] -= 1
            missing += [(name, element, None, text)] * (pieces[text] < 0)
        audit.n_values += len(texts)
        for candidate, rule in page.options[options][["candidate", "rule"]].tolist():
            audit.check_date(index, name, page.source, candidate, method.rules[rule].operation)
        if missing:
            audit.note_untraced(index, missing)
        elif not is_partial and method.fields[field].is_list and not method.fields[field].separator:
            audit.check_list(index, name, *_count_members(page, anchors[field], options))


def _count_members(page: EncodedPage, anchor: int, options: list[int]) -> tuple[int, int]:
    """Count the anchor's members in a list and, if they are its first few, the new others."""
    members = np.flatnonzero(page.candidates["group"] == anchor)
    is_taken = np.isin(members, page.options["candidate"][options])
    n_taken, texts = int(is_taken.sum()), page.candidates["text"][members]
    n_left = len(np.setdiff1d(texts[n_taken:], texts[:n_taken]))
    return n_taken, n_left if is_taken[:n_taken].all() else 0
