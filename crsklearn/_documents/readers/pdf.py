"""Reading the text layer of a PDF as boxes, with PDFium."""

from collections import defaultdict
from math import pi
from pathlib import Path
from threading import Lock
from typing import Any
from unicodedata import bidirectional

from crsklearn._documents.input import read_content
from crsklearn._documents.readers.base import Reader
from crsklearn._documents.readers.boxes import Box, BoxesReader, add_page, in_rows
from crsklearn._documents.source import Source
from crsklearn._input.ragged import describe_value

#: PDFium is not thread-safe, even for separate documents.
_LOCK = Lock()
#: The gaps that part words and phrases, as shares of the height of the text.
_WORD_GAP, _PHRASE_GAP = 0.15, 1.0
#: It marks where PDFium finds a gap that no space was drawn for.
_BREAK = "\n"


class PdfReader(Reader):
    kind = "pdf"
    varies_by_site = True
    semantics = BoxesReader.semantics

    def add(self, document: Any, place: str, source: Source) -> None:
        try:
            import pypdfium2 as pdfium
        except ImportError as error:
            raise ImportError("Reading PDF needs pypdfium2: pip install crsklearn[pdf]") from error
        if not isinstance(document, bytes | Path):
            got = describe_value(document)
            raise TypeError(f"{place} is {got}, but a PDF is expected: bytes or a pathlib.Path.")
        content, root = read_content(document, place), source.add_node("", [], -1)
        try:
            with _LOCK, pdfium.PdfDocument(content) as pdf:
                for page in pdf:
                    add_page(source, _phrases(page.get_textpage(), pdfium.raw), root)
                    page.close()
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise ValueError(f"{place} is an encrypted PDF. Decrypt it first.") from None
            raise ValueError(f"{place} is damaged, or is not a PDF: {error}") from None
        if len(source.texts) == 1:
            raise ValueError(f"{place} has no text layer. If it is a scan, run OCR on it first.")


def _phrases(page: Any, raw: Any) -> list[Box]:
    """Turn the page so that most of its text is upright, whichever way it is shown."""
    characters, space = defaultdict[int, list[Box]](list), ""
    for index in range(page.count_chars()):
        code = raw.FPDFText_GetUnicode(page, index)
        # PDFium gives 2 for a hyphen that ends a line, and 0 for a glyph that it cannot name.
        text = "-" if code == 2 else chr(code if 0 < code <= 0x10FFFF else 0xFFFD)
        if text.isspace():
            space += _BREAK if raw.FPDFText_IsGenerated(page, index) else " "
            continue
        left, bottom, right, top = page.get_charbox(index, loose=True)
        turns = round(raw.FPDFText_GetCharAngle(page, index) / (pi / 2)) % 4
        characters[turns].append(_turned(Box(space + text, left, -top, right, -bottom), turns))
        space = ""
    upright = max(characters, key=lambda turns: len(characters[turns]), default=0)
    # What is drawn in one go is joined first, and then the parts that lie side by side.
    return [
        _turned(phrase, upright - turns)
        for turns, own in characters.items()
        for row in in_rows(_joined(own, are_letters=True))
        for phrase in _joined(row)
    ]


def _turned(box: Box, turns: int) -> Box:
    """Turn a box anticlockwise by quarters."""
    for _ in range(turns % 4):
        box = Box(box.text, box.top, -box.right, box.bottom, -box.left)
    return box


def _joined(boxes: list[Box], are_letters: bool = False) -> list[Box]:
    """Join each box to the one before, if they are on one line and no wide gap parts them."""
    # Only PDFium knows the order of a script that runs from right to left.
    is_mixed = are_letters and any(bidirectional(box.text[-1]) in ("R", "AL") for box in boxes)
    runs: list[list[Box]] = []
    for box in boxes:
        last = runs[-1][-1] if runs else box
        height = min(box.height, last.height)
        gap = max(box.left - last.right, last.left - box.right)
        overlap = min(box.bottom, last.bottom) - max(box.top, last.top)
        jumps = not is_mixed and (_BREAK in box.text or box.left < last.left)
        if not runs or jumps or gap > _PHRASE_GAP * height or overlap < height / 2:
            runs.append([])
        elif not are_letters and gap > _WORD_GAP * height:
            box = box._replace(text=f" {box.text}")
        runs[-1].append(box)
    phrases = []
    for run in runs:
        texts, lefts, tops, rights, bottoms = zip(*run, strict=True)
        # PDFium gives a rare character as two halves.
        text = "".join(texts).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        phrases.append(Box(text.strip(), min(lefts), min(tops), max(rights), max(bottoms)))
    return phrases
