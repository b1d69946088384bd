from collections.abc import Collection, Mapping, Sequence

from lxml import etree
from selectolax.lexbor import LexborNode

TEXT: str
EMPTY: str
START: str
DATA: str
CARRIED: str

class TooDeep(ValueError): ...

class Source:
    tags: list[str]
    attributes: list[list[tuple[str, str]]]
    parents: list[int]
    texts: list[str]
    raws: list[str]
    kinds: list[str]
    nodes: list[int]
    spaced: list[bool]
    is_html: bool
    has_namespaces: bool
    language: str
    base: str
    def __init__(
        self, is_html: bool, extra_leaves: Collection[tuple[str, str]] | None = None
    ) -> None: ...
    def read_segments(self, segments: list[str]) -> None: ...
    def read_lxml(self, root: etree._Element, names: Mapping[str, str] | None) -> None: ...
    def read_html(self, root: LexborNode, max_depth: int) -> None: ...
    def keep(self, leaves: Sequence[int]) -> None: ...
    def without_leaves(self) -> Source: ...
    def carry(self, repeats: dict[int, list[int]]) -> list[int]: ...
    def subtree_ends(self) -> list[int]: ...
    def home(self, leaf: int) -> tuple[int, str]: ...
    def common_ancestor(self, one: int, other: int) -> int: ...

def local_name(name: str) -> str: ...
