"""Tags and dependency trees, in CoNLL files."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from sklearn.pipeline import make_pipeline

from crsklearn._cli.files import suffix_of
from crsklearn._cli.kind import Document, Examples, Kind
from crsklearn._estimator.pipelines import list_steps
from crsklearn.datasets import read_conll, read_conllu, write_conll, write_conllu
from crsklearn.datasets._conll_syntax import split_rows
from crsklearn.datasets._text import line_error, read_lines
from crsklearn.features import TokenFeatures
from crsklearn.metrics import las, span_report, token_accuracy, uas
from crsklearn.parsing._parser import DependencyParser
from crsklearn.taggers._estimators import LeftToRightTagger

_BEAM_SIZE = 8


class Tags(Kind):
    """A document is a whole file, and each token gets a label and its confidence."""

    columns: ClassVar[tuple[str, ...]] = ("sentence", "word", "label", "confidence")
    default_format = "conll"

    def read_examples(self, path: Path) -> Examples:
        if self._is_conllu(path):
            column = self.column or "upos"
            return Examples(*read_conllu(path, target=column, encoding=self.encoding))
        return Examples(*read_conll(path, encoding=self.encoding))

    def new_model(self, **params: Any) -> Any:
        model = make_pipeline(TokenFeatures(), LeftToRightTagger(beam_size=_BEAM_SIZE, **params))
        model.conllu_column = self.column  # so that `predict` overwrites no other
        return model

    def report(self, truth: list[Any], predicted: list[Any]) -> str:
        accuracy = f"token accuracy: {token_accuracy(truth, predicted):.4f}"
        with suppress(ValueError):  # labels such as parts of speech form no spans
            return f"{span_report(truth, predicted)}\n\n{accuracy}"
        return accuracy

    def read_documents(self, model: Any, path: Path, name: str) -> Iterator[Document]:
        X = self.read_examples(path).X if self._is_conllu(path) else self._tokens(model, path)
        yield Document(name, X, {"file": name})

    def predict(self, model: Any, contents: list[Any]) -> Sequence[Any]:
        classes = model.classes_.tolist()
        return [
            [[(classes[row.argmax()], float(row.max())) for row in own] for own in tables]
            for tables in map(model.predict_proba, contents)
        ]

    def as_json(self, document: Document, found: Any) -> Iterator[dict[str, Any]]:
        for tokens, answers in zip(document.content, found, strict=True):
            sides = map(list, zip(*answers, strict=True))
            named = {f"{name}s": side for name, side in zip(self.columns[2:], sides, strict=True)}
            yield document.fields | {"words": list(map(_word, tokens))} | named

    def as_rows(self, document: Document, found: Any) -> Iterator[Sequence[Any]]:
        for number, (tokens, answers) in enumerate(zip(document.content, found, strict=True), 1):
            for token, answer in zip(tokens, answers, strict=True):
                yield number, _word(token), *answer

    def as_conll(self, document: Document, found: Any) -> str:
        if not document.content:
            return ""
        write = write_conllu if self._is_conllu(Path(document.name)) else write_conll
        with TemporaryDirectory() as folder:
            write(path := Path(folder, "predicted"), document.content, self._targets(found))
            return path.read_bytes().decode()

    def _targets(self, found: Any) -> list[Any]:
        return [[label for label, _ in answers] for answers in found]

    def _is_conllu(self, path: Path) -> bool:
        return suffix_of(path) == ".conllu"

    def _tokens(self, model: Any, path: Path) -> list[list[Any]]:
        """Read the columns that the model takes, and leave out any labels after them."""
        width = len(list_steps(model)[0]._current_model().extractor.widths)
        sentences = list(split_rows(read_lines(path, self.encoding)))
        for line, cells in (row for rows in sentences for row in rows):
            if len(cells) != len(sentences[0][0].columns) or len(cells) - width not in (0, 1):
                cause = (
                    f"it has {len(cells)} columns, but the model reads {width}. Put one token on "
                    "each line, and a label after either all or none of them."
                )
                raise line_error(path, line, cause)
        return [[c[0] if width == 1 else tuple(c[:width]) for _, c in rows] for rows in sentences]


class Dependencies(Tags):
    columns = ("sentence", "word", "head", "relation")

    def read_examples(self, path: Path) -> Examples:
        return Examples(*read_conllu(path, encoding=self.encoding))

    def new_model(self, **params: Any) -> Any:
        return DependencyParser(**params)

    def report(self, truth: list[Any], predicted: list[Any]) -> str:
        return f"UAS: {uas(truth, predicted):.4f}\nLAS: {las(truth, predicted):.4f}"

    def predict(self, model: Any, contents: list[Any]) -> Sequence[Any]:
        return list(map(model.predict, contents))

    def _targets(self, found: Any) -> list[Any]:
        return list(found)

    def _is_conllu(self, path: Path) -> bool:
        return True


def _word(token: Any) -> Any:
    if isinstance(token, dict):
        return token["form"]
    return token if isinstance(token, str) else token[0]
