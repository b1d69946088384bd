"""A chain's weights, in words."""

from collections.abc import Hashable, Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._engine.decoding.decisions import Key
from crsklearn._estimator.explainer import Explainer


class ChainExplainer(Explainer):
    """The label before is a keyed feature, as it is for the taggers on the engine."""

    def weights(self) -> Iterator[tuple[sparse.coo_array, NDArray[np.uint32]]]:
        chain = self.model.weights
        shape = chain.n_features, chain.n_labels
        states = sparse.csr_array((chain.cells, chain.labels, chain.starts), shape=shape)
        keys = np.zeros((chain.n_labels, 4), np.uint32)
        keys[:, 0] = np.arange(chain.n_labels)
        yield sparse.vstack([states, sparse.csr_array(chain.transitions)], format="coo"), keys

    def name_input(self, feature: int) -> str:
        name: str = self.model.encoder.feature_name(feature)
        return name

    def name_key(self, head: int, key: Key) -> str:
        return f"label[-1]={self.model.classes_[key[0]]}"

    def name_column(self, head: int, band: int, column: int) -> Hashable:
        label: Hashable = self.model.classes_.item(column)
        return label

    def make_task(self, X: Any, stages: list[Any], **constraints: Any) -> NoReturn:
        raise TypeError(
            f"{type(self.estimator).__name__} labels a whole sequence at once, so it has no "
            "decisions to trace. top_features shows its weights."
        )
