"""Reading a list of texts, such as lines."""

from typing import Any

from crsklearn._documents.input import PARSED
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.source import Source
from crsklearn._input.ragged import describe_value, is_sequence, to_list


class SegmentsReader(Reader):
    kind = "segments"

    @staticmethod
    def recognises(document: Any) -> bool:
        return not isinstance(document, PARSED) and is_sequence(document)

    def add(self, document: Any, place: str, source: Source) -> None:
        if not self.recognises(document):
            got = describe_value(document)
            raise TypeError(f"{place} is {got}, but a list of segments is expected.")
        root = source.add_node("", [], -1)
        for position, segment in enumerate(to_list(document)):
            if not isinstance(segment, str):
                got = describe_value(segment)
                raise TypeError(f"{place} has {got} as segment {position}, not a str.")
            source.add_text(str(segment), root)
