"""A program's weights and decisions, in words."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.decoding.decisions import Key, ScoredGroup
from crsklearn._estimator.explainer import DecisionText, Explainer, Line, Scene, as_text
from crsklearn._user_code.examples import read_examples
from crsklearn._user_code.symbols import SymbolTable
from crsklearn.programs._task import BAND, N_HEADS, SHARED, ProgramTask


class ProgramExplainer(Explainer):
    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.symbols: SymbolTable = self.model.symbols
        self.sites, self.choices = list(self.symbols.sites), list(map(list, self.symbols.choices))

    def name_key(self, head: int, key: Key) -> str:
        return self.symbols.name_feature(key)

    def bands(self, head: int, keys: NDArray[np.uint32]) -> NDArray[np.int64]:
        return keys[:, 1].astype(np.int64) * len(self.sites) + keys[:, 0]

    def name_column(self, head: int, band: int, column: int) -> Hashable:
        band, site = divmod(band, len(self.sites))
        is_shared = head % N_HEADS == SHARED
        choice = "<any choice>" if is_shared else self.choices[site][band * BAND + column]
        return choice if self.sites[site] is None else (self.sites[site], choice)

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> ProgramTask:
        (x,) = read_examples(X, "X")
        self.task = ProgramTask(self.estimator._problem([(x,)], self.symbols))
        self.taken: list[Line] = []
        source = [Line(as_text(item)) for item in (x if isinstance(x, list | tuple) else [x])]
        self.scene = Scene(source, target=self.taken, titles=("Input", "Choices"))
        return self.task

    def describe(self, scored: ScoredGroup) -> DecisionText:
        site, choices = self.task.request()
        return DecisionText("choice" if site is None else as_text(site), choices)

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        site, choices = self.task.request()
        text = as_text(choices[column])
        self.taken.append(Line(text if site is None else f"{site}: {text}", step=step))

    def finish(self) -> Any:
        return self.task.endings[0][0]
