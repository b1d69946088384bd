from collections.abc import Callable

from lxml import etree
from selectolax.lexbor import LexborNode

from crsklearn._documents.source import Source

def add_html(source: Source, root: LexborNode, place: str, sets_hidden_apart: bool) -> None: ...
def add_xml(source: Source, root: etree._Element, shorten: Callable[[str], str]) -> None: ...
def attributes_of(element: etree._Element) -> list[tuple[str, str]]: ...
