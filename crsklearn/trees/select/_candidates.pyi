from collections.abc import Collection

from crsklearn._documents.source import Source

EVERY_SORT: int
BREAKS: frozenset[tuple[str, str]]

class Runs:
    source: Source
    def __init__(
        self,
        page: Source,
        extra_leaves: Collection[tuple[str, str]] | None = None,
        sorts: int = ...,
    ) -> None: ...
    def list_sorts(self) -> list[int]: ...
