"""What the explainers of both methods share: the names of input features, and the source."""

import warnings
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crsklearn._documents.input import read_documents
from crsklearn._documents.source import CARRIED, DATA, EMPTY, START, TEXT, Source
from crsklearn._documents.targets.element import Element
from crsklearn._estimator.explainer import Explainer, Line, Scene, as_text
from crsklearn.trees._combine import FIRST_BAG
from crsklearn.trees._feature_table import FeatureTable


class TreeExplainer(Explainer):
    templates: Sequence[str]
    bags: Mapping[int, str]

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.method = self.model.method
        #: The user's estimator as it is now. This may explain only its model for other sites.
        self.whole = copy(estimator)
        self.whole._fitted_model = self.model
        self.table: FeatureTable = self.method.table
        #: Each feature's template and values. A repeated template has its first number.
        self.keys = keys = self.table.features.to_array().view(np.int32)
        firsts, is_template = (
            list(map(self.templates.index, self.templates)),
            keys[:, 0] < FIRST_BAG,
        )
        keys[is_template, 0] = np.take(firsts, keys[is_template, 0])

    def name_input(self, feature: int) -> str:
        """Spell out a feature, such as ``node="b" before.text="price:"``."""
        kind, *values = self.keys[feature].tolist()
        parts = [self.bags[kind - FIRST_BAG]] if kind >= FIRST_BAG else self.templates[kind].split()
        return " ".join(
            f"{part.replace('<', 'before.').replace('>', 'after.')}={self.name_value(value)}"
            for part, value in zip(parts, values, strict=False)
        )

    def name_value(self, number: int) -> str:
        if number < 0:
            return "<none>"
        return "<long>" if (value := self.table.value(number)) == "\0" else f'"{value}"'

    def first_copies(self) -> NDArray[np.int64]:
        rows = self.keys.view("V16").ravel()
        _, firsts, places = np.unique(rows, return_index=True, return_inverse=True)
        return firsts[places].astype(np.int64)

    def for_example(self, X: Any) -> Explainer:
        if self.model.for_other_sites is None:
            return self
        (own,) = self.method.find(self.model, [self.read(X)])
        support = self.model.support_to_beat(own)
        if support is None or not self.model.find_elsewhere(0, read_documents(X)[0], support):
            return self
        twin = copy(self.estimator)
        twin._fitted_model = self.model.for_other_sites
        explainer: TreeExplainer = twin._explainer(twin)
        explainer.whole = self.whole
        return explainer

    def read(self, X: Any) -> Source:
        self.documents = read_documents(X)
        source: Source = self.method.read(self.documents[0], 0)
        return source

    def conclude(self, source: list[Line], target: list[Line], root: Element) -> Any:
        """Set the scene, and return what `predict` gives, which leaves out the unsure values."""
        self.scene = Scene(source, target=target, titles=("Source", "Target"), has_values=True)
        with warnings.catch_warnings(action="ignore"):
            (output,) = self.whole.predict(self.documents)
        if output != self.method.target_format.write(root):
            self.scene.remark = "The output leaves out those that are below min_confidence."
        return output


def list_source(source: Source) -> tuple[list[Line], list[int]]:
    """List the leaves under their elements, and give the line of each leaf."""
    lines: list[Line] = []
    leaf_lines, depths = [], {-1: -1}
    for text, kind, node in zip(source.texts, source.kinds, source.nodes, strict=True):
        unlisted, above = [], node
        while above not in depths:
            unlisted.append(above)
            above = source.parents[above]
        for above in reversed(unlisted):
            depths[above] = depths[source.parents[above]] + 1
            classes = dict(source.attributes[above]).get("class", "").split()
            name = ".".join([source.tags[above], *classes])
            lines.append(Line(as_text(name), depths[above], is_markup=True))
        shown = {
            TEXT: text,
            DATA: text,
            CARRIED: f"(again) {text}",
            START: "(start)",
            EMPTY: "(empty)",
        }.get(kind, f"{kind}={text}")
        leaf_lines.append(len(lines))
        lines.append(Line(as_text(shown), depths[node] + 1))
    return lines, leaf_lines
