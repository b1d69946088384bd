"""Text in one case. Capitals are the best sign of a name, so such text needs a model of its own."""

from collections.abc import Sequence

#: Examples need that model if this share of their words are in sequences of both cases.
_MIXED = 0.25
#: A title has so many words with a capital. It leaves words of up to so many letters as they are.
_TITLE_WORDS, _SHORT_WORD = 5, 3


def is_in_one_case(words: Sequence[str]) -> bool:
    """Title case says as little about names. A single letter, such as "I", does not count."""
    text = " ".join(word for word in words if len(word) > 1)
    if text.islower() or text.isupper():
        return True
    initials = [word[0] for word in words if len(word) > _SHORT_WORD and word.isalpha()]
    return len(initials) >= _TITLE_WORDS and "".join(initials).isupper()


def have_both_cases(sequences: Sequence[Sequence[str]]) -> bool:
    texts = [(" ".join(words), len(words)) for words in sequences]
    n_mixed = sum(size for text, size in texts if text.lower() != text != text.upper())
    return n_mixed > _MIXED * sum(size for _, size in texts)


def fold_case(words: Sequence[str]) -> list[str]:
    """Spell a word as its capitals would be spelled in lower case: "Straße" as "strasse"."""
    return [word.upper().replace("İ", "I").lower() for word in words]
