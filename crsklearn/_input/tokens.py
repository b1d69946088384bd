"""Splitting text of any script into tokens, and spelling alike those that read the same."""

import unicodedata

import regex

#: These scripts put no space between words, or join particles to them, as Korean does.
UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Line_Break=SA}]"
LETTER, _DIGIT = rf"[\p{{L}}--{UNSPACED}]", r"\p{N}"
#: Marks and joiners belong to the letter before them, and a soft hyphen does not end a word.
_WITHIN = r"[\p{M}\u200c\u200d\u00ad]"
#: A character as a reader sees it, such as a whole emoji. \X alone is quadratic in a run of flags.
GRAPHEME = r"(?:\p{Regional_Indicator}{2}|\X)"
_CHARACTER = rf"(?![\s\p{{Cf}}\p{{Cc}}]){GRAPHEME}"

#: Soft hyphens, marks of direction and their like.
INVISIBLE = r"\p{Default_Ignorable_Code_Point}"
#: A line may end at a soft hyphen, within a word.
_UNSEEN = rf"\xad\r?\n[ \t]*+|{INVISIBLE}"
_OF_WORD = rf"[{LETTER}{_DIGIT}\p{{M}}]"

#: A run of letters and digits, or else one character. Where characters are tokens, so is a space
#: between two: nothing else would show it. Korean's lines end in place of such spaces.
TOKEN = (
    rf"(?V1)[{LETTER}{_DIGIT}]{_OF_WORD}*+(?:(?:{_UNSEEN})++{_OF_WORD}++)*+"
    rf"|(?!{INVISIBLE}){_CHARACTER}"
    rf"|(?<={UNSPACED}\p{{M}}*)\p{{Zs}}++(?={UNSPACED})|(?<=\p{{Hangul}})\s++(?=\p{{Hangul}})"
)
_INVISIBLE = regex.compile(_UNSEEN)
_FINE_TOKEN = regex.compile(rf"(?V1){LETTER}[{LETTER}{_WITHIN}]*|{_DIGIT}+|{_CHARACTER}")
_UNSPACED_CHARACTER = regex.compile(rf"(?={UNSPACED})\X")


def normalise(word: str) -> str:
    """Undo what only changes the look of a word, such as ligatures and full-width letters."""
    return word if word.isascii() else unicodedata.normalize("NFKC", _INVISIBLE.sub("", word))


def split_finely(text: str) -> list[str]:
    """Split wherever a usual tokenizer might."""
    return [text] if text.isascii() and text.isalpha() else _FINE_TOKEN.findall(text)


def is_unspaced_character(token: str) -> bool:
    """Tell whether it is one character of a script in which `TOKEN` takes each for itself."""
    return not token.isascii() and _UNSPACED_CHARACTER.fullmatch(token) is not None
