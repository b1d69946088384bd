from collections.abc import Collection

from crsklearn._documents.source import Selector, Source

EVERY_KIND: int
WITH_PIECES: int
WITH_RUNS: int
WITH_LONG_ELEMENTS: int
WITHOUT_LATE_MEMBERS: int
WITHOUT_CROWDED_LINKS: int
WITHOUT_CROWDED_ATTRIBUTES: int

class CandidateTexts:
    source: Source
    def __init__(
        self,
        page: Source,
        extra: Collection[Selector],
        kinds: int = ...,
        listed: Collection[Selector] = ...,
    ) -> None: ...
    def list_kinds(self) -> list[int]: ...
    def list_extras(self) -> list[bool]: ...

def selector_of(source: Source, leaf: int) -> Selector: ...
