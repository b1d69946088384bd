"""Texts that hold HTML, as those of feeds and scripts do."""

import re
from html import unescape

from lxml.html import defs

from crsklearn._documents.semantics import HTML

_ENTITY = re.compile(r"&#?\w{1,32};")
_TAG = re.compile(r"</?([a-zA-Z]\w*+)(?:\s[^<>]*+)?/?>")
_HIDDEN = re.compile(r"<!--[^<>]*+-->|<(script|style)\b[^<>]*+>[^<]*+</\1>", re.IGNORECASE)
# Style sheets nearly always set a label apart from what follows it.
_JOINING = HTML.inline - {"label"}


def plain_lines(text: str) -> list[str]:
    """Drop its tags and entities, and split it at line breaks and at the tags of blocks."""
    for _ in range(2 if "&" in text or "<" in text else 0):  # what is escaped once is often twice
        text = _TAG.sub(_without_tag, _HIDDEN.sub(" ", text))
        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    return [" ".join(words) for line in text.splitlines() if (words := line.split())]


def _without_tag(tag: re.Match[str]) -> str:
    """What HTML has no tag for is text, as in List<String>."""
    name = tag[1].lower()
    return "" if name in _JOINING else "\n" if name in defs.tags else tag[0]
