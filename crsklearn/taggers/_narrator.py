"""The taggers' weights and decisions, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from crsklearn._engine.decisions import Key, Offer
from crsklearn._engine.task import Task
from crsklearn._narration import BIAS, Line, Mark, Narrator, Question, as_text
from crsklearn.features._checks import is_frame
from crsklearn.features._encoder import frame_rows
from crsklearn.taggers._task import LARGEST_CONTEXT

# As in `_task.pyx`
_JOINED, _EDGE = 5, 65535
_STOPPING = "<stop>", "<another pass>"
_WORD_KEYS = "word", "form", "token", "text"


class LabellingNarrator(Narrator):
    """For tasks whose every column is a label, and whose subjects are tokens."""

    noun = "token"

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self.labels = model._labels
        self.n_visits: Counter[int] = Counter()

    def name_input(self, feature: int) -> str:
        name: str = self.model._encoder.feature_name(feature)
        return name

    def name_column(self, head: int, band: int, column: int) -> Hashable:
        label: Hashable = self.labels[column]
        return label

    def ask(self, offer: Offer) -> Question:
        token = offer.subject
        subject = self.words[token] or f"{self.noun} {token}"
        if self.n_visits[token]:
            subject += f" (pass {self.n_visits[token] + 1})"
        return Question(subject, self.labels, token)

    def take(self, step: int, offer: Offer, column: int) -> None:
        self.n_visits[offer.subject] += 1
        self.scene.marks.append(Mark(offer.subject, as_text(self.labels[column]), step))

    def finish(self) -> list[Any]:
        labels = [self.labels[label] for label in self.task.labels().tolist()]
        self.scene.marks[:0] = [
            Mark(token, as_text(label))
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


class TaggingNarrator(LabellingNarrator):
    constraints = "known", "allowed"
    reads_tokens = True

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        params = model._task_params
        self.n_passes = params.get("n_passes", 1)
        self.stopping_head = self.n_passes if "pass_cost" in params else None

    def name_key(self, head: int, key: Key) -> str:
        if head == self.stopping_head:
            return _name_stopping(*key)
        kind, first = key[0], key[1] - LARGEST_CONTEXT
        if kind == 0:
            return BIAS
        if kind == _JOINED:
            return f"{self.name_input(self._joined[key[2]])} {self._name_label(first, key[3])}"
        offsets = [offset for offset in range(first, first + kind + 1) if offset][:kind]
        labels = key[2] << 32 | key[3]
        return " ".join(
            self._name_label(offset, labels >> 16 * (kind - 1 - place) & 0xFFFF)
            for place, offset in enumerate(offsets)
        )

    def name_head(self, head: int) -> str:
        if head == self.stopping_head:
            return ""
        if self.n_passes > 1:
            return f"pass {head + 1}: "
        return f"{head - 1} around labelled: " if head else ""

    def name_column(self, head: int, band: int, column: int) -> Hashable:
        if head == self.stopping_head:
            return _STOPPING[column]
        return super().name_column(head, band, column)

    def pose(self, X: Any, stages: list[Any], **constraints: Any) -> Task:
        known, allowed = constraints.get("known"), constraints.get("allowed")
        task: Task = self.model._pose(X, known, allowed)[1]
        self.set_scene(task, stages)
        return task

    def ask(self, offer: Offer) -> Question:
        if offer.subject < 0:
            return Question(f"after pass {self.n_visits[0]}", _STOPPING)
        return super().ask(offer)

    def take(self, step: int, offer: Offer, column: int) -> None:
        if offer.subject >= 0:
            super().take(step, offer, column)

    @cached_property
    def _joined(self) -> dict[int, int]:
        features = np.flatnonzero(self.model._joined)
        return dict(zip(self.model._joined[features].tolist(), features.tolist(), strict=True))

    def _name_label(self, offset: int, label: int) -> str:
        edge = "<start>" if offset < 0 else "<end>"
        return f"label[{offset:+}]={edge if label == _EDGE else self.labels[label]}"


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


def _name_stopping(kind: int, a: int, share: int, grade: int) -> str:
    """Name a key of `PassesTask.describe_stopping`."""
    if kind == 0:
        return f"after pass {a}"
    tokens = f"over 1/{2**share} of the tokens" if share else "no token"
    event = "changed" if kind == 1 else f"led by under {(grade + 1) / 4}"
    return f"{tokens} {event} in {'a later' if a else 'the first'} pass"
