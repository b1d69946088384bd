"""Features from raw words."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from crsklearn._persistence import Storable, Versioned
from crsklearn.features._batch import SequenceBatch
from crsklearn.features._extractor import Extractor
from crsklearn.features._gazetteer import index_phrases
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.features._words import Column, read_words


class Part(NamedTuple):
    """What a template reads from one token."""

    column: int
    form: str
    cut: int  # keeps the first `cut` characters, the last `-cut`, or with 0 all
    offset: int

    def __str__(self) -> str:
        if self.column:
            return f"column{self.column}[{self.offset}]"
        if self.cut:
            return f"{'prefix' if self.cut > 0 else 'suffix'}{abs(self.cut)}[{self.offset}]"
        return f"{self.form}[{self.offset}]"


class TokenFeatures(Versioned, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Describe each word by its spelling and its neighbours.

    A token is a word, or a tuple of columns that starts with the word. A further column of
    strings, such as parts of speech, is read across the window. A column of 1-D arrays, such as
    contextual embeddings, is passed on as dense features. A sequence may also be a DataFrame of
    these columns.

    Parameters
    ----------
    window : int, default=2
        How many tokens are read on each side.
    affixes : int, default=4
        The length of the longest prefix and suffix. 0 leaves affixes out.
    shapes : bool, default=True
        Whether to describe words by their classes of characters: "McCoy-42" as ``XxXx-9``.
    conjunctions : bool, default=True
        Whether to add features that join adjacent words, shapes and columns.
    gazetteers : dict of str to collection of str, default=None
        Named lists of phrases, with spaces between their words. Tokens are marked where they
        begin or continue a phrase, whatever its case.
    word_features : callable, default=None
        Takes a word and returns a feature dict or a list of feature names. It is called once for
        each distinct word of `X`. Its features are read across the window, except for 1-D arrays,
        which only describe the word itself. It is pickled by reference, like any function.

    Attributes
    ----------
    n_features_out_ : int
        The number of distinct features seen in `fit`. Others are ignored.

    Examples
    --------
    >>> from crsklearn.features import TokenFeatures
    >>> features = TokenFeatures(window=0, affixes=1, gazetteers={"city": ["new york"]})
    >>> batch = features.fit_transform([["New", "York", "sleeps"], ["Never"]])
    >>> batch
    <SequenceBatch: 2 sequences, 4 tokens, 24 features>
    >>> list(batch[0][1])  # doctest: +NORMALIZE_WHITESPACE
    ['bias', 'text[0]:York', 'lower[0]:york', 'prefix1[0]:y', 'suffix1[0]:k', 'shape[0]:Xx',
     'pattern[0]:Xxxx', 'gazetteer:city:continues']
    """

    _stored_as: ClassVar[dict[str, type[Storable]]] = {"_extractor": Extractor}

    def __init__(
        self,
        *,
        window: int = 2,
        affixes: int = 4,
        shapes: bool = True,
        conjunctions: bool = True,
        gazetteers: Mapping[str, Collection[str]] | None = None,
        word_features: Callable[[str], Any] | None = None,
    ) -> None:
        self.window = window
        self.affixes = affixes
        self.shapes = shapes
        self.conjunctions = conjunctions
        self.gazetteers = gazetteers
        self.word_features = word_features

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn which features occur.

        Parameters
        ----------
        X : iterable of sequences of tokens
            A token is a word, or a tuple of columns.
        y : ignored

        Returns
        -------
        self
        """
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> SequenceBatch:
        """Do `fit` and `transform` in one pass over `X`."""
        self._check_parameters()
        offsets, columns = read_words(X, None)
        if not columns:
            raise ValueError("X has no tokens to learn features from.")
        widths = [0 if isinstance(column, Column) else column.shape[1] for column in columns]
        extractor = Extractor(
            widths=widths,
            window=int(self.window),
            templates={
                "|".join(map(str, parts)) or "bias": [list(part) for part in parts]
                for parts in self._templates(widths)
            },
            gazetteers={
                name: index_phrases(name, phrases)
                for name, phrases in (self.gazetteers or {}).items()
            },
            vocabulary=Vocabulary(),
        )
        batch = extractor.extract(offsets, columns, self.word_features, grow=True)
        self._extractor, self.n_features_out_ = extractor, len(extractor.vocabulary)
        return batch

    def transform(self, X: Any) -> SequenceBatch:
        """Describe each token by those of its features that `fit` saw.

        Parameters
        ----------
        X : iterable of sequences of tokens
            With the same columns as in `fit`.

        Returns
        -------
        SequenceBatch
        """
        if not hasattr(self, "_extractor"):  # The full check costs as much as a sentence.
            check_is_fitted(self)
        offsets, columns = read_words(X, self._extractor.widths)
        return self._extractor.extract(offsets, columns, self.word_features, grow=False)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the name of each output column, such as ``lower[-1]:the``."""
        check_is_fitted(self)
        return np.array(list(self._extractor.vocabulary), dtype=object)

    def set_output(self, *, transform: Any = None) -> Self:
        """Do nothing: sequences do not fit in a DataFrame, so the output stays a batch."""
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _check_parameters(self) -> None:
        check_scalar(self.window, "window", Integral, min_val=0)
        check_scalar(self.affixes, "affixes", Integral, min_val=0)
        check_scalar(self.shapes, "shapes", (bool, np.bool_))
        check_scalar(self.conjunctions, "conjunctions", (bool, np.bool_))
        if self.gazetteers is not None and not isinstance(self.gazetteers, Mapping):
            raise TypeError("gazetteers must be None or a dict of names to lists of phrases.")
        if self.word_features is not None and not callable(self.word_features):
            raise TypeError("word_features must be None or a function of one word.")

    def _templates(self, widths: list[int]) -> Iterator[list[Part]]:
        window = range(-self.window, self.window + 1)
        near = [offset for offset in window if abs(offset) <= 1]

        def runs(column: int, form: str, offsets: Any, length: int) -> list[list[Part]]:
            """A template for each `length` adjacent offsets."""
            if length > 1 and not self.conjunctions:
                return []
            parts = [Part(column, form, 0, offset) for offset in offsets]
            return [parts[i : i + length] for i in range(len(parts) - length + 1)]

        yield []  # The bias.
        yield [Part(0, "text", 0, 0)]
        yield from runs(0, "lower", window, 1) + runs(0, "lower", near, 2)
        for length in range(1, self.affixes + 1):
            yield [Part(0, "lower", length, 0)]
            yield [Part(0, "lower", -length, 0)]
        if self.affixes:
            ending = -min(int(self.affixes), 3)
            yield from ([Part(0, "lower", ending, offset)] for offset in near if offset)
        if self.shapes:
            yield from runs(0, "shape", window, 1) + runs(0, "shape", near, 3)
            yield [Part(0, "pattern", 0, 0)]
        for j, width in enumerate(widths):
            if j and not width:
                yield from runs(j, "text", window, 1) + runs(j, "text", window, 2)
                yield from runs(j, "text", near, 3)
