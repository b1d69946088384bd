"""Invented notes about people, places and firms, with their spans."""

import re
from random import Random

_SYLLABLES = ["ka", "lo", "mi", "ra", "ne", "tu", "shi", "vo", "pe", "dra", "lun", "gor"]
FORMS = [
    "{PER} lives in {LOC}.",
    "Yesterday we met {PER} at the station.",
    "The train to {LOC} was late again!",
    "Nothing happened today.",
]
NESTED = [*FORMS, "She works for <the Bank of {LOC}> these days."]
JAPANESE = ["{PER}さんは{LOC}に住んでいます。", "昨日は{PER}さんに会いました。", "何もありません。"]


def latin(r, kind):
    words = ("".join(r.choices(_SYLLABLES, k=2)).title() for _ in range(r.randint(1, 2)))
    return " ".join(words)


def kanji(r, kind):
    return "".join(r.choices("山川田中村木林森石井", k=r.randint(2, 3))) + "市" * (kind == "LOC")


def notes(n_texts, seed=0, forms=FORMS, name=latin, gaps=(" ", "\n")):
    """Each text has up to three sentences. Angle brackets in a form hold an ORG."""
    r, texts, spans = Random(seed), [], []
    for _ in range(n_texts):
        text, own = "", []
        for form in r.choices(forms, k=r.randint(1, 3)):
            text += r.choice(gaps)
            for part in re.split(r"(\{\w+\}|[<>])", form):
                if part == "<":
                    opened = len(text)
                elif part == ">":
                    own.append((opened, len(text), "ORG"))
                elif part.startswith("{"):
                    word = name(r, part[1:-1])
                    own.append((len(text), len(text) + len(word), part[1:-1]))
                    text += word
                else:
                    text += part
        texts.append(text)
        spans.append(sorted(own))
    return texts, spans
