"""Joining a price with its raised cents, as in $12<sup>99</sup>."""

import regex

from crsklearn._documents.source import TEXT, Source
from crsklearn._documents.values.digits import with_cents
from crsklearn._documents.values.locales import decimal_mark

_WHOLE = regex.compile(r"(?r)\d[\d.,]{0,20}\Z")
_CENTS = regex.compile(r"[.,]?(\d\d(?: ?\p{Sc})?)")
_HAS_CENTS = regex.compile(r"[.,]\d\d?\Z")
_CURRENCY = regex.compile(r"\p{Sc}")


def join_raised_cents(source: Source) -> None:
    """Without a currency beside them, such digits are rather a power or a footnote."""
    short = {text: _CENTS.fullmatch(text) for text in source.texts if 1 < len(text) < 6}
    if not any(short.values()):
        return
    texts, joined = source.texts, set()
    leaves = [leaf for leaf, kind in enumerate(source.kinds) if kind == TEXT]
    for at, leaf in enumerate(leaves[1:], 1):
        if not (cents := short.get(texts[leaf])):
            continue
        before, tag = leaves[at - 1], source.tags[source.nodes[leaf]]
        # A style sheet may raise any element, but only one that touches the price is taken so.
        is_raised = tag == "sup" or (not source.spaced[leaf] and tag in source.semantics.inline)
        whole = (
            is_raised
            and source.block_of(leaf) == source.block_of(before)
            and _WHOLE.search(texts[before])
        )
        if not whole or _HAS_CENTS.search(whole[0]):
            continue
        ahead = texts[leaves[at - 2]][-2:] * (at > 1) + texts[before][: whole.start()]
        behind = texts[leaves[at + 1]][:1] if at + 1 < len(leaves) else ""
        if _CURRENCY.search(ahead[-2:] + cents[1] + behind):
            # Most languages that put the currency last have a decimal comma.
            mark = decimal_mark(source.language) or ("." if _CURRENCY.search(ahead[-2:]) else ",")
            text = texts[before][: whole.start()] + with_cents(whole[0], cents[1], mark)
            texts[before] = source.raws[before] = text
            joined.add(leaf)
    if joined:
        source.keep([leaf for leaf in range(len(texts)) if leaf not in joined])
