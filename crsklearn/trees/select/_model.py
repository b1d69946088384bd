"""A fitted tree transformer that selects the values of flat records."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from crsklearn._documents.source import Source
from crsklearn._documents.xpaths import XPaths
from crsklearn._engine.policy import LinearPolicy
from crsklearn.trees._model import ExtractedValue, TreeModel
from crsklearn.trees.select._calibration import Calibration
from crsklearn.trees.select._page import RUN, Page
from crsklearn.trees.select._selection import Selection
from crsklearn.trees.select._values import (
    Floats,
    Steps,
    Value,
    list_values,
    page_margin,
    scores_of,
    weigh_values,
)


@dataclass(frozen=True, eq=False, kw_only=True)
class SelectingModel(TreeModel):
    batch_leaves = 1  # so that a page stays in the processor's cache

    method_: str = "selecting"
    conversion: Selection
    calibration: Calibration

    def convert(self, sources: list[Source], min_confidence: float) -> list[Any]:
        if min_confidence:
            return [target for target, _ in self.convert_and_extract(sources, min_confidence)]
        selection = self.conversion
        encoded = list(map(selection.encode, sources))
        self.play(task := selection.task([page for _, page in encoded]))
        return [
            selection.write(self.list_values(source, *encoded[index], task.output(index)))
            for index, source in enumerate(sources)
        ]

    def list_values(self, source: Source, runs: Source, page: Page, steps: Steps) -> list[Value]:
        """Leave out a number or date that sites read differently, unless this site is known."""
        selection = self.conversion
        values = list(list_values(page, steps, selection.fields))
        clear = [v for v in values if not selection.is_ambiguous(runs, page, steps[v.steps[0]][2])]
        # Features of a single page are not learned, so one example does not teach its site's way.
        return values if clear == values or self.calibration.layouts.count(source) > 1 else clear

    def convert_and_extract(
        self, sources: list[Source], min_confidence: float
    ) -> Iterator[tuple[Any, list[ExtractedValue]]]:
        selection, form = self.conversion, self.conversion.target_format
        for source in sources:
            runs, page = selection.encode(source)
            task = selection.task([page])
            scores = scores_of(self.policy.record(task, np.zeros(1, np.int64), self.beam_size), 0)
            steps = task.output(0)
            rated = self._rate(source, runs, page, steps, scores)
            kept = [pair for pair in rated if pair[1] >= min_confidence]
            root, xpaths, extracted = selection.build(value for value, _ in kept), XPaths(runs), []
            for each in form.values(root):
                value, confidence = kept[each.element.item]
                read = page.options[[steps[step][2] for step in value.steps], RUN]
                xpath = xpaths.of(read[read > 0].tolist())  # run 0 gives only constants
                extracted.append(ExtractedValue(each.path, each.value, confidence, xpath))
            yield form.write(root), extracted

    def _rate(
        self, source: Source, runs: Source, page: Page, steps: Steps, scores: list[Floats]
    ) -> Iterator[tuple[Value, float]]:
        found = self.list_values(source, runs, page, steps)
        of_page = self.calibration.layouts.count(source) > 0, page_margin(steps, scores)
        for _, weighed in weigh_values(page, steps, found, self.conversion.fields, scores):
            values, evidence = zip(*weighed, strict=True)
            confidences = self.calibration.confidences(values[0].field, evidence, *of_page)
            yield from zip(values, confidences, strict=True)

    def restricted_to(self, policy: LinearPolicy) -> Self:
        keep = policy.used_inputs()
        conversion = replace(self.conversion, table=self.conversion.table.select(keep))
        return replace(self, policy=policy.take(np.flatnonzero(keep)), conversion=conversion)
