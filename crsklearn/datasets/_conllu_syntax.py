"""The lines of a CoNLL-U file, checked and divided into sentences."""

import re
from pathlib import Path
from typing import NamedTuple

from crsklearn.datasets._cells import check_unquoted, split_cells
from crsklearn.datasets._text import line_error

COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
FORM, HEAD, DEPREL = map(COLUMNS.index, ("form", "head", "deprel"))

_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][1-9][0-9]*")
_DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")


class Block(NamedTuple):
    """One sentence of a file."""

    #: The ten cells of each word.
    words: list[list[str]]
    #: Each comment, range and empty node as a line, after the number of words that precede it.
    others: list[tuple[int, str]]

    def text(self) -> str:
        lines = ["\t".join(cells) for cells in self.words]
        for position, line in reversed(self.others):
            lines.insert(position, line)
        return "\n".join(lines) + "\n\n"


def parse_blocks(path: Path, lines: list[str]) -> list[Block]:
    """Return the sentences of a file. Comments that stand alone go with the next, or the last."""
    blocks: list[Block] = []
    block = Block([], [])
    word_lines: list[int] = []
    open_row = 0  # the line of the block's latest row
    for number, line in enumerate([*lines, ""], start=1):
        if line.lstrip(" \t").startswith("#"):
            _check_comment(path, number, line)
            block.others.append((len(block.words), line.lstrip(" \t").rstrip("\t")))
        elif line.strip():
            cells = _cells(path, number, line)
            open_row = number
            if cells[0] == str(len(block.words) + 1):
                block.words.append(cells)
                word_lines.append(number)
            elif _RANGE_OR_EMPTY_NODE.fullmatch(cells[0]):
                block.others.append((len(block.words), "\t".join(cells)))
            else:
                raise line_error(path, number, _wrong_id(cells[0], len(block.words) + 1))
        elif block.words:
            _check_heads(path, word_lines, block.words)
            blocks.append(block)
            block, word_lines, open_row = Block([], []), [], 0
        elif open_row:
            raise line_error(path, open_row, "the sentence ends here, but it has no word.")
    if not blocks:
        raise ValueError(f"{path} holds no word.")
    blocks[-1].others.extend((len(blocks[-1].words), line) for _, line in block.others)
    check_unquoted(path, lines, [cells[FORM] for block in blocks for cells in block.words])
    return blocks


def _cells(path: Path, number: int, line: str) -> list[str]:
    cells = split_cells(line, tabbed="\t" in line.strip())
    if len(cells) != len(COLUMNS):
        cause = (
            f"expected the {len(COLUMNS)} tab-separated columns of CoNLL-U, "
            f"but found {len(cells)}: {cells!r:.80}"
        )
        raise line_error(path, number, cause)
    if "" in cells:
        cause = f"{COLUMNS[cells.index('')].upper()} is empty. CoNLL-U writes '_' for no value."
        raise line_error(path, number, cause)
    return cells


def _check_comment(path: Path, number: int, line: str) -> None:
    declared = _DECLARED_COLUMNS.match(line)
    if declared and tuple(declared[1].lower().split()) != COLUMNS:
        raise line_error(path, number, "this is CoNLL-U Plus, with other columns than CoNLL-U's.")


def _wrong_id(found: str, expected: int) -> str:
    hint = " Is a blank line missing before this sentence?" if found == "1" else ""
    return f"expected the ID {expected}, a range or an empty node, but found {found!r:.40}.{hint}"


def _check_heads(path: Path, numbers: list[int], words: list[list[str]]) -> None:
    heads = {"_", "0", *(cells[0] for cells in words)}
    for number, cells in zip(numbers, words, strict=True):
        if cells[HEAD] not in heads:
            cause = (
                f"HEAD is {cells[HEAD]!r:.40}, but must be '_' or a number from 0 to "
                f"{len(words)}, the sentence's last word."
            )
            raise line_error(path, number, cause)
