"""A sequence labelling task made from the handwritten digits that ship with scikit-learn."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.utils import check_random_state

Images = NDArray[np.float32]

_N_CODES = 20
_SHORTEST, _LONGEST = 4, 8
_N_TRAIN, _N_TEST = 1000, 500
_FULL_INK = 16
# Clean digits are so easy to read one by one that context would have little left to add.
_ERASED_SHARE = 0.3


def load_digit_codes(
    *, random_state: int | np.random.RandomState | None = 0
) -> tuple[list[Images], list[Images], list[list[int]], list[list[int]]]:
    """Load handwritten codes, in which a digit's neighbours help to read it.

    Each sequence spells one of 20 codes of 4 to 8 digits. Its tokens are real 8 x 8 images from
    `sklearn.datasets.load_digits`, with 30% of the pixels erased at random. The 1,000 training
    and 500 test sequences share their codes, but no image. Nothing is downloaded.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Decides the codes, the split of the images and the erased pixels.

    Returns
    -------
    X_train, X_test : list of ndarray of shape (n_digits, 64)
        The pixels of each code, from 0 to 1.
    y_train, y_test : list of lists of int
        The digits of each code.

    Examples
    --------
    >>> from crsklearn.datasets import load_digit_codes
    >>> X_train, X_test, y_train, y_test = load_digit_codes()
    >>> len(X_train), len(X_test)
    (1000, 500)
    >>> X_train[0].shape == (len(y_train[0]), 64)
    True
    """
    rng = check_random_state(random_state)
    lengths = rng.randint(_SHORTEST, _LONGEST + 1, size=_N_CODES)
    codes = [rng.randint(10, size=length).tolist() for length in lengths]
    y_train = [list(codes[i]) for i in rng.randint(_N_CODES, size=_N_TRAIN)]
    y_test = [list(codes[i]) for i in rng.randint(_N_CODES, size=_N_TEST)]

    pixels, digits = load_digits(return_X_y=True)
    images = (pixels / _FULL_INK).astype(np.float32)
    train_images, test_images, train_digits, test_digits = train_test_split(
        images, digits, test_size=0.5, stratify=digits, random_state=rng
    )
    X_train = _write(y_train, train_images, train_digits, rng)
    X_test = _write(y_test, test_images, test_digits, rng)
    return X_train, X_test, y_train, y_test


def _write(
    codes: list[list[int]], images: Images, digits: NDArray[np.int_], rng: np.random.RandomState
) -> list[Images]:
    """Spell each code with images drawn at random, and erase some of their pixels."""
    examples_of = [np.flatnonzero(digits == digit) for digit in range(10)]
    written = []
    for code in codes:
        sequence = images[[rng.choice(examples_of[digit]) for digit in code]]
        sequence[rng.random_sample(sequence.shape) < _ERASED_SHARE] = 0
        written.append(sequence)
    return written
