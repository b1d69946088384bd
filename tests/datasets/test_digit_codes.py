import numpy as np
from sklearn.datasets import load_digits

from crsklearn.datasets import load_digit_codes


def originals(X, y):
    """Find the images that the tokens can only have come from, checking their labels."""
    pixels, digits = load_digits(return_X_y=True)
    found = set()
    for token, label in zip(np.vstack(X) * 16, np.concatenate(y), strict=True):
        (matches,) = np.nonzero((pixels[:, token > 0] == token[token > 0]).all(axis=1))
        assert label in digits[matches]
        if len(matches) == 1:
            found.add(matches[0])
    return found


def test_tokens_are_real_digits_and_no_image_is_on_both_sides():
    X_train, X_test, y_train, y_test = load_digit_codes()
    train, test = originals(X_train[:300], y_train[:300]), originals(X_test[:300], y_test[:300])
    assert min(len(train), len(test)) > 600
    assert train.isdisjoint(test)


def test_both_sides_spell_the_same_ragged_codes():
    _, _, y_train, y_test = load_digit_codes()
    codes = set(map(tuple, y_train))
    assert codes == set(map(tuple, y_test))
    assert len(codes) == 20
    assert set(map(len, codes)) == {4, 5, 6, 7, 8}


def test_the_seed_decides_the_data():
    first, again, other = (np.vstack(load_digit_codes(random_state=s)[1]) for s in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
