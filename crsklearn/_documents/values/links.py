"""Making links absolute, by the rules of the WHATWG's URL standard."""

import re
from collections.abc import Hashable, Iterable, Iterator
from functools import reduce
from itertools import product
from urllib.parse import unquote

from ada_url import join_url

from crsklearn._documents.source import Source
from crsklearn._documents.values.conversion import COPY, Conversion
from crsklearn._documents.values.operations import Operation
from crsklearn._documents.values.proposals import propose

_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.IGNORECASE)
_ABSOLUTE = re.compile(rf"({_SCHEME.pattern})//[^/?#]+", re.IGNORECASE)
_QUOTED_LINK = re.compile(r"""[(=] ?['"](/[^'"]+)['"]""")  # as in onclick="open('/a.pdf')"
_WORD = re.compile(r"[^\W_]+")
#: Stands for a folder of the page's address that the examples do not name.
_FOLDER = "_/"


class Link(Conversion):
    """A link made absolute, by the page's bases and as much of its address as the examples show.

    That may be only "https:" or "https://shop.example". Links that need more are left out.
    `encodes` says whether spaces and other such characters are written with a percent sign.
    """

    makes = "link"

    def apply(self, source: Source, leaf: int) -> tuple[str, ...]:
        inner, address, encodes = self.arguments
        links = [source.raws[leaf].strip()] if inner == COPY else inner.apply(source, leaf)
        bases = source.bases_of(leaf)
        return tuple(filter(None, (_resolve(address, bases, link, encodes) for link in links)))

    @classmethod
    def propose(cls, value: str, source: Source, leaf: int) -> Iterator[Operation]:
        text, root = source.texts[leaf], _ABSOLUTE.match(value)
        assert root is not None
        quoted = _QUOTED_LINK.search(text)
        link = quoted[1] if quoted else text
        inners = propose(link, text, text, is_fixed=False) if quoted else [COPY]
        if bases := source.bases_of(leaf):
            address = "" if any(map(_ABSOLUTE.match, bases)) else root[0]
        elif link.startswith("/"):
            address = root[1] if link.startswith("//") else root[0]
        else:
            tail = re.sub(r"^(?:\.\.?/)+", "", link)
            folder = (
                value.removesuffix(tail) if tail in value else unquote(value).removesuffix(tail)
            )
            address = folder + _FOLDER * link[: len(link) - len(tail)].count("..")
        for inner, encodes in product(inners, (True, False)) if address != value else ():
            if value in (operation := cls(inner, address, encodes)).apply(source, leaf):
                yield operation

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        words = _last_words(value) if _ABSOLUTE.match(value) else ()
        return [words[-size:] for size in (1, 2, 3) if words]

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        quoted = _QUOTED_LINK.search(text)
        return [_last_words(quoted[1] if quoted else text)]


def _last_words(link: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unquote(link[-300:]))[-3:])


def _resolve(address: str, bases: list[str], link: str, encodes: bool) -> str | None:
    """Try two pages that the address could be of. If they disagree, the link needs more of it."""
    if not link or link.lower().startswith(("#", "javascript:")):
        return None
    if not encodes and _SCHEME.match(link):
        return link
    parts = [address, *bases, link]
    # What is encoded already must be so after decoding.
    address, *links = parts if encodes else [each.replace("%", "%25") for each in parts]
    try:
        found = {reduce(join_url, links, _page(address, filler)) for filler in ("http", "https")}
    except ValueError:  # such as a bracket in the host
        return None
    return None if len(found) > 1 else found.pop() if encodes else unquote(found.pop())


def _page(address: str, filler: str) -> str:
    """Fill in what is not known of a page's address."""
    root, path = _ABSOLUTE.match(address), f"/{filler}" * 16
    if not root:
        return f"{address or filler + ':'}//{filler}{path}"
    if address == root[0]:
        return address + path
    return re.sub(f"(?<=/){_FOLDER}(?=(?:{_FOLDER})*$)", f"{filler}/", address)
