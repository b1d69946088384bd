"""What the explainers share whose columns are labels."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from scipy import sparse

from crsklearn._engine.decoding.decisions import ScoredGroup
from crsklearn._estimator.explainer import Annotation, DecisionText, Explainer, Line, as_text
from crsklearn.features._checks import is_frame
from crsklearn.features._encoder import frame_rows

_WORD_KEYS = "word", "form", "token", "text"


class LabellingExplainer(Explainer):
    """For tasks whose every column is a label, and whose subjects are tokens."""

    noun = "token"

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.labels = self.model.labels
        self.n_visits: Counter[int] = Counter()

    def name_input(self, feature: int) -> str:
        name: str = self.model.encoder.feature_name(feature)
        return name

    def name_column(self, head: int, band: int, column: int) -> Hashable:
        label: Hashable = self.labels[column]
        return label

    def describe(self, scored: ScoredGroup) -> DecisionText:
        token = scored.subject
        subject = self.words[token] or f"{self.noun} {token}"
        if self.n_visits[token]:
            subject += f" (pass {self.n_visits[token] + 1})"
        return DecisionText(subject, self.labels, token)

    def take(self, step: int, scored: ScoredGroup, column: int) -> None:
        self.n_visits[scored.subject] += 1
        self.scene.marks.append(Annotation(scored.subject, as_text(self.labels[column]), step))

    def finish(self) -> list[Any]:
        labels = [self.labels[label] for label in self.task.labels().tolist()]
        self.scene.marks[:0] = [
            Annotation(token, as_text(label))
            for token, label in enumerate(labels)
            if not self.n_visits[token]
        ]
        return labels

    def set_scene(self, task: Any, sequences: Iterable[Any] = ()) -> None:
        """Show the first of `sequences` that has a word for each token, or else number them."""
        self.task, n_tokens = task, len(task.labels())
        found = (words for words in map(read_words, sequences) if any(words))
        self.words = next((words for words in found if len(words) == n_tokens), [""] * n_tokens)
        self.scene.source = [Line(word or str(token)) for token, word in enumerate(self.words)]


def read_words(sequence: Any) -> list[str]:
    """Find a text to show for each token. It is empty where there is none."""
    if is_frame(sequence):
        sequence = frame_rows(sequence)
    if sparse.issparse(sequence) or isinstance(sequence, str) or not isinstance(sequence, Iterable):
        return []
    return [as_text(_read_word(token)) for token in sequence]


def _read_word(token: Any) -> str:
    """Take the first text, unless a key says which is the word."""
    if isinstance(token, Mapping):
        token = [*map(token.get, _WORD_KEYS), *token.values()]
    parts = token if isinstance(token, list | tuple) else [token]
    return next((str(part) for part in parts if isinstance(part, str)), "")
