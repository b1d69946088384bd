"""Two texts as HTML, with what sets each apart from the other marked."""

import re
from difflib import SequenceMatcher
from itertools import takewhile

from crsklearn.inspection._comparison import as_html

_TOKEN = re.compile(r"\w+|.", re.DOTALL)
#: Matching takes quadratic time, so beyond this only the common start and end are found.
_MOST_TOKENS = 2000
_CONTEXT = 40  # characters on each side of a difference


def mark_differences(found: str, expected: str) -> tuple[str, str]:
    """What they share is shortened, so that a difference shows however long they are."""
    one, other = _TOKEN.findall(found), _TOKEN.findall(expected)
    start = _n_shared(one, other)
    n_last = _n_shared(one[start:][::-1], other[start:][::-1])
    first, last = _shortened(one[:start]), _shortened(one[len(one) - n_last :])
    one, other = one[start : len(one) - n_last], other[start : len(other) - n_last]
    steps = [("replace", 0, len(one), 0, len(other))]
    if max(len(one), len(other)) <= _MOST_TOKENS:
        steps = list(SequenceMatcher(str.isspace, one, other).get_opcodes())
    left, right = [first], [first]
    for step, a, b, c, d in steps:
        is_shared = step == "equal"
        left.append(_shortened(one[a:b]) if is_shared else _marked("del", one[a:b]))
        right.append(left[-1] if is_shared else _marked("ins", other[c:d]))
    return "".join([*left, last]), "".join([*right, last])


def _n_shared(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _shortened(tokens: list[str]) -> str:
    text = "".join(tokens)
    return as_html(text if len(text) < 3 * _CONTEXT else f"{text[:_CONTEXT]} … {text[-_CONTEXT:]}")


def _marked(tag: str, tokens: list[str]) -> str:
    return f"<{tag}>{as_html(''.join(tokens))}</{tag}>" if tokens else ""
