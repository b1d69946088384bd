"""The parts that only models of stored format 1 have. Importing them lets such models load."""

import re
from typing import Any

from lxml import etree

from crsklearn._compat.format1_html import parse_html
from crsklearn._documents.input import PARSED, plain_copy, read_markup
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.walks import add_xml, attributes_of
from crsklearn._documents.readers.xml import parse_source
from crsklearn._documents.source import Source, local_name
from crsklearn._documents.values.digits import ASCII_SIGNS
from crsklearn._documents.values.operations import Operation, name_index
from crsklearn._documents.values.scalars import canonical_number
from crsklearn.features._gazetteer import Gazetteer

_NUMERALS = {
    mark: re.compile(
        rf"""
        (?: (?<![\w{mark}]) - )?
        (?: \d{{1,3}} (?: [{grouping}'\ ] \d{{3}} )+ (?!\d)  # in thousands
          | \d\d? (?: [{grouping}] \d\d )+ [{grouping}] \d{{3}} (?!\d)  # in lakhs
          | \d+
        )
        (?: [{mark}] \d+ )?
        """,
        re.VERBOSE,
    )
    for mark, grouping in (".,", ",.")
}


class Numeral(Operation):
    def pieces(self, text: str, raw: str) -> tuple[str, ...]:
        mark, canonical, index = self.arguments
        found = _NUMERALS[mark].findall(text if text.isascii() else text.translate(ASCII_SIGNS))
        if not -len(found) <= index < len(found):
            return ()
        kept = {"-": "-", mark: "."}
        numeral = "".join(str(int(c)) if c.isdecimal() else kept.get(c, "") for c in found[index])
        return (str(canonical_number(numeral)) if canonical else numeral,)

    def __str__(self) -> str:
        mark, canonical, index = self.arguments
        notes = " with a decimal comma" * (mark == ",") + " and keep its zeros" * (not canonical)
        return f"read {name_index('number', index)}{notes}"


class Format1XmlReader(Reader):
    """It drops namespaces, and lets any number of attributes describe an element."""

    kind = "xml of format 1"

    def add(self, document: Any, place: str, source: Source) -> None:
        add_xml(source, root := self._parse(document, place), local_name)
        source.attributes[:] = (tuple(attributes_of(each)) for each in root.iter(etree.Element))

    def _parse(self, document: Any, place: str) -> etree._Element:
        return parse_source(document, place)


class Format1HtmlReader(Format1XmlReader):
    kind = "html of format 1"

    def _parse(self, document: Any, place: str) -> etree._Element:
        if isinstance(document, PARSED):
            root = plain_copy(document, place)
        else:
            root = parse_html(read_markup(document, place), place)
        for code in list(root.iter("{*}script", "{*}style")):
            code.text, code[:] = None, []
        return root


class Format1Gazetteer(Gazetteer):
    """Its phrases were split at spaces alone."""

    kind = "phrases of format 1"

    def spell(self, word: str) -> str:
        return word.lower()
