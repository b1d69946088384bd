"""Reading JSON, as text or as Python's objects."""

import json
from collections import Counter
from decimal import Decimal
from typing import Any

import numpy as np

from crsklearn._documents.input import read_markup, too_deep
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.walks import add_json_document
from crsklearn._documents.source import Source

_MAX_DEPTH = 500  # Python's own parser may not go much deeper


class JsonReader(Reader):
    kind = "json"
    varies_by_site = True

    @staticmethod
    def recognises(document: Any) -> bool:
        items = document if isinstance(document, list | tuple) else [document]
        return bool(items) and all(isinstance(item, dict) for item in items)

    def add(self, document: Any, place: str, source: Source) -> None:
        is_parsed = self.recognises(document) or (isinstance(document, list) and not document)
        expected = "JSON is expected: a dict, a list of dicts, a str, bytes or a Path"
        text = "" if is_parsed else read_markup(document, place, expected)
        try:
            text = json.dumps(document, default=_as_json) if is_parsed else text
            value = json.loads(
                text.encode(errors="surrogatepass") if isinstance(text, str) else text,
                parse_int=str.encode,
                parse_float=_without_exponent,
                parse_constant=lambda name: None,
                object_pairs_hook=_without_repeats,
            )
        except RecursionError:
            raise too_deep(place, _MAX_DEPTH) from None
        except (TypeError, ValueError) as error:
            raise ValueError(f"{place} is not valid JSON: {error}.") from None
        if not isinstance(value, dict | list):
            raise ValueError(f"{place} is a single JSON value, not an object or an array.")
        add_json_document(source, value, place, _MAX_DEPTH)


def _as_json(value: object) -> Any:
    if isinstance(value, Decimal):
        return float(value)
    if not isinstance(value, np.generic | np.ndarray):
        raise TypeError(f"it holds {value!r:.40}, and JSON has no {type(value).__name__}")
    return value.tolist()


def _without_exponent(number: str) -> bytes:
    """An exponent beyond those of floats stays, since it could stand for any amount of zeros."""
    exponent = number.lower().partition("e")[2]
    return (f"{Decimal(number):f}" if 0 < len(exponent) <= 4 else number).encode()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {key!r:.40} twice")
    return found
