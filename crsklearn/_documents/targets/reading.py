"""Reading targets into elements, along with how to write predictions that look like them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

from crsklearn._documents.readers.choice import read_documents
from crsklearn._documents.readers.xml import describe
from crsklearn._documents.source import local_name
from crsklearn._documents.targets.element import Element, TargetValue
from crsklearn._documents.targets.json_reader import read_json
from crsklearn._documents.targets.json_writer import ITEM, ROOT, JsonFormat
from crsklearn._documents.targets.xml_reader import XmlFormat, read_xml
from crsklearn._input.ragged import describe_value

_XML_TYPES = (str, bytes, Path, etree._Element, etree._ElementTree)
_JSON_TYPES = (Mapping, list, tuple, np.ndarray)


class TargetFormat:
    """What the examples showed about the form of a target, and its elements do not hold."""

    def __init__(self, form: XmlFormat | JsonFormat) -> None:
        self._form = form
        self.is_json = isinstance(form, JsonFormat)

    def write(self, root: Element) -> str | dict[str, Any] | list[Any]:
        """Return a tree as an XML string, or as dicts and lists."""
        return self._form.write(root)

    def values(self, root: Element) -> Iterator[TargetValue]:
        return self._form.values(root)

    @property
    def prefixes(self) -> dict[str, str]:
        return self._form.prefixes if isinstance(self._form, XmlFormat) else {}

    def to_state(self) -> dict[str, Any]:
        """Return the format as plain dicts, lists and strings."""
        return {"json" if self.is_json else "xml": self._form.to_state()}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> TargetFormat:
        """Undo `to_state`."""
        if "json" in state:
            return cls(JsonFormat.from_state(state["json"]))
        return cls(XmlFormat(**state["xml"]))


def name_tag(tag: str) -> str:
    """Say a tag of a target as its user knows it."""
    if tag.startswith("@"):
        return "@" + local_name(tag[1:])
    return {ROOT: "record", ITEM: "item"}.get(tag) or local_name(tag).removeprefix("$")


def read_targets(y: Any, name: str = "y") -> tuple[list[Element], TargetFormat]:
    """Read targets that are all XML or all JSON-like. Errors call the argument `name`."""
    targets = read_documents(y, name)
    places = [describe(target, index, name) for index, target in enumerate(targets)]
    is_json = bool(targets) and isinstance(targets[0], _JSON_TYPES)
    for target, place in zip(targets, places, strict=True):
        if target is ...:
            raise TypeError(
                f"{place} is `...`, which belongs in a list of rows. {name} has one target for "
                "each document, so for a single page pass [rows]."
            )
        if not isinstance(target, _XML_TYPES + _JSON_TYPES):
            raise TypeError(
                f"{place} is {describe_value(target)}. A target is XML (a str, bytes, a "
                "pathlib.Path or an lxml element), or a dict or list."
            )
        if isinstance(target, _JSON_TYPES) != is_json:
            raise TypeError(
                f"{place} is {describe_value(target)}, unlike document 0. "
                "Targets must be all XML, or all dicts and lists."
            )
    roots, form = read_json(targets, places) if is_json else read_xml(targets, places)
    return roots, TargetFormat(form)
