"""Text in one case. Capitals are the best sign of a name, so such text needs a model of its own."""

from collections.abc import Sequence

#: Examples need that model if this share of their words are in sequences of both cases.
_MIXED = 0.25


def is_in_one_case(words: Sequence[str]) -> bool:
    text = " ".join(words)
    return text.islower() or text.isupper()


def have_both_cases(sequences: Sequence[Sequence[str]]) -> bool:
    texts = [(" ".join(words), len(words)) for words in sequences]
    n_mixed = sum(size for text, size in texts if text.lower() != text != text.upper())
    return n_mixed > _MIXED * sum(size for _, size in texts)


def fold_case(words: Sequence[str]) -> list[str]:
    """Go through capitals, since they do not tell "ß" from "ss", or Turkish's two kinds of i."""
    return [word.upper().replace("İ", "I").lower() for word in words]
