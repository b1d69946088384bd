"""Any scikit-learn transformer, applied to every token."""

from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from crsklearn._estimator.fitted import Model, ModelEstimator
from crsklearn._input.labels import read_labels
from crsklearn._input.ragged import check_lengths
from crsklearn.features._batch import BatchTransformerMixin, SequenceBatch, read_matrix
from crsklearn.features._checks import (
    ONE_SEQUENCE,
    InputError,
    is_frame,
    iterate_sequences,
    list_tokens,
)
from crsklearn.features._encoder import Encoder
from crsklearn.features._vocabulary import Vocabulary


@dataclass(frozen=True, eq=False, kw_only=True)
class PerTokenModel(Model):
    transformer_: Any
    n_features_out_: int
    encoder: Encoder  # of the input, if that is a `SequenceBatch`
    names: Vocabulary  # of the output


class PerToken(BatchTransformerMixin, ModelEstimator[PerTokenModel], auto_wrap_output_keys=None):
    """Apply a scikit-learn transformer to the tokens of all sequences, as its samples.

    The transformer gets the tokens end to end, in the form that the sequences have: one array,
    sparse matrix or DataFrame, or else a list of words, dicts or whatever the tokens are. A
    `SequenceBatch` becomes a sparse matrix, or an array if all its features are dense.

    Parameters
    ----------
    transformer : transformer
        Its output must be numeric, with a row for each token.

    Attributes
    ----------
    transformer_ : transformer
        The fitted clone.
    n_features_out_ : int
        The number of its output columns.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.preprocessing import MinMaxScaler
    >>> from crsklearn.features import PerToken
    >>> batch = PerToken(MinMaxScaler()).fit_transform([np.array([[2], [4]]), np.array([[10]])])
    >>> list(batch)
    [[{}, {'x0': 0.25}], [{'x0': 1.0}]]
    """

    _model_type = PerTokenModel

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit a clone of the transformer.

        Parameters
        ----------
        X : iterable of sequences of tokens
        y : iterable of label sequences, default=None
            Passed on with a label for each token. If some are None, the transformer is fitted on
            the other tokens.

        Returns
        -------
        self
        """
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> SequenceBatch:
        """Do `fit` and `transform` in one pass over `X`."""
        if not (hasattr(self.transformer, "fit") and hasattr(self.transformer, "transform")):
            raise TypeError(f"transformer must have fit and transform. Got {self.transformer!r}.")
        transformer, encoder = clone(self.transformer), Encoder()
        offsets, table = stack(X, encoder, grow=True)
        if not offsets[-1]:
            raise ValueError("X has no tokens to fit the transformer on.")
        labelled, labels = flatten_labels(y, offsets)
        with config_context(transform_output="default"):
            if 0 < len(labelled) < offsets[-1]:
                transformer.fit(_safe_indexing(table, labelled), labels)
                output = transformer.transform(table)
            elif hasattr(transformer, "fit_transform"):
                output = transformer.fit_transform(table, labels)
            else:
                output = transformer.fit(table, labels).transform(table)
        output = check_output(output, offsets[-1])
        names = name_columns(transformer, encoder.feature_names() or None, output.shape[1])
        batch = SequenceBatch._wrap(read_matrix(output, offsets), names)
        self._fitted_model = PerTokenModel(
            transformer_=transformer, n_features_out_=len(names), encoder=encoder, names=names
        )
        return batch

    def transform(self, X: Any) -> SequenceBatch:
        """Transform every token.

        Parameters
        ----------
        X : iterable of sequences of tokens
            In the same form as in `fit`.

        Returns
        -------
        SequenceBatch
        """
        model = self._current_model()
        if model.encoder.n_features and not isinstance(X, SequenceBatch):
            raise TypeError("PerToken was fitted on a SequenceBatch, so X must be one.")
        offsets, table = stack(X, model.encoder, grow=False)
        width = len(model.names)
        if offsets[-1]:
            with config_context(transform_output="default"):
                output = check_output(model.transformer_.transform(table), offsets[-1])
        else:
            output = np.empty((0, width), np.float32)
        if output.shape[1] != width:
            raise ValueError(f"The transformer gave {output.shape[1]} columns, and {width} in fit.")
        return SequenceBatch._wrap(read_matrix(output, offsets), model.names)._filtered()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the transformer's names for its columns, or ``x0``, ``x1``, ... if it has none."""
        return np.array(list(self._current_model().names), dtype=object)


def stack(X: Any, encoder: Encoder, *, grow: bool) -> tuple[NDArray[np.int64], Any]:
    """The offsets of the sequences, and their tokens as one table or list."""
    if isinstance(X, SequenceBatch):
        if not (grow or encoder.n_features):
            raise TypeError("PerToken was not fitted on a SequenceBatch, so X must not be one.")
        tokens = encoder.encode(X, grow=grow)
        if np.array_equal(tokens.dense_ids, np.arange(encoder.n_features)):
            return tokens.offsets, tokens.dense.copy()
        return tokens.offsets, tokens.to_csr(encoder.n_features)

    offsets = [0]
    parts: list[Any] = []
    for position, sequence in enumerate(iterate_sequences(X)):
        try:
            part = read_sequence(sequence)
            length = len(part) if isinstance(part, list) else part.shape[0]
            if length and parts and describe(part) != describe(parts[0]):
                problem = f"it is {describe(part)}, but earlier ones are {describe(parts[0])}"
                raise InputError(ValueError, problem)
        except InputError as error:
            raise error.at(position) from None
        offsets.append(offsets[-1] + length)
        if length:
            parts.append(part)
    return np.array(offsets, np.int64), join(parts)


def read_sequence(sequence: Any) -> Any:
    if is_frame(sequence) or sparse.issparse(sequence):
        return sequence
    if isinstance(sequence, np.ndarray) and sequence.ndim > 1:
        return sequence.copy()  # A generator may fill the same array again.
    tokens = list_tokens(sequence)
    if tokens and isinstance(tokens[0], float | np.floating):
        raise InputError(ValueError, f"expected a row for each token, not a number. {ONE_SEQUENCE}")
    if tokens and all(isinstance(t, np.ndarray) and t.shape == tokens[0].shape for t in tokens):
        return np.stack(tokens)
    return tokens


def describe(part: Any) -> str:
    """Sequences can be joined if this is the same for all."""
    if isinstance(part, list):
        return "a list"
    if is_frame(part):
        return f"a DataFrame of the columns {list(part.columns)}"
    kind = "a sparse matrix" if sparse.issparse(part) else "an array"
    return f"{kind} of {' by '.join(map(str, part.shape[1:]))} columns"


def join(parts: list[Any]) -> Any:
    if not parts or isinstance(parts[0], list):
        return list(chain.from_iterable(parts))
    if is_frame(parts[0]) and not hasattr(parts[0], "iloc"):
        import polars as pl

        return pl.concat(parts)
    if is_frame(parts[0]):
        import pandas as pd

        return pd.concat(parts, ignore_index=True)
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format="csr")
    return np.concatenate(parts)


def flatten_labels(y: Any, offsets: NDArray[np.int64]) -> tuple[list[int], NDArray[Any] | None]:
    """The tokens that have a label, and those labels."""
    if y is None:
        return [], None
    y = read_labels(y)
    check_lengths(np.diff(offsets).tolist(), y)
    labels = list(chain.from_iterable(y))
    labelled = [t for t, label in enumerate(labels) if label is not None]
    return labelled, np.array([labels[t] for t in labelled]) if labelled else None


def check_output(output: Any, n_tokens: int) -> Any:
    output = output if sparse.issparse(output) else np.asanyarray(output)
    if output.ndim != 2 or output.shape[0] != n_tokens:
        raise ValueError(
            f"The transformer must give a row for each of {n_tokens} tokens, but its output has "
            f"the shape {output.shape}."
        )
    return output


def name_columns(transformer: Any, inputs: list[str] | None, width: int) -> Vocabulary:
    try:
        given = [str(name) for name in transformer.get_feature_names_out(inputs)]
    except AttributeError:  # Also from a Pipeline, when one of its steps has no names.
        given = []
    names = Vocabulary()
    usable = len(given) == len(set(given)) == width
    names.ids(given if usable else (f"x{j}" for j in range(width)), grow=True)
    return names
