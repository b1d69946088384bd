"""A fitted parser, and what it learns from."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from crsklearn._engine.policy import ExampleIds, LinearPolicy
from crsklearn._estimator.training import EngineModel, Holdout, TrainingSet
from crsklearn._input.arcs import read_arcs
from crsklearn._input.labels import are_pseudo
from crsklearn._input.ragged import Predictions, check_lengths
from crsklearn._input.weights import relative_weights, token_weights
from crsklearn._parallel.shards import Shard
from crsklearn.features._vocabulary import Vocabulary
from crsklearn.parsing._encoder import RESERVED, WordEncoder
from crsklearn.parsing._problem import ParsingProblem, count_words, sentence_spans
from crsklearn.parsing._relations import Relations
from crsklearn.parsing._task import ParsingTask
from crsklearn.parsing._templates import templates_for
from crsklearn.parsing._words import read_words


@dataclass(frozen=True, eq=False, kw_only=True)
class ParserModel(EngineModel):
    negligible = 0.01  # its features overlap so much that the rare ones add little

    classes_: NDArray[np.object_]
    encoder: WordEncoder
    relations: Relations

    def make_task(self, X: Any) -> tuple[ParsingTask, NDArray[np.int64]]:
        """Return the task of parsing `X`, and where each sentence starts among its words."""
        words, templates = read_words(X), templates_for(self.encoder.columns)
        encoded, spans = self.encoder.encode(words, grow=False), sentence_spans(words.offsets)
        return ParsingTask(ParsingProblem(self.relations, templates, encoded, spans)), words.offsets

    def predict(self, X: Any) -> Predictions[list[tuple[int, str]]]:
        task, offsets = self.make_task(X)
        self.play(task)
        return self.relations.decode(task.arcs(), offsets)

    def restricted_to(self, policy: LinearPolicy) -> Self:
        """Forget the words that no weight names."""
        keys = [weights.keys.to_array() for weights in policy.heads]
        templates = templates_for(self.encoder.columns)
        vocabularies = dict(self.encoder.vocabularies)
        for name in "form", "lemma":
            kept = templates.renumber_values(keys, name, len(RESERVED))
            vocabularies[name] = Vocabulary()
            vocabularies[name].adopt(self.encoder.vocabularies[name], kept)
        heads = [weights.renumber(own) for weights, own in zip(policy.heads, keys, strict=True)]
        encoder = replace(self.encoder, vocabularies=vocabularies)
        return replace(self, policy=replace(policy, heads=heads), encoder=encoder)


class ParserTrainingSet(TrainingSet[ParserModel]):
    def __init__(self, X: Any, y: Any, sample_weight: Any, earlier: ParserModel | None) -> None:
        words, trees = read_words(X), read_arcs(y)
        lengths = np.diff(words.offsets).tolist()
        check_lengths(lengths, trees)
        relations = Relations(earlier.relations.labels if earlier else [])
        truth = relations.encode(trees)
        weights = token_weights(sample_weight, lengths) * (truth[:, 0] >= 0)
        if not weights.any():
            raise ValueError(
                "There is no word to learn from: none has a head and a positive weight."
            )

        self.encoder = earlier.encoder.copy() if earlier else WordEncoder.for_words(words)
        if not self.encoder.columns:
            raise ValueError("X has nothing to learn from: all its columns are None or '_'.")
        self.encoder.check_columns(words, self.encoder.required)
        if not earlier or self.encoder.lexicon.readings:  # one batch would not know all tags
            self.encoder = replace(self.encoder, lexicon=self.encoder.lexicon.extended(words))
        encoded = self.encoder.encode(words, grow=True)
        n_weighted = np.concatenate([[0], np.cumsum(weights > 0)])[words.offsets]
        spans = sentence_spans(words.offsets)[np.diff(n_weighted) > 0]
        self.mark_pseudo_labels(are_pseudo(y, len(trees))[np.diff(n_weighted) > 0])
        scaled, templates = relative_weights(weights), templates_for(self.encoder.columns)
        self.problem = ParsingProblem(
            relations, templates, encoded, spans, truth, scaled, count_words(encoded)
        )
        self.task = ParsingTask(self.problem)
        self.best_rewards = np.diff(np.append(0, np.cumsum(scaled, dtype=float))[spans])[:, 0]

    def make_model(self, trained: EngineModel, holdout: Holdout) -> ParserModel:
        relations = self.problem.relations
        classes = np.array(sorted({label.relation for label in relations.labels}), dtype=object)
        return ParserModel(
            **vars(trained), classes_=classes, encoder=self.encoder, relations=relations
        )

    def finish(self, model: ParserModel) -> ParserModel:
        return model.trimmed()

    def shard(self, examples: ExampleIds) -> Shard:
        return Shard(examples, partial(ParsingTask, self.problem.part(examples)))
