"""CoNLL-U treebanks as the X and y of a parser or a tagger, and back."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any, Self

from crsklearn._input.arcs import read_arcs
from crsklearn._input.labels import read_labels
from crsklearn._input.ragged import check_lengths, read_sequences
from crsklearn.datasets._cells import checked_cell, unwritable
from crsklearn.datasets._conllu_syntax import COLUMNS, DEPREL, HEAD, Block, parse_blocks
from crsklearn.datasets._text import decode_lines, read_lines, write_bytes

_INDEX = {name: index for index, name in enumerate(COLUMNS) if name != "id"}
_TARGETS = ("tree", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc")
_PARSER_COLUMNS = ("form", "lemma", "upos", "xpos", "feats")
# Elsewhere "_" is a value like any other: a word may well have no features.
_NEVER_BLANK = ("upos", "xpos", "deprel")


class Sentence(list[Any]):
    """The tokens of a sentence, which remember the rest of its lines for `write_conllu`."""

    block: Block
    # Not `columns`, by which a DataFrame is recognised.
    names: tuple[str, ...]
    target: str

    def copy(self) -> Self:
        return copy(self)


def read_conllu(
    path: str | PathLike[str],
    *,
    target: str = "tree",
    columns: str | Sequence[str] | None = None,
    encoding: str | None = None,
) -> tuple[list[list[Any]], list[list[Any]]]:
    r"""Read a CoNLL-U file, for a dependency parser or for a tagger.

    Only words are tokens. Each sentence of `X` is a list that also remembers its comments,
    multiword ranges, empty nodes and other columns, which `write_conllu` puts back.

    Parameters
    ----------
    path : str or path-like
        The file. It is decompressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    target : str, default="tree"
        What `y` holds: "tree" for a parser, or for a tagger the column "upos", "xpos", "feats",
        "lemma", "deprel", "deps" or "misc".
    columns : str or sequence of str, default=None
        The columns that `X` holds, in lower case. None means "form", "lemma", "upos", "xpos"
        and "feats" for a parser, and "form" for a tagger.
    encoding : str, default=None
        The encoding of a file without a byte-order mark. None means UTF-8.

    Returns
    -------
    X : list of lists
        The tokens of each sentence. For a parser, a token is a dict of its columns. For a
        tagger it is a str, or a tuple if there are several columns.
    y : list of lists
        For a parser, each word's ``(head, relation)``, where words count from 1 and the root
        is 0. For a tagger, each word's label. None where HEAD, UPOS, XPOS or DEPREL is the
        target and is ``_``.

    Raises
    ------
    ValueError
        If the file is not CoNLL-U. The message gives the line and the cause.

    Notes
    -----
    Refused are a row without ten columns, an empty column, word IDs out of order, a head outside
    its sentence, and CoNLL-U Plus, which `read_conll` takes. It is not checked that the heads form
    a tree. A line without a tab is divided at spaces.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from crsklearn.datasets import read_conllu
    >>> text = "1 Dogs dog NOUN _ _ 2 nsubj _ _\n2 bark bark VERB _ _ 0 root _ _\n"
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "train.conllu")
    ...     _ = path.write_text(text.replace(" ", "\t"))
    ...     X, y = read_conllu(path)
    ...     read_conllu(path, target="upos")
    ([['Dogs', 'bark']], [['NOUN', 'VERB']])
    >>> X[0][0]
    {'form': 'Dogs', 'lemma': 'dog', 'upos': 'NOUN', 'xpos': '_', 'feats': '_'}
    >>> y
    [[(2, 'nsubj'), (0, 'root')]]
    """
    path = Path(path)
    _check_target(target)
    names = _input_columns(columns, target)
    blocks = parse_blocks(path, read_lines(path, encoding))
    y = [[_label(cells, target) for cells in block.words] for block in blocks]
    return [_sentence(block, names, target) for block in blocks], y


def write_conllu(
    path: str | PathLike[str],
    X: Iterable[Any],
    y: Iterable[Any] | None = None,
    *,
    target: str | None = None,
) -> None:
    r"""Write sentences, with their true or predicted trees or tags, as CoNLL-U in UTF-8.

    A sentence from `read_conllu` keeps all that `X` and `y` do not replace: comments, multiword
    ranges, empty nodes and other columns. If anything fails, the file stays as it was.

    Parameters
    ----------
    path : str or path-like
        The file. It is compressed if its name ends in ``.gz``, ``.bz2`` or ``.xz``.
    X : iterable of sequences
        Sentences from `read_conllu`, whose tokens may have been changed in place. Or any lists
        of words, or of dicts of CoNLL-U columns; the columns that they lack become ``_``.
    y : iterable of sequences, default=None
        Each word's ``(head, relation)`` or label, or None for ``_``. Without `y`, the target
        stays as it was read.
    target : str, default=None
        Where `y` goes, as in `read_conllu`. None means the target that a sentence was read
        with, and otherwise "tree".

    Raises
    ------
    TypeError, ValueError
        If something would not be read back as it is. The message gives its place.

    Notes
    -----
    A valid file comes back byte for byte, also after its sentences have been pickled. DEPS still
    holds the file's enhanced graph after HEAD is replaced.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from crsklearn.datasets import write_conllu
    >>> with TemporaryDirectory() as folder:
    ...     path = Path(folder, "parsed.conllu")
    ...     write_conllu(path, [["Dogs", "bark"]], [[(2, "nsubj"), (0, "root")]])
    ...     path.read_text().splitlines()
    ['1\tDogs\t_\t_\t_\t_\t2\tnsubj\t_\t_', '2\tbark\t_\t_\t_\t_\t0\troot\t_\t_', '']
    """
    path = Path(path)
    sentences = _read_sentences(X)
    target = _target_of(sentences) if target is None else target
    _check_target(target)
    blocks = [_block(sentence, i) for i, sentence in enumerate(sentences)]
    if y is not None:
        _set_labels(blocks, y, target)
    data = "".join(block.text() for block in blocks).encode()
    try:
        parse_blocks(path, decode_lines(path, data))
    except ValueError as error:
        raise ValueError(f"Cannot write a file that would not be read back. {error}") from None
    write_bytes(path, data)


def _check_target(target: str) -> None:
    if target not in _TARGETS:
        raise ValueError(f"target must be one of {_listed(_TARGETS)}. Got {target!r}.")


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))


def _input_columns(columns: str | Sequence[str] | None, target: str) -> tuple[str, ...]:
    if columns is None:
        return _PARSER_COLUMNS if target == "tree" else ("form",)
    names = (columns,) if isinstance(columns, str) else tuple(columns)
    if not names or len(set(names) & set(_INDEX)) < len(names):
        raise ValueError(f"columns must be some of {_listed(_INDEX)}, once each. Got {columns!r}.")
    for name in names:
        if name in (("head", "deprel", "deps") if target == "tree" else (target,)):
            raise ValueError(f"The column {name!r} would give the target {target!r} away.")
    return names


def _sentence(block: Block, names: tuple[str, ...], target: str) -> Sentence:
    if target == "tree":
        indices = [(name, _INDEX[name]) for name in names]
        sentence = Sentence({name: cells[j] for name, j in indices} for cells in block.words)
    else:
        sentence = Sentence(map(itemgetter(*(_INDEX[name] for name in names)), block.words))
    sentence.block, sentence.names, sentence.target = block, names, target
    return sentence


def _label(cells: list[str], target: str) -> tuple[int, str] | str | None:
    if target == "tree":
        return None if cells[HEAD] == "_" else (int(cells[HEAD]), cells[DEPREL])
    label = cells[_INDEX[target]]
    return None if label == "_" and target in _NEVER_BLANK else label


def _read_sentences(X: Iterable[Any]) -> list[list[Any]]:
    X = list(X) if isinstance(X, Iterator) else X
    copies = read_sequences(X, "X", "token")
    if not copies:
        raise ValueError("X has no sentence, so there is nothing to write.")
    pairs = zip(X, copies, strict=True)
    sentences = [given if isinstance(given, Sentence) else own for given, own in pairs]
    if n_bare := sum(map(_has_lost_its_lines, sentences)):
        warnings.warn(
            f"{n_bare} sentences are plain lists, so they are written without the comments, "
            "multiword tokens and other columns that `read_conllu` may have found. To keep those, "
            "change a sentence in place: `sentence[:] = tokens`.",
            UserWarning,
            stacklevel=3,
        )
    return sentences


def _has_lost_its_lines(tokens: list[Any]) -> bool:
    """Tell whether it seems to be made from a sentence that `read_conllu` gave."""
    is_plain = not isinstance(tokens, Sentence) and bool(tokens)
    return is_plain and isinstance(tokens[0], dict) and tuple(tokens[0]) == _PARSER_COLUMNS


def _target_of(sentences: list[list[Any]]) -> str:
    targets = {sentence.target for sentence in sentences if isinstance(sentence, Sentence)}
    if len(targets) > 1:
        raise ValueError(f"X was read for the targets {_listed(sorted(targets))}. Pass target=.")
    return targets.pop() if targets else "tree"


def _block(tokens: list[Any], i: int) -> Block:
    """Return the lines of sentence `i`, with the present values of its tokens."""
    if not tokens:
        raise ValueError(f"Cannot write sequence {i}: CoNLL-U has no empty sentences.")
    if isinstance(tokens, Sentence):
        if len(tokens) != len(tokens.block.words):
            raise ValueError(
                f"Cannot write sequence {i}: it was read with {len(tokens.block.words)} words, "
                f"and now has {len(tokens)}. Pass list(sentence) to write only its tokens."
            )
        names = tokens.names
        block = tokens.block._replace(words=[cells.copy() for cells in tokens.block.words])
    else:
        names = ("form",)
        block = Block([[str(t + 1), *"_" * len(_INDEX)] for t in range(len(tokens))], [])
    for t, (token, cells) in enumerate(zip(tokens, block.words, strict=True)):
        for name, value in _named_values(token, names, i, t).items():
            if name not in _INDEX:
                raise ValueError(unwritable(name, i, t, f"the columns are {_listed(_INDEX)}"))
            if not (isinstance(value, str) and value == cells[_INDEX[name]]):
                cells[_INDEX[name]] = _cell(value, name, i, t)
    return block


def _named_values(token: object, names: tuple[str, ...], i: int, t: int) -> Mapping[Any, Any]:
    if isinstance(token, Mapping):
        if "form" in names and "form" not in token:
            raise ValueError(unwritable(token, i, t, "it has no 'form'"))
        return token
    values = token if isinstance(token, tuple | list) else (token,)
    if len(values) != len(names):
        cause = f"expected a value for each of {_listed(names)}, or a dict that names its columns"
        raise ValueError(unwritable(token, i, t, cause))
    return dict(zip(names, values, strict=True))


def _cell(value: object, name: str, i: int, t: int) -> str:
    if value is None and name != "form":
        return "_"
    cell = checked_cell(value, i, t)
    if name == "misc" and not cell.strip(" "):
        raise ValueError(unwritable(cell, i, t, "the last column cannot be blank"))
    return cell


def _set_labels(blocks: list[Block], y: Iterable[Any], target: str) -> None:
    try:
        labels: Sequence[list[Any]] = read_arcs(y) if target == "tree" else read_labels(y)
    except TypeError as error:
        raise TypeError(f"{error} If y is not for the target {target!r}, pass target=.") from None
    check_lengths([len(block.words) for block in blocks], labels)
    for i, block in enumerate(blocks):
        for t, (cells, label) in enumerate(zip(block.words, labels[i], strict=True)):
            if target != "tree":
                cells[_INDEX[target]] = _cell(label, target, i, t)
            elif label is not None:
                cells[HEAD], cells[DEPREL] = str(label[0]), checked_cell(label[1], i, t)
            elif cells[HEAD] != "_":
                cells[HEAD] = cells[DEPREL] = "_"
