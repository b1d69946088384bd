from collections.abc import Iterator

class Names:
    def __iter__(self) -> Iterator[str]: ...
