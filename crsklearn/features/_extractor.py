"""The fitted half of `TokenFeatures`."""

from collections.abc import Callable, Iterator
from dataclasses import InitVar, dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.model.weights import Weights
from crsklearn.features._batch import SequenceBatch
from crsklearn.features._checks import InputError
from crsklearn.features._filler import fill
from crsklearn.features._gazetteer import Gazetteer
from crsklearn.features._named import NamedReader
from crsklearn.features._numbering import sort_features, sort_names
from crsklearn.features._spellings import MARKERS
from crsklearn.features._sums import WordSums
from crsklearn.features._templates import Templates
from crsklearn.features._tokens import Tokens
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.features._word_batch import WordBatch
from crsklearn.features._words import Column


@dataclass(eq=False)
class FeatureExtractor:
    """Turns columns of words into features.

    It stores its templates rather than the parameters behind them, so a stored model keeps its
    meaning if a later release makes other templates of the same parameters.
    """

    widths: list[int]  # by column: 0 for text, else the length of its vectors
    window: int
    templates: list[Any]
    gazetteers: dict[str, Gazetteer]
    vocabulary: Vocabulary
    words: Vocabulary  # whose features are remembered from call to call
    normalises: bool = True
    #: The compiled templates of the extractor that this is a copy of.
    original: InitVar[Templates | None] = None

    def __post_init__(self, original: Templates | None) -> None:
        self.compiled = Templates(self.templates, self.vocabulary, self.words, original)
        self._sums = WeakKeyDictionary[Weights, WordSums]()

    def learn(
        self, offsets: NDArray[np.int64], columns: list[Any], word_features: Any
    ) -> tuple[Self, SequenceBatch]:
        """Return an extractor that also knows the features of these words, and those features."""
        names, words = self.vocabulary.copy(), self.words.copy()
        grown = replace(self, vocabulary=names, words=words, original=self.compiled)
        tokens = grown.extract(offsets, columns, word_features, grow=True)._tokens
        tokens = sort_features(names, tokens, len(self.vocabulary))
        sort_names(words, np.ones(len(words)))
        learned = replace(self, vocabulary=names, words=words, original=self.compiled)
        return learned, SequenceBatch._wrap(tokens, names)

    def with_vocabulary(self, names: Vocabulary) -> Self:
        """Keep only the words that these features name. The others are as well looked up anew."""
        own = [f"{form}[0]:{word}" for word in self.words for form in ("text", "lower")]
        is_named = (names.ids(own, grow=False) >= 0).reshape(-1, 2).any(axis=1)
        words = Vocabulary()
        words.adopt(self.words, np.flatnonzero(is_named))
        return replace(self, vocabulary=names, words=words, original=None)

    def extract(
        self,
        offsets: NDArray[np.int64],
        columns: list[Any],
        word_features: Callable[[str], Any] | None,
        *,
        grow: bool,
    ) -> SequenceBatch:
        if self.normalises:
            columns = [columns[0].normalised(), *columns[1:]]
        has_others = word_features is not None or self.gazetteers or any(self.widths)
        if not (grow or has_others):
            return WordBatch(self.compiled, self.vocabulary, self._sums, offsets, columns)
        rows = fill(self.compiled, offsets, columns, grow=grow)
        parts = [Tokens.from_indicators(offsets, *rows)]
        if not has_others:
            return SequenceBatch._wrap(parts[0], self.vocabulary)

        # The other features are numbered on their own at first, and then by their names.
        others = [*self._vectors(offsets, columns), *self._phrases(offsets, columns[0], grow)]
        if word_features is not None:
            others += self._custom(offsets, columns[0], word_features)
        for tokens, names in others:
            parts.append(tokens.renumber(self.vocabulary.ids(names, grow=grow)))
        return SequenceBatch._wrap(Tokens.side_by_side(parts), self.vocabulary)

    def _vectors(
        self, offsets: NDArray[np.int64], columns: list[Any]
    ) -> Iterator[tuple[Tokens, list[str]]]:
        for j, width in enumerate(self.widths):
            if width:
                names = [f"vector{j}[{k}]" for k in range(width)]
                yield Tokens.from_matrix(offsets, columns[j]), names

    def _phrases(
        self, offsets: NDArray[np.int64], column: Column, is_training: bool
    ) -> Iterator[tuple[Tokens, list[str]]]:
        one_of_each = {each.kind: each for each in self.gazetteers.values()}
        words = {kind: list(map(each.spell, column.words())) for kind, each in one_of_each.items()}
        for name, gazetteer in self.gazetteers.items():
            found = gazetteer.find(words[gazetteer.kind], column.codes(), offsets, is_training)
            indptr = np.append(0, found.sum(axis=1).cumsum(dtype=np.int64))
            tokens = Tokens.from_indicators(offsets, indptr, found.nonzero()[1].astype(np.int32))
            yield tokens, [f"gazetteer:{name}:begins", f"gazetteer:{name}:continues"]

    def _custom(
        self, offsets: NDArray[np.int64], column: Column, function: Callable[[str], Any]
    ) -> Iterator[tuple[Tokens, list[str]]]:
        names = Vocabulary()
        reader = NamedReader(names, {}, grow=True)
        reader.read([{}] * len(MARKERS))
        for word in column.words()[len(MARKERS) :]:
            features = function(word)
            try:
                reader.read([features])
            except InputError as error:
                raise bad_word_features(word, features, error) from None
        _, indptr, indices, values, blocks = reader.finish()
        by_word = Tokens.from_indicators(offsets, indptr, indices)._replace(values=values)

        codes = column.codes()
        positions = np.arange(len(codes))
        lengths = np.diff(offsets)
        starts, ends = np.repeat(offsets[:-1], lengths), np.repeat(offsets[1:], lengths)
        for shift in range(-self.window, self.window + 1):
            there = positions + shift
            inside = (starts <= there) & (there < ends)
            rows = np.where(inside, codes.take(there, mode="clip"), 0)
            yield by_word.take(rows, offsets), [f"custom[{shift}]:{name}" for name in names]
        for key, block in blocks.items():
            prefix = f"custom[0]:{key.decode(errors='backslashreplace')}"
            dimensions = [f"{prefix}[{k}]" for k in range(block.shape[1])]
            yield Tokens.from_matrix(offsets, block[codes]), dimensions

    def check_stored(self) -> None:
        sizes = [*self.widths, self.window]
        if self.widths[0] != 0 or not all(type(n) is int and n >= 0 for n in sizes):
            raise ValueError("its columns or its window are impossible")


def bad_word_features(word: str, features: Any, error: InputError) -> Exception:
    call = f"word_features({word!r})"
    if error.key is not None:
        return error.kind(f"{call}, key {error.key!r}: {error.problem}.")
    return TypeError(f"{call} must return a feature dict or a list of names, not {features!r}.")
