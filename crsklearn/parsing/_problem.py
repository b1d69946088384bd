"""Sentences as the arrays that the compiled task reads."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from crsklearn._input.ragged import join_ranges
from crsklearn.parsing._relations import Relations
from crsklearn.parsing._templates import ParserTemplates


class ParsingProblem(NamedTuple):
    relations: Relations
    templates: ParserTemplates
    #: A row of `WordEncoder.encode` for each word.
    words: NDArray[np.uint32]
    #: A row for each episode: its first word and its end.
    spans: NDArray[np.int64]
    #: A row for each word: its head in a projective tree and its relation's column, or -1 twice.
    truth: NDArray[np.int32] | None = None
    #: Zero wherever the truth is not known.
    weights: NDArray[np.float32] | None = None
    #: A row for each word: how often its form occurs, and its lemma.
    counts: NDArray[np.int32] | None = None

    def part(self, examples: NDArray[np.int64]) -> ParsingProblem:
        """Return a problem of these sentences alone."""
        assert self.truth is not None
        assert self.weights is not None
        assert self.counts is not None
        offsets, rows = join_ranges(*self.spans[examples].T)
        return self._replace(
            words=self.words[rows],
            spans=sentence_spans(offsets),
            truth=self.truth[rows],
            weights=self.weights[rows],
            counts=self.counts[rows],
        )


def sentence_spans(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.column_stack([offsets[:-1], offsets[1:]])


def count_words(words: NDArray[np.uint32]) -> NDArray[np.int32]:
    counts = [np.bincount(values)[values] for values in words.T[:2]]
    return np.column_stack(counts).astype(np.int32)
