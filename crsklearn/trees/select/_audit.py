"""What the oracle gives back of the examples, which no model can beat, and what it shows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from crsklearn._documents.source import Source
from crsklearn._documents.values.dates import Date
from crsklearn.trees._model import Untraced, UntracedValue
from crsklearn.trees._pairs import Pairs
from crsklearn.trees._warnings import ByField, Count, warn_of_examples, warn_of_untraced
from crsklearn.trees.select._fields import Labels
from crsklearn.trees.select._page import GROUP, RULE, RUN, TEXT, Page, pieces_of
from crsklearn.trees.select._selection import Selection
from crsklearn.trees.select._values import Steps, list_values


class Audit:
    def __init__(self, pairs: Pairs, selection: Selection) -> None:
        self._pairs, self._selection = pairs, selection
        self.untraced = Untraced()
        self._n_texts = self._n_values = self._n_verbatim = 0
        self._undecided: ByField = defaultdict(list)
        self._short: ByField = defaultdict(list)

    def add(
        self, index: int, runs: Source, page: Page, labels: Sequence[Labels], steps: Steps
    ) -> None:
        """Compare an example with the `steps` that the oracle has taken on its page."""
        document, fields = self._pairs.documents[index], self._selection.fields
        taken: defaultdict[int, list[int]] = defaultdict(list)
        for field, _, option in steps:
            taken[field] += [option] * (option >= 0)
        given = Counter(value[:2] for value in list_values(page, steps, fields))
        cores = {field: core for field, core, _ in steps}
        for field, own in enumerate(labels):
            name, options = fields[field].name, taken[field]
            wanted = Counter((field, each.text().strip()) for each in set(own.elements))
            self._n_values += wanted.total()
            self._n_verbatim += (wanted & given).total()
            is_whole = self._trace(index, own, Counter(_pieces(page, options)))
            for run, rule in page.options[options][:, [RUN, RULE]].tolist():
                operation = self._selection.rules[rule].operation
                if isinstance(operation, Date) and operation.leaves_order_open(runs, run):
                    self._undecided[name].append((document, runs.texts[run]))
            is_closed = is_whole and not own.is_partial and fields[field].separator is None
            if is_closed and (n_more := _count_left(page, cores[field], options)):
                self._short[name].append((document, Count(n_more)))

    @property
    def explained(self) -> float:
        return 1 - len(self.untraced) / max(self._n_texts, 1)

    @property
    def verbatim(self) -> float:
        """The share of the values that come back whole, and with their own white space."""
        return self._n_verbatim / max(self._n_values, 1)

    def warnings(self) -> list[str]:
        short = self._short if self._pairs.target_format.is_json else {}
        return [
            *warn_of_untraced(self.untraced, self._n_texts),
            *warn_of_examples(self._undecided, short),
        ]

    def _trace(self, index: int, labels: Labels, pieces: Counter[str]) -> bool:
        """Note the texts that are not among the pieces, and tell whether there are none."""
        self._n_texts += len(labels.texts)
        if Counter(labels.texts) <= pieces:
            return True
        found = self._pairs.target_format.values(self._pairs.targets[index])
        values = {each.element: each for each in found}
        for text, element in zip(labels.texts, labels.elements, strict=True):
            pieces[text] -= 1
            if pieces[text] < 0:
                path, _, value, *_ = values[element]
                shown = text if isinstance(value, str) else value
                self.untraced.append(UntracedValue(self._pairs.documents[index], path, shown))
        return False


def _pieces(page: Page, options: list[int]) -> list[str]:
    return [piece for option in options for piece in pieces_of(page, option)]


def _count_left(page: Page, core: int, options: list[int]) -> int:
    """Count the new members of a core after a list that is its first few, if they are many."""
    members = np.flatnonzero(page.runs[:, GROUP] == core)
    is_taken, texts = np.isin(members, page.options[options, RUN]), page.runs[members, TEXT]
    n_taken = int(is_taken.sum())
    n_left = len(np.setdiff1d(texts[n_taken:], texts[:n_taken]))
    is_cut = n_taken > 1 and is_taken[:n_taken].all() and n_left >= max(2, n_taken / 2)
    return n_left if is_cut else 0
