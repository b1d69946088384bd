"""Features from raw words."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._estimator.docstrings import docs_from
from crsklearn._estimator.fitted import Model, ModelEstimator
from crsklearn._estimator.params import check_flag, check_integer, store_params
from crsklearn.features._batch import BatchTransformerMixin, SequenceBatch
from crsklearn.features._extractor import FeatureExtractor
from crsklearn.features._gazetteer import Gazetteer
from crsklearn.features._recipes import make_templates
from crsklearn.features._templates import LARGEST_OFFSET
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.features._words import Column, read_words


@dataclass(frozen=True, eq=False, kw_only=True)
class TokenFeaturesModel(Model):
    n_features_out_: int
    extractor: FeatureExtractor


class TokenFeatures(
    BatchTransformerMixin, ModelEstimator[TokenFeaturesModel], auto_wrap_output_keys=None
):
    """Describe each word by its spelling and its neighbours.

    A token is a word, or a tuple of columns that starts with the word. A further column of
    strings, such as parts of speech, is read across the window. A column of 1-D arrays, such as
    contextual embeddings, is passed on as dense features. A sequence may also be a DataFrame of
    these columns. Words are read in Unicode's form NFKC, and without invisible characters.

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
    positions : bool, default=True
        Whether to say where a token stands in its sequence, and between which punctuation.
    gazetteers : dict of str to collection of str, default=None
        Named lists of phrases. Tokens are marked where they begin or continue a phrase, whatever
        its case, and however it is split at punctuation or in a script without spaces.
        `fit_transform` hides most rare phrases, so that a tagger also finds unlisted names.
    word_features : callable, default=None
        Takes a word and returns a feature dict or a list of feature names. It is called once for
        each distinct word of `X`. Its features are read across the window, except for 1-D arrays,
        which only describe the word itself. It is pickled by reference, like any function.

    Attributes
    ----------
    n_features_out_ : int
        The number of distinct features seen in `fit` and `partial_fit`. Others are ignored.

    Examples
    --------
    >>> from crsklearn.features import TokenFeatures
    >>> features = TokenFeatures(
    ...     window=0, affixes=1, positions=False, gazetteers={"city": ["new york"]}
    ... )
    >>> batch = features.fit_transform([["New", "York", "sleeps"], ["Never"]])
    >>> batch
    <SequenceBatch: 2 sequences, 4 tokens, 24 features>
    >>> list(batch[0][1])  # doctest: +NORMALIZE_WHITESPACE
    ['bias', 'text[0]:York', 'lower[0]:york', 'prefix1[0]:y', 'suffix1[0]:k', 'shape[0]:Xx',
     'pattern[0]:Xxxx', 'gazetteer:city:continues']
    """

    _model_type = TokenFeaturesModel

    def __init__(
        self,
        *,
        window: int = 2,
        affixes: int = 4,
        shapes: bool = True,
        conjunctions: bool = True,
        positions: bool = True,
        gazetteers: Mapping[str, Collection[str]] | None = None,
        word_features: Callable[[str], Any] | None = None,
    ) -> None:
        store_params(locals())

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
        templates = make_templates(
            widths,
            window=int(self.window),
            affixes=int(self.affixes),
            shapes=self.shapes,
            conjunctions=self.conjunctions,
            positions=self.positions,
        )
        extractor = FeatureExtractor(
            widths=widths,
            window=int(self.window),
            templates=[[t.name or t.default_name(), *t[1:]] for t in templates],
            gazetteers={
                name: Gazetteer.of(name, phrases)
                for name, phrases in (self.gazetteers or {}).items()
            },
            vocabulary=Vocabulary(),
            words=Vocabulary(),
        )
        return self._learn(extractor, offsets, columns)

    @docs_from(fit)
    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Add the features of `X` to those already known, which keep their columns.

        The first call is a `fit`, and settles the parameters.

        Parameters
        ----------
        X : iterable of sequences of tokens
            With the same columns in every call.
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        extractor = self._current_model().extractor
        self._learn(extractor, *read_words(X, extractor.widths))
        return self

    def _learn(
        self, extractor: FeatureExtractor, offsets: NDArray[np.int64], columns: list[Any]
    ) -> SequenceBatch:
        extractor, batch = extractor.learn(offsets, columns, self.word_features)
        size = len(extractor.vocabulary)
        self._fitted_model = TokenFeaturesModel(n_features_out_=size, extractor=extractor)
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
        extractor = self._current_model().extractor
        offsets, columns = read_words(X, extractor.widths)
        return extractor.extract(offsets, columns, self.word_features, grow=False)._filtered()

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the name of each output column, such as ``lower[-1]:the``."""
        return np.array(list(self._current_model().extractor.vocabulary), dtype=object)

    def _keep_only(self, names: Vocabulary) -> None:
        """Give only these features from now on, if all of them are its own."""
        extractor = self._current_model().extractor
        if (ids := names.ids_in(extractor.vocabulary)) is None or (ids >= 0).all():
            extractor = extractor.with_vocabulary(names)
            self._fitted_model = TokenFeaturesModel(n_features_out_=len(names), extractor=extractor)

    def _check_parameters(self) -> None:
        for name in ("window", "affixes"):
            check_integer(self, name, 0, LARGEST_OFFSET)
        for name in ("shapes", "conjunctions", "positions"):
            check_flag(self, name)
        if self.gazetteers is not None and not isinstance(self.gazetteers, Mapping):
            raise TypeError("gazetteers must be None or a dict of names to lists of phrases.")
        if self.word_features is not None and not callable(self.word_features):
            raise TypeError("word_features must be None or a function of one word.")
