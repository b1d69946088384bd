"""The base of the operations that write a value in another form than its source does."""

from collections.abc import Hashable, Iterable, Iterator
from enum import IntEnum
from typing import Any, ClassVar

from crsklearn._documents.source import TEXT, Source
from crsklearn._documents.values.operations import Copy, Operation

COPY = Copy()


class Stage(IntEnum):
    """When the alignment looks for the leaves that a conversion could take to a value."""

    ALWAYS = 0
    IF_MISSING = 1  # no leaf has the value as it stands
    LAST = 2  # nor do several leaves spell it


class Conversion(Operation):
    """Converts each piece of another operation, which is its first argument.

    A subclass implements `convert`, which also gets the other arguments, and `guess`. To let the
    alignment find its leaves, it gives a value and the texts that lead to it a key in common.
    """

    stage: ClassVar[Stage] = Stage.IF_MISSING
    #: The kind of its values. A field of a record takes only the kinds that its examples have.
    makes: ClassVar[str] = "text"
    #: How many different values must bear it out.
    least_values = 1
    #: Which argument, if any, is a convention that sites differ in, such as the decimal mark.
    convention_at: ClassVar[int | None] = None
    #: Whether its last argument lets a page overrule that.
    can_follow_page: ClassVar[bool] = False

    def convert(self, text: str, source: Source, /, *arguments: Any, **unused: Any) -> str | None:
        """Return None rather than a value that may be wrong."""
        raise NotImplementedError

    @classmethod
    def guess(cls, value: str, text: str, source: Source) -> Iterable[tuple[Any, ...]]:
        """Give the arguments with which `text` might become `value`. They need not all work."""
        raise NotImplementedError

    @classmethod
    def value_keys(cls, value: str) -> Iterable[Hashable]:
        """Give none if the value is not of the kind that this conversion makes."""
        raise NotImplementedError

    @classmethod
    def text_keys(cls, text: str, source: Source) -> Iterable[Hashable]:
        return cls.value_keys(text)

    @classmethod
    def clue(cls, value: str) -> str:
        """Give digits that every text which converts to `value` has. Other texts are skipped."""
        return ""

    def describe(self) -> str:
        """Say what it does, for a trace."""
        return f"convert by {type(self).__name__}({', '.join(map(repr, self.arguments[1:]))})"

    def __str__(self) -> str:
        return (
            "" if self.arguments[0] == COPY else f"{self.arguments[0]}, then "
        ) + self.describe()

    def apply(self, source: Source, leaf: int) -> tuple[str, ...]:
        inner, *arguments = self.arguments
        pieces = [self.convert(piece, source, *arguments) for piece in inner.apply(source, leaf)]
        return tuple(piece for piece in pieces if piece)

    @classmethod
    def propose(cls, value: str, source: Source, leaf: int) -> Iterator[Operation]:
        for arguments in cls.guess(value, source.texts[leaf], source):
            # The page's own convention would bear out any other.
            fixed = (*arguments[:-1], False) if cls.can_follow_page else arguments
            if value in cls(*fixed).apply(source, leaf):
                is_same = fixed == arguments or value in cls(*arguments).apply(source, leaf)
                yield cls(*(arguments if is_same else fixed))


def kind_of(operation: Operation) -> str:
    return operation.makes if isinstance(operation, Conversion) else "text"


def with_convention_of(model: Operation, operation: Operation) -> Operation:
    """Return `operation` as it would read under the convention of `model`, if both have one."""
    if not (isinstance(model, Conversion) and isinstance(operation, Conversion)):
        return operation
    arguments = list(operation.arguments)
    if model.convention_at is None:
        return with_convention_of(model.arguments[0], operation)
    if operation.convention_at is None:
        arguments[0] = with_convention_of(model, arguments[0])
    elif operation.makes == model.makes:
        arguments[operation.convention_at] = model.arguments[model.convention_at]
    return type(operation)(*arguments)


def convention_of_page(taught: str, of_language: str, shown: set[str]) -> str | None:
    """Choose the decimal mark or order of dates for a page, or None if it is in doubt.

    `shown` has those that the page's own values leave no doubt about. The examples are overruled
    only by the page's language, and only if those values agree.
    """
    claims = shown or {of_language} - {""}
    if not claims or taught in claims:
        return taught
    return of_language if claims == {of_language} else None


def short_texts(source: Source) -> Iterator[str]:
    """Give the texts that show a page's own conventions. Prose may quote those of others."""
    pairs = zip(source.texts, source.kinds, strict=True)
    return (text for text, kind in pairs if kind == TEXT and len(text) < 100)


def nth(found: Any, index: int) -> Any:
    """Return an item, or None if there are too few. A negative index counts from the end."""
    return found[index] if -len(found) <= index < len(found) else None


def indices_of(found: Any, most: int = 8) -> list[int]:
    """List the indices by which the first and the last few items can be taken."""
    size = min(len(found), most)
    return [*range(size), *range(-1, -size - 1, -1)]
