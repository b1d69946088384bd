from collections.abc import Collection

from crsklearn._documents.source import Selector, Source

EVERY_KIND: int
WITH_PIECES: int
WITH_RUNS: int
WITH_LONG_ELEMENTS: int

class CandidateTexts:
    source: Source
    def __init__(self, page: Source, extra: Collection[Selector], kinds: int = ...) -> None: ...
    def list_kinds(self) -> list[int]: ...
    def list_extras(self) -> list[bool]: ...
