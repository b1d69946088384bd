"""Text in one case. Capitals are the best sign of a name, so such text needs a model of its own."""

#: Examples need that model if this share of their words are in sequences of both cases.
cdef double MIXED = 0.25

cdef enum:
    # A title has so many words with a capital. It leaves those of up to so many letters alone.
    TITLE_WORDS = 5
    SHORT_WORD = 3


def is_in_one_case(list words not None):
    """Title case says as little about names. A single letter, such as "I", does not count."""
    cdef bint has_small = False, has_capital = False
    cdef str word
    cdef Py_UCS4 letter
    cdef list initials = []
    for word in words:
        for letter in word if len(word) > 1 else "":
            has_small |= letter.islower() or letter.istitle() and not letter.isupper()
            has_capital |= letter.isupper() or letter.istitle()
        if len(word) > SHORT_WORD and word.isalpha():
            if has_capital and (<Py_UCS4>word[0]).islower():
                return False
            initials.append(word[0])
    return has_small != has_capital or len(initials) >= TITLE_WORDS and "".join(initials).isupper()


def have_both_cases(sequences):
    texts = [(" ".join(words), len(words)) for words in sequences]
    n_mixed = sum([size for text, size in texts if text.lower() != text != text.upper()])
    return n_mixed > MIXED * sum([size for _, size in texts])


def fold_case(words):
    """Spell a word as its capitals would be spelled in lower case: "Straße" as "strasse"."""
    return [word.upper().replace("İ", "I").lower() for word in words]
