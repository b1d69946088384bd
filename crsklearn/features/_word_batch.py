"""A lazy batch: it holds words, and extracts their features only when they are needed."""

from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.weights import Weights
from crsklearn.features._batch import SequenceBatch
from crsklearn.features._filler import fill, score_tokens
from crsklearn.features._sums import WordSums
from crsklearn.features._templates import Templates
from crsklearn.features._tokens import Tokens
from crsklearn.features._vocabulary import Vocabulary

#: With more labels, a token's scores take more memory than its features, and rows are sparse.
MOST_LABELS = 64


class WordBatch(SequenceBatch):
    """What `TokenFeatures.transform` gives if all features are from templates.

    `sums` lasts from batch to batch, and has an entry for each tagger's weights.
    """

    def __init__(
        self,
        plan: Templates,
        names: Vocabulary,
        sums: WeakKeyDictionary[Weights, WordSums],
        offsets: NDArray[np.int64],
        columns: list[Any],
    ) -> None:
        self._plan, self._names, self._sums = plan, names, sums
        self._word_offsets, self._columns = offsets, columns

    @classmethod
    def _wrap(cls, tokens: Tokens, names: Vocabulary) -> SequenceBatch:
        """A slice has its features."""
        return SequenceBatch._wrap(tokens, names)

    @cached_property
    def _tokens(self) -> Tokens:  # type: ignore[override]
        rows = fill(self._plan, self._offsets, self._columns, grow=False)
        return Tokens.from_indicators(self._offsets, *rows)

    @property
    def _offsets(self) -> NDArray[np.int64]:
        return self._word_offsets

    def scored_by(self, weights: Weights, names: Vocabulary) -> SequenceBatch:
        """Replace the tokens' features by their scores. `names` are the weights' inputs."""
        if weights.width > MOST_LABELS:
            return self
        if (sums := self._sums.get(weights)) is None:
            sums = WordSums(self._plan, weights.width, self._names.ids_in(names))
            self._sums[weights] = sums
        scores = score_tokens(self._plan, self._offsets, self._columns, sums, weights)
        no_features = np.zeros(len(scores) + 1, np.int64), np.empty(0, np.int32)
        tokens = Tokens.from_indicators(self._offsets, *no_features)._replace(scores=scores)
        return SequenceBatch._wrap(tokens, names)

    def __reduce__(self) -> tuple[Any, ...]:
        return SequenceBatch._wrap, (self._tokens, self._names)
