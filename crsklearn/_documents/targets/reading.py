"""Reading targets into elements, along with how to write predictions that look like them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from crsklearn._documents.input import PARSED, RAW, describe, read_documents
from crsklearn._documents.source import local_name
from crsklearn._documents.targets.element import Element, TargetFormat
from crsklearn._documents.targets.json_reader import read_json
from crsklearn._documents.targets.json_writer import ITEM, ROOT
from crsklearn._documents.targets.xml_reader import read_xml
from crsklearn._input.ragged import describe_value

_XML_TYPES = RAW + PARSED
_JSON_TYPES = (Mapping, list, tuple, np.ndarray)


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
    return read_json(targets, places) if is_json else read_xml(targets, places)
