from collections.abc import Container, Sequence

from lxml import etree

TEXT: str
EMPTY: str
START: str

class Source:
    tags: list[str]
    attributes: list[list[tuple[str, str]]]
    parents: list[int]
    texts: list[str]
    raws: list[str]
    kinds: list[str]
    nodes: list[int]
    spaced: list[bool]
    def __init__(
        self,
        document: etree._Element | list[str],
        is_html: bool,
        extra_leaves: Container[tuple[str, str]] | None = None,
    ) -> None: ...
    def keep(self, leaves: Sequence[int]) -> None: ...

def local_name(name: str) -> str: ...
