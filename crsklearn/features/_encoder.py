"""From whatever a tagger accepts as `X` to numbered features."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._engine.model.weights import Weights
from crsklearn._estimator.fitted import check_range
from crsklearn._input.ragged import offsets_of
from crsklearn.features._batch import SequenceBatch
from crsklearn.features._buffers import Names
from crsklearn.features._checks import (
    InputError,
    holds_names,
    is_frame,
    iterate_sequences,
    list_tokens,
)
from crsklearn.features._columns import MAX_WIDTH, ColumnReader, stack_arrays
from crsklearn.features._named import NamedReader, column_names
from crsklearn.features._numbering import sort_features
from crsklearn.features._tokens import Tokens
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.features._with_vectors import WithVectors
from crsklearn.features._word_batch import WordBatch

B = TypeVar("B", bound=SequenceBatch)

NAMED = "named features"
COLUMNS = "unnamed columns"
_NO_IDS = np.empty(0, np.int32)


@dataclass(eq=False)
class Encoder:
    """Numbers the features of sequences, and remembers the numbers.

    The first token that it learns from settles the kind of input: named features, which are
    numbered by frequency (a `SequenceBatch`'s in column order), or unnamed columns, which
    keep their positions.
    """

    _kind: str | None = None
    _width: int | None = None
    _vocabulary: Vocabulary = field(default_factory=Vocabulary)
    _blocks: dict[bytes, int] = field(default_factory=dict)  # the width of each dense block
    #: The checksum of the names of the latest batch that it learned from, if that was one.
    _source: int | None = None
    #: A cache, which any growth empties.
    _block_ids: dict[bytes, NDArray[np.int32]] = field(default_factory=dict, init=False)

    @property
    def is_named(self) -> bool:
        """False for unnamed columns, which keep their positions and so cannot be selected."""
        return self._kind != COLUMNS

    @property
    def n_features(self) -> int:
        return self._width or len(self._vocabulary)

    def feature_names(self) -> list[str]:
        return [f"x{j}" for j in range(self._width)] if self._width else list(self._vocabulary)

    def feature_name(self, feature: int) -> str:
        return f"x{feature}" if self._width else self._vocabulary[feature]

    def shared_names(self) -> Vocabulary:
        """The names, for another step to use too. A pickle of both then holds them once."""
        self._vocabulary.freeze()
        return self._vocabulary

    def features_of(self, keys: Iterable[str]) -> NDArray[np.bool_]:
        """Which features have one of these keys.

        The key "word" covers "word", "word:Paris" and a dense block's "word[7]". An unnamed
        column's key is its name, such as "x3".
        """
        found = np.zeros(self.n_features, bool)
        for key in keys:
            if self.is_named:
                found |= self._vocabulary.have_key(key)
            elif re.fullmatch("x(0|[1-9][0-9]*)", key) and int(key[1:]) < len(found):
                found[int(key[1:])] = True
        return found

    def select(self, keep: NDArray[np.bool_]) -> Encoder:
        """A new encoder that knows only the features in the mask `keep`, renumbered in order."""
        if not self.is_named:
            raise ValueError("Unnamed columns keep their positions, so none can be dropped.")
        if keep.shape != (self.n_features,):
            raise ValueError(f"The mask must have an entry for each of {self.n_features} features.")
        twin = Encoder(self._kind, _blocks=dict(self._blocks), _source=self._source)
        twin._vocabulary.adopt(self._vocabulary, np.flatnonzero(keep).astype(np.int64))
        return twin

    def adopt(self, other: Encoder) -> NDArray[np.int32]:
        """Grow to know all of `other`'s features, and return the id here of each of them."""
        if self._kind and other._kind and (self._kind, self._width) != (other._kind, other._width):
            mine, theirs = (
                e._kind if e.is_named else f"{e._width} {COLUMNS}" for e in (self, other)
            )
            raise ValueError(f"One part of the input has {mine}, and another has {theirs}.")
        merge_block_widths(self._blocks, other._blocks)
        if other._kind:
            self._kind, self._width = other._kind, other._width
        if not other.is_named:
            return np.arange(other.n_features, dtype=np.int32)
        self._block_ids.clear()
        everything = np.arange(other.n_features, dtype=np.int64)
        return self._vocabulary.adopt(other._vocabulary, everything)

    def encode(self, X: Any, *, grow: bool, keeps_zeros: bool = False) -> Tokens:
        """Encode the sequences of `X`.

        With `grow`, unseen features are added, and those met before an error stay. Without it
        they are ignored, and any number of threads may call at once. `keeps_zeros` is as in
        `NamedReader`.
        """
        if isinstance(X, WithVectors):
            raise TypeError("Put TokenFeatures between PretrainedVectors and the tagger.")
        if grow:
            self._block_ids.clear()
        if isinstance(X, SequenceBatch) and self._kind != COLUMNS:
            return self._match(X if grow else self._checked(X), grow)
        if self._kind == COLUMNS and (tokens := stack_arrays(X, self._width)):
            return tokens
        n_known = len(self._vocabulary)
        named = NamedReader(self._vocabulary, self._blocks, grow=grow, keeps_zeros=keeps_zeros)
        columns = ColumnReader(self._width)
        kind = self._kind
        for position, sequence in enumerate(iterate_sequences(X)):
            try:
                found, sequence = classify(sequence)
                kind = kind or found
                if found is not None and found != kind:
                    raise self._another_kind(found, sequence)
                # Until the kind is known, both readers count the empty sequences.
                if kind != COLUMNS:
                    named.read(sequence)
                if kind != NAMED:
                    columns.read(sequence)
            except InputError as error:
                raise error.at(position) from None

        if kind == COLUMNS and (grow or self._kind):
            tokens = columns.finish()
        elif kind == COLUMNS:
            raise ValueError("Unnamed columns cannot be encoded before their width is learned.")
        else:
            offsets, indptr, indices, values, blocks = named.finish()
            dense = self._join_blocks(blocks, len(indptr) - 1, grow)
            tokens = Tokens(offsets, indptr, indices, values, *dense)
            if grow:
                tokens = sort_features(self._vocabulary, tokens, n_known)
        if grow:
            self._kind, self._width = kind, columns.width
        return tokens

    def batch_of(self, names: Names, bounds: NDArray[np.int64]) -> SequenceBatch:
        """Make sequences of one token each, which has the known ones of its part of `names`."""
        ids = self._vocabulary.ids(names, grow=False)
        is_known, offsets = ids >= 0, np.arange(len(bounds), dtype=np.int64)
        tokens = Tokens.from_indicators(offsets, offsets_of(is_known)[bounds], ids[is_known])
        return SequenceBatch._wrap(tokens, self._vocabulary)

    def with_word_scores(self, X: Any, weights: Weights) -> Any:
        """If `X` is still words, give it their scores in place of their features."""
        is_words = isinstance(X, WordBatch) and self.is_named
        return self._checked(X).scored_by(weights, self._vocabulary) if is_words else X

    def _checked(self, batch: B) -> B:
        """Refuse a batch that cannot have features which this model has learned from."""
        is_other = batch._is_filtered and self._source not in (None, batch._names.checksum())
        if is_other and not self._vocabulary.is_within(batch._names):
            raise ValueError(
                "The transformer before this estimator lacks features that the estimator has "
                "learned from. It was fitted again or on other data, as in a Pipeline whose `fit` "
                "has failed or is still running. Fit both together again."
            )
        return batch

    def _match(self, batch: SequenceBatch, grow: bool) -> Tokens:
        tokens, names = batch._tokens, batch._names
        if grow and len(tokens.dense):
            used = tokens.used_features(len(names))
            self._kind, self._source = NAMED, names.checksum()
            if used.all() and not len(self._vocabulary):
                self._vocabulary = names.copy()
            else:
                self._vocabulary.adopt(names, np.flatnonzero(used).astype(np.int64))
        ids = names.ids_in(self._vocabulary)
        return tokens if ids is None else tokens.renumber(ids)

    def _another_kind(self, found: str, sequence: Any) -> InputError:
        if found == NAMED:
            # Raw words and the like have a better message of their own.
            NamedReader(Vocabulary(), {}, grow=False).read(sequence[:1])
        expected = COLUMNS if found == NAMED else NAMED
        source = "the model was fitted on" if self._kind else "earlier sequences have"
        return InputError(ValueError, f"it has {found}, but {source} {expected}")

    def _join_blocks(
        self, blocks: dict[bytes, NDArray[np.float32]], n_tokens: int, grow: bool
    ) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
        """The known columns of the dense blocks, side by side, and their ids."""
        if not blocks:
            return np.empty((n_tokens, 0), np.float32), _NO_IDS
        if not grow:  # so that a score's last bit does not depend on the other sequences
            blocks = {key: blocks[key] for key in sorted(blocks)}
        parts = []
        for key, block in blocks.items():
            ids = self._block_ids.get(key)
            if ids is None:
                ids = self._vocabulary.ids(column_names(key, block.shape[1]), grow=grow)
                if grow:
                    self._blocks[key] = len(ids)
                elif key in self._blocks:
                    self._block_ids[key] = ids
            parts.append(ids)
        ids = np.concatenate(parts)
        dense = block if len(blocks) == 1 else np.hstack(list(blocks.values()))
        known = ids >= 0
        return (dense, ids) if known.all() else (dense.compress(known, axis=1), ids[known])

    def copy(self) -> Encoder:
        return Encoder(
            self._kind, self._width, self._vocabulary.fork(), dict(self._blocks), self._source
        )

    def check_stored(self) -> None:
        if self._kind not in (NAMED, COLUMNS, None) or self.is_named != (self._width is None):
            raise ValueError("its kind of input is unknown")
        check_range("width of input", self._width or 0, range(MAX_WIDTH + 1))
        for width in self._blocks.values():
            check_range("width of a dense block", width, range(1, MAX_WIDTH + 1))


def merge_block_widths(widths: dict[bytes, int], others: dict[bytes, int]) -> None:
    """Add the widths of the dense blocks in another part of the input, which must agree."""
    for key, width in others.items():
        if widths.setdefault(key, width) != width:
            raise ValueError(
                f"The dense block {key.decode(errors='replace')!r} has {widths[key]} values in one "
                f"part of the input, and {width} in another."
            )


def classify(sequence: Any) -> tuple[str | None, Any]:
    """The kind of a sequence (None if it is empty), and the sequence as its reader takes it."""
    if type(sequence) is not list:
        if sparse.issparse(sequence) or is_matrix(sequence):
            return (COLUMNS, sequence) if sequence.shape[0] else (None, [])
        sequence = frame_rows(sequence) if is_frame(sequence) else list_tokens(sequence)
    if not sequence:
        return None, sequence
    has_columns = isinstance(sequence[0], np.ndarray) and not holds_names(sequence[0])
    return COLUMNS if has_columns else NAMED, sequence


def is_matrix(sequence: Any) -> bool:
    """Whether it is an array of columns. A 1-D array may instead be a container of tokens."""
    return isinstance(sequence, np.ndarray) and (
        (sequence.ndim > 1 and not holds_names(sequence))
        or (sequence.ndim == 1 and sequence.dtype.kind in "biuf")
    )


def frame_rows(frame: Any) -> list[dict[str, Any]]:
    """A DataFrame as feature dicts. A missing number stays NaN, to be refused as one."""
    if not hasattr(frame, "iloc"):  # polars, which has None for what is missing
        return list(frame.to_dicts())
    keys = [str(column) for column in frame.columns]
    if len(set(keys)) < len(keys):
        raise InputError(ValueError, "the DataFrame's column names must be distinct")
    cells = frame.to_numpy(dtype=object, copy=True)
    missing = frame.isna().to_numpy(dtype=bool)
    if missing.any():
        fillers = np.array([np.nan if dtype.kind in "biuf" else None for dtype in frame.dtypes])
        cells = np.where(missing, fillers, cells)
    return [dict(zip(keys, row, strict=True)) for row in cells.tolist()]
