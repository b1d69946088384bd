"""The fitted model of an estimator on the engine that labels tokens or nodes."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from crsklearn._estimator.training import EngineModel
from crsklearn.features._encoder import Encoder


@dataclass(frozen=True, eq=False, kw_only=True)
class LabellingModel(EngineModel):
    classes_: NDArray[Any]
    #: By first appearance, which is the order of the weights' columns.
    labels: list[Any]
    encoder: Encoder
