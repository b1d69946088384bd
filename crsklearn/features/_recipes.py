"""Which templates the parameters of `TokenFeatures` stand for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Template(NamedTuple):
    """Gives each token one feature, made of `length` adjacent words."""

    name: str = ""
    column: int = 0
    anchor: str = "token"
    form: str = "text"
    cut: int = 0  # keeps the first `cut` characters, the last `-cut`, or with 0 all
    offset: int = 0
    length: int = 1

    def default_name(self) -> str:
        kind = f"column{self.column}" if self.column else self.form
        if self.cut:
            kind = f"{'prefix' if self.cut > 0 else 'suffix'}{abs(self.cut)}"
        return "|".join(f"{kind}[{self.offset + i}]" for i in range(self.length))


def make_templates(
    widths: list[int],
    *,
    window: int,
    affixes: int,
    shapes: bool,
    conjunctions: bool,
    positions: bool,
) -> Iterator[Template]:
    """`widths` has 0 for each column of text."""
    offsets = range(-window, window + 1)
    near = [offset for offset in offsets if abs(offset) <= 1]

    def runs(column: int, form: str, offsets: Sequence[int], length: int) -> Iterator[Template]:
        """A template for each `length` adjacent offsets."""
        if length == 1 or conjunctions:
            for offset in offsets[: max(len(offsets) - length + 1, 0)]:
                yield Template(column=column, form=form, offset=offset, length=length)

    yield Template("bias", length=0)
    yield Template()
    yield from runs(0, "lower", offsets, 1)
    yield from runs(0, "lower", offsets, 2)
    for length in range(1, affixes + 1):
        yield Template(form="lower", cut=length)
        yield Template(form="lower", cut=-length)
    if affixes:
        for offset in filter(None, near):
            yield Template(form="lower", cut=-min(affixes, 3), offset=offset)
    if shapes:
        yield from runs(0, "shape", near if conjunctions else offsets, 1)
        yield from runs(0, "shape", offsets, 3)
        yield Template(form="pattern")
    if positions:
        for anchor in ("from_start", "from_end", "tenth"):
            yield Template(anchor, anchor=anchor)
        for anchor in ("punctuated_before", "punctuated_after"):
            yield Template(anchor, anchor=anchor, form="shape")
    for j, width in enumerate(widths):
        if j and not width:
            yield from runs(j, "text", offsets, 1)
            yield from runs(j, "text", offsets, 2)
            yield from runs(j, "text", near, 3)
