from collections.abc import Collection

from crsklearn._documents.source import Selector, Source

EVERY_KIND: int

class CandidateTexts:
    source: Source
    def __init__(self, page: Source, extra: Collection[Selector], kinds: int = ...) -> None: ...
    def list_kinds(self) -> list[int]: ...
