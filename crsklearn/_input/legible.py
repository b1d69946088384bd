"""Users' text, made safe to show."""

import re

# Controls, line separators, lone surrogates, and marks that would turn the text around them.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """Spell as an escape each character that a terminal or a browser would obey, drop or refuse."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
