"""Learn entities from a list of names and raw text, and find them in new texts."""

import argparse
import csv
import sys
from pathlib import Path

import regex

from crsklearn import SpanExtractor

# In scripts without spaces, each character is a word.
WORD = regex.compile(r"(?V1)[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|\S")


def read_names(path: Path) -> dict[str, str]:
    """Map each name, as `fold` gives it, to its label."""
    names = {}
    for number, row in enumerate(csv.reader(read(path).splitlines()), 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        if len(cells) not in (0, 2):
            raise ValueError(f"{path}, line {number}: expected a name, a comma and a label.")
        if cells:
            names[fold(cells[0])] = cells[1]
    return names


def mark(text: str, names: dict[str, str], longest: int) -> list[object]:
    """Mark the longest names from left to right. The `...` says that the text may have others."""
    words, spans, done = [match.span() for match in WORD.finditer(text)], [], 0
    for index, (start, _) in enumerate(words):
        for _, end in reversed(words[index : index + longest] if start >= done else []):
            if label := names.get(fold(text[start:end])):
                spans.append((start, done := end, label))
                break
    return [*spans, ...]


def fold(name: str) -> str:
    """An abbreviation keeps its case, or "WHO" would match "who"."""
    return " ".join(WORD.findall(name if name.isupper() else name.lower()))


def read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8: {error}") from None


def learn_and_tag(args: argparse.Namespace) -> None:
    names, texts, new_texts = read_names(args.names), [read(args.corpus)], [*map(read, args.new)]
    longest = max((len(name.split()) for name in names), default=0)
    if (spans := [mark(each, names, longest) for each in texts]) == [[...]]:
        raise ValueError(f"No name of {args.names} occurs in {args.corpus}.")
    model = SpanExtractor(random_state=0).fit(texts, spans)
    for path, found in zip(args.new, model.extract(new_texts), strict=True):
        for start, end, label, text, _ in found:
            origin = "listed" if fold(text) in names else "new"
            print(f"{path}\t{start}\t{end}\t{label}\t{origin}\t{' '.join(text.split())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", type=Path, help="a CSV file with a name and a label on each line")
    parser.add_argument("corpus", type=Path, help="a text file in which many of the names occur")
    parser.add_argument("new", type=Path, nargs="+", help="text files to find entities in")
    try:
        learn_and_tag(parser.parse_args())
    except (OSError, ValueError, csv.Error) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
