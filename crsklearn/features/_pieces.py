"""From words to an encoder's pieces and windows, and from the pieces' vectors back to words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray
from scipy import sparse

from crsklearn._input.ragged import join_ranges
from crsklearn._input.tokens import is_unspaced_character

#: Half of a character, which no tokenizer takes.
_SURROGATE = regex.compile(r"\p{Cs}")


class Text(NamedTuple):
    """Words as running text, which is what an encoder has learned from."""

    text: str
    starts: NDArray[np.int64]  # of the words
    ends: NDArray[np.int64]

    @classmethod
    def join(cls, words: Sequence[str]) -> "Text":
        is_character = np.array(list(map(is_unspaced_character, words)), bool)
        is_blank = np.array([not word.strip() for word in words], bool)
        gaps = np.append(False, ~(is_character[:-1] & is_character[1:] | is_blank[:-1]))
        gaps &= ~is_blank
        lengths = np.array(list(map(len, words)), np.int64)
        ends = np.cumsum(gaps + lengths)
        text = "".join(" " * gap + word for gap, word in zip(gaps.tolist(), words, strict=True))
        return cls(_SURROGATE.sub("\ufffd", text), ends - lengths, ends)

    def pooling(self, offsets: NDArray[np.int64]) -> sparse.csr_array:
        """Return a row for each word, which takes the mean of the pieces that overlap it."""
        filled = np.flatnonzero(self.starts < self.ends)
        firsts = np.searchsorted(self.ends[filled], offsets[:, 0], "right")
        lasts = np.searchsorted(self.starts[filled], offsets[:, 1], "left")
        bounds, places = join_ranges(firsts, np.where(offsets[:, 0] < offsets[:, 1], lasts, firsts))
        words = filled[places]
        shares = (1 / np.bincount(words)[words]).astype(np.float32)
        return sparse.csc_array((shares, words, bounds), (len(self.ends), len(offsets))).tocsr()


class Window(NamedTuple):
    """The pieces that are read together, and those of them whose vectors are taken from here."""

    read: slice
    taken: slice


def windows(n_pieces: int, size: int) -> Iterator[Window]:
    """Cover the pieces, so that each has an eighth of `size` on both sides, where there are any."""
    margin, first = size // 8, 0
    while first < n_pieces:
        start = max(first - margin, 0)
        stop = min(start + size, n_pieces)
        end = stop if stop == n_pieces else stop - margin
        yield Window(slice(start, stop), slice(first, end))
        first = end
