"""Spelling the digits and signs of any script in ASCII, so that one grammar reads them all."""

from unicodedata import decimal

import regex

ASCII_SIGNS = str.maketrans(
    {
        "\N{MINUS SIGN}": "-",
        "\N{RIGHT SINGLE QUOTATION MARK}": "'",
        "\N{ARABIC DECIMAL SEPARATOR}": ".",
        "\N{ARABIC THOUSANDS SEPARATOR}": ",",
        "\N{FULLWIDTH FULL STOP}": ".",
    }
)
_SIGNS = ASCII_SIGNS | str.maketrans("\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH COLON}", "-:")
_FOREIGN = regex.compile(
    rf"""[[\d\p{{Bidi_Control}}{"".join(map(chr, _SIGNS))}]--[0-9]]
       | (?<=\d) (?P<comma>[\uff0c\u060c\u2e41]) (?=\d{{3}}(?!\d))""",
    regex.VERBOSE | regex.V1,
)
_INSIGNIFICANT = bytes(set(range(128)) - set(b"123456789"))


def normalise(text: str) -> str:
    """The marks of writing direction are dropped. All else keeps its place."""
    return text if text.isascii() else _FOREIGN.sub(_in_ascii, text)


def significant_digits(text: str) -> str:
    """Give its digits other than 0, which no way of writing a number changes."""
    return normalise(text).encode("ascii", "ignore").translate(None, _INSIGNIFICANT).decode()


def with_cents(whole: str, cents: str, usual_mark: str) -> str:
    """Join the two parts of a price by a mark that does not group the first."""
    if whole.endswith((".", ",")):
        return whole + cents
    return whole + ("," if "." in whole else "." if "," in whole else usual_mark) + cents


def _in_ascii(match: regex.Match[str]) -> str:
    return "," if match["comma"] else str(decimal(match[0], _SIGNS.get(ord(match[0]), "")))
