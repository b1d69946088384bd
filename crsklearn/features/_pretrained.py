"""Token vectors from a pretrained encoder."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from tqdm.auto import tqdm

from crsklearn._estimator.docstrings import docs_from
from crsklearn._estimator.fitted import Model, ModelEstimator
from crsklearn._estimator.params import check_integer, refuse, store_params
from crsklearn._estimator.stored import State
from crsklearn._input.ragged import in_batches
from crsklearn.features._batch import BatchTransformerMixin
from crsklearn.features._checks import list_sequences
from crsklearn.features._vector_cache import Encode, Words, cached, default_memory
from crsklearn.features._with_vectors import WithVectors
from crsklearn.features._words import read_words

if TYPE_CHECKING:
    from crsklearn.features._hugging_face import PretrainedEncoder

#: At this length a vector weighs about as much as a word's other features.
_NORM = 3.0
#: So many words are encoded, or standardised, at once.
_CHUNK = 1024
_QUIET_SECONDS = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class VectorsModel(Model):
    revision_: str | None
    #: Of the encoder's weights and tokenizer.
    digest: str
    mean: NDArray[np.float32]
    scale: NDArray[np.float32]


class PretrainedVectors(
    BatchTransformerMixin, ModelEstimator[VectorsModel], auto_wrap_output_keys=None
):
    """Add to each token a column with its vector from a pretrained encoder, such as BERT.

    It goes before `TokenFeatures` in a `Pipeline`, and needs PyTorch and transformers. The encoder
    is not trained. A stored model holds its name and revision, and loads it when it is needed.

    Parameters
    ----------
    model : str or path, default="google-bert/bert-base-multilingual-cased"
        A name on the Hugging Face hub, or a folder that ``save_pretrained`` has written. The
        default knows 104 languages. A model's own code is never run.
    device : str, default=None
        Where PyTorch computes, such as "cpu" or "cuda:0". None is a GPU if it finds one.
    batch_size : int, default=32
        How many sequences the encoder reads at once. It takes fewer of long ones.
    memory : str, path or joblib.Memory, default=None
        A folder that keeps each sequence's vectors, so that no sequence is encoded twice.
    verbose : bool or "auto", default="auto"
        Whether to show a progress bar. "auto" shows one in a terminal or a notebook, after two
        seconds.

    Attributes
    ----------
    revision_ : str
        The encoder's commit on the hub. A model from a folder has none.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from crsklearn import LeftToRightTagger
    >>> from crsklearn.features import PretrainedVectors, TokenFeatures
    >>> model = make_pipeline(PretrainedVectors(), TokenFeatures(), LeftToRightTagger())
    >>> model.fit([["Ada", "sleeps"]], [["B-PER", "O"]])  # doctest: +SKIP
    """

    _model_type = VectorsModel

    def __init__(
        self,
        model: str | os.PathLike[str] = "google-bert/bert-base-multilingual-cased",
        *,
        device: Any = None,
        batch_size: int = 32,
        memory: Any = None,
        verbose: bool | str = "auto",
    ) -> None:
        store_params(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the mean and the spread of the vectors, which `transform` standardises.

        Parameters
        ----------
        X : iterable of sequences of tokens
            A token is a word, or a tuple of columns that starts with the word.
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> WithVectors:
        """Do `fit` and `transform`, and encode `X` only once."""
        sequences = self._read(X)
        if not any(sequences):
            raise ValueError("X has no tokens to learn from.")
        encoder = self._load(None)
        encoded = self._encode(encoder, sequences)
        mean, deviation = _moments(encoded.vectors)
        self._encoder = self._source(), encoder
        self._fitted_model = model = VectorsModel(
            revision_=encoder.revision,
            digest=encoder.digest,
            mean=mean,
            scale=np.float32(_NORM / encoder.width**0.5) / deviation,
        )
        _standardise(encoded.vectors, model)
        return encoded

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Fit on the first batch. Later ones change nothing, so vectors keep their meaning."""
        return self if self.__sklearn_is_fitted__() else self.fit(X)

    @docs_from(fit)
    def transform(self, X: Any) -> WithVectors:
        """Give each token its vector. A word of which the encoder reads nothing gets zeros.

        Returns
        -------
        sequence of lists of tuples
            Each token's columns, and then its vector.
        """
        model, sequences = self._current_model(), self._read(X)
        source, encoder = getattr(self, "_encoder", (None, None))
        if encoder is None or source != self._source() or encoder.digest != model.digest:
            encoder = self._load(model.revision_)
            if encoder.digest != model.digest:
                raise ValueError(
                    f"{os.fspath(self.model)!r} is not the encoder that this PretrainedVectors was "
                    "fitted with: its weights or its tokenizer differ. Set `model` to that "
                    "encoder, or fit again."
                )
            self._encoder = self._source(), encoder
        encoded = self._encode(encoder, sequences)
        _standardise(encoded.vectors, model)
        return encoded

    def _read(self, X: Any) -> list[list[Any]]:
        if not isinstance(self.model, str | os.PathLike) or not self.model:
            refuse(self, "model", "a name on the Hugging Face hub, or a folder")
        check_integer(self, "batch_size", 1)
        if self.verbose != "auto" and not isinstance(self.verbose, int | np.bool_):
            refuse(self, "verbose", "True, False or 'auto'")
        sequences = list(list_sequences(X))
        read_words(sequences, None)  # which refuses a bad token before the slow part
        return sequences

    def _source(self) -> tuple[Any, ...]:
        return self.model, self.device

    def _load(self, revision: str | None) -> "PretrainedEncoder":
        from crsklearn.features._hugging_face import load

        return load(os.path.expanduser(self.model), revision, self.device)

    def _encode(self, encoder: "PretrainedEncoder", sequences: list[list[Any]]) -> WithVectors:
        encode: Encode = partial(encoder.encode, batch_size=int(self.batch_size))
        folder = getattr(self.memory, "location", self.memory)
        if not isinstance(folder, str | os.PathLike | None):
            refuse(self, "memory", "None, a folder or a joblib.Memory")
        if folder := folder or default_memory.get()():
            encode = cached(encode, Path(folder).expanduser(), encoder.digest)

        vectors = np.empty((sum(map(len, sequences)), encoder.width), np.float32)
        encoded = WithVectors(sequences, vectors)
        starts = defaultdict[Words, list[int]](list)
        for tokens, start in zip(sequences, encoded.offsets.tolist(), strict=False):
            starts[tuple(t if isinstance(t, str) else t[0] for t in tokens)].append(start)
        # Sequences of like length need little padding.
        sentences = sorted(filter(None, starts), key=lambda words: len(" ".join(words)))
        with self._progress(sum(map(len, sentences))) as progress:
            for chunk in in_batches(sentences, _CHUNK):
                for words, rows in zip(chunk, encode(chunk), strict=True):
                    for start in starts[words]:
                        vectors[start : start + len(words)] = rows
                progress.update(sum(map(len, chunk)))
        return encoded

    def _progress(self, n_words: int) -> Any:
        is_auto = self.verbose == "auto"
        return tqdm(
            desc="Encoding",
            total=n_words,
            unit=" words",
            disable=None if is_auto else not self.verbose,
            leave=not is_auto,
            delay=_QUIET_SECONDS * is_auto,
        )

    def _flatten(self, state: State) -> State:
        state.pop("_encoder", None)
        return super()._flatten(state)


def _chunks(vectors: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
    """Views of the matrix, so that no step needs a second one of its size."""
    return (vectors[start : start + _CHUNK] for start in range(0, len(vectors), _CHUNK))


def _moments(vectors: NDArray[np.float32]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return each column's mean and standard deviation, over the words that have a vector."""
    count = max(sum(np.count_nonzero(rows.any(axis=1)) for rows in _chunks(vectors)), 1)
    mean = vectors.sum(axis=0, dtype=np.float64) / count
    square = sum(np.square(rows).sum(axis=0, dtype=np.float64) for rows in _chunks(vectors)) / count
    # Smooth with one extra word of typical size, so that a few words cannot give a variance of 0.
    variance = np.maximum(square - mean**2, 0) + (np.mean(square) or 1) / count
    return mean.astype(np.float32), np.sqrt(variance).astype(np.float32)


def _standardise(vectors: NDArray[np.float32], model: VectorsModel) -> None:
    for rows in _chunks(vectors):
        rows[:] = (rows - model.mean) * model.scale * rows.any(axis=1, keepdims=True)
