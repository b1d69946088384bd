"""The dependency parser: from users' sentences to a task, and back."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from crsklearn._arcs import read_arcs
from crsklearn._base import EngineEstimator
from crsklearn._engine.learner import Learner
from crsklearn._parts import in_threads
from crsklearn._persistence import Storable
from crsklearn._ragged import Predictions, check_lengths, relative_weights, token_weights
from crsklearn._shards import Shard
from crsklearn.metrics import las
from crsklearn.parsing._lexicon import Lexicon
from crsklearn.parsing._narrator import ParsingNarrator
from crsklearn.parsing._problem import ParsingProblem, count_words, sentence_spans
from crsklearn.parsing._relations import Relations
from crsklearn.parsing._task import ParsingTask
from crsklearn.parsing._templates import templates_for
from crsklearn.parsing._words import read_words


class DependencyParser(EngineEstimator):
    """Give each word of a sentence its head and its relation, so that they form one tree.

    The parser reads from left to right with a stack, in time linear in the sentence. It learns
    from the states that its own mistakes lead to, and also from trees with crossing arcs.

    Parameters
    ----------
    beam_size : int, default=1
        How many partial trees are kept at each move. 1 is greedy, and 8 a good choice for accuracy.
    learner : learner, default=None
        How to learn: an object from `crsklearn.learners`. None means ``CRank()``.
    max_iter : int, default=10
        The number of epochs.
    early_stopping : bool, default=False
        Hold some sentences out, stop when their score stalls, and keep the best epoch.
    validation_fraction : float, default=0.1
        The share of sentences that `early_stopping` holds out.
    n_iter_no_change : int, default=5
        How many epochs without a gain `early_stopping` waits.
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, also with new words and relations.
    n_shards : int, default=1
        Into how many parts `fit` divides the sentences, to learn from at once and mix each epoch.
    n_jobs : int, default=None
        How many threads `predict` uses, and how many shards run at once. -1 is every processor.
        It never changes a result.
    random_state : int, RandomState or None, default=None
        Seeds the shuffling, dropout and exploration. The same integer gives the same model.
    verbose : int, default=0
        Show a progress bar if not 0.

    Attributes
    ----------
    classes_ : ndarray
        The relations, sorted.
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the score while
        training ("train_score") and, under `early_stopping`, the "validation_score". Those two
        are the mean of the unlabelled and the labelled attachment score.
    n_iter_ : int
        The number of epochs that were run.

    Examples
    --------
    >>> from crsklearn import DependencyParser
    >>> X = [[("Dogs", "NOUN"), ("chase", "VERB"), ("cats", "NOUN")]] * 5
    >>> y = [[(2, "nsubj"), (0, "root"), (2, "obj")]] * 5
    >>> parser = DependencyParser(random_state=0).fit(X, y)
    >>> parser.predict([[("Cats", "NOUN"), ("eat", "VERB"), ("fish", "NOUN")]])
    [[(2, 'nsubj'), (0, 'root'), (2, 'obj')]]
    """

    _narrator = ParsingNarrator
    _stored_as: ClassVar[dict[str, type[Storable]]] = {
        **EngineEstimator._stored_as,
        "_lexicon": Lexicon,
        "_relations": Relations,
    }
    _negligible = 0.03  # its features overlap so much that the rare ones add little

    classes_: NDArray[np.object_]
    _lexicon: Lexicon
    _relations: Relations

    def __init__(
        self,
        *,
        beam_size: int = 1,
        learner: Learner | None = None,
        max_iter: int = 10,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        warm_start: bool = False,
        n_shards: int = 1,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
    ) -> None:
        self.beam_size = beam_size
        self.learner = learner
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.warm_start = warm_start
        self.n_shards = n_shards
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.two_d_array = False
        tags.input_tags.dict = tags.input_tags.string = True
        return tags

    def fit(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> Self:
        """Learn to parse.

        Parameters
        ----------
        X : iterable of sequences
            The words of each sentence. A word is a dict with any of the CoNLL-U columns "form",
            "lemma", "upos", "xpos" and "feats", a ``(word, tag)`` pair, or a string.
        y : iterable of sequences of (int, str)
            Each word's head and relation, or None where they are not known. Words count from 1,
            and the root is 0. Of several roots in a sentence, all but the first count as not known.
        sample_weight : iterable, default=None
            A weight for each sentence, or a sequence of weights for its words. Only their
            proportions matter.

        Returns
        -------
        self
        """
        self._check_engine_params(y)
        problem = self._pose_training(X, y, sample_weight)
        names = {label.relation for label in problem.relations.labels}
        return self._train(
            ParsingTask(problem),
            lambda examples: Shard(examples, partial(ParsingTask, problem.part(examples))),
            classes_=np.array(sorted(names), dtype=object),
            _lexicon=problem.lexicon,
            _relations=problem.relations,
        )

    def predict(self, X: Iterable[Any]) -> Predictions[list[tuple[int, str]]]:
        """Parse sentences.

        Parameters
        ----------
        X : iterable of sequences
            The words of each sentence, with the columns that they had in `fit`.

        Returns
        -------
        list of lists of (int, str)
            Each word's head and relation. Exactly one word of a sentence has the head 0.
        """
        return in_threads(self, self._predict, X)

    def score(self, X: Iterable[Any], y: Iterable[Any], sample_weight: Any = None) -> float:
        """Return the labelled attachment score, as `crsklearn.metrics.las` gives it.

        Parameters
        ----------
        X : iterable of sequences
            The words of each sentence, with the columns that they had in `fit`.
        y : iterable of sequences of (int, str)
            The true heads and relations. A word with None is not scored.
        sample_weight : iterable, default=None
            A weight for each sentence, or a sequence of weights for its words.
        """
        return las(y, self.predict(X), sample_weight=sample_weight)

    def _predict(self, X: Any) -> Predictions[list[tuple[int, str]]]:
        task, offsets = self._pose(X)
        self._play(task)
        return self._relations.decode(task.arcs(), offsets)

    def _pose(self, X: Iterable[Any]) -> tuple[ParsingTask, NDArray[np.int64]]:
        """Return the task of parsing `X`, and where each sentence starts among its words."""
        if not self.__sklearn_is_fitted__():  # the full check would cost as much as a sentence
            check_is_fitted(self)
        words = read_words(X)
        problem = ParsingProblem(
            self._lexicon,
            self._relations,
            templates_for(self._lexicon.columns),
            self._lexicon.encode(words, grow=False),
            sentence_spans(words.offsets),
        )
        return ParsingTask(problem), words.offsets

    def _pose_training(self, X: Any, y: Any, sample_weight: Any) -> ParsingProblem:
        resumes = self._resumes()
        words, trees = read_words(X), read_arcs(y)
        lengths = np.diff(words.offsets).tolist()
        check_lengths(lengths, trees)
        relations = Relations(self._relations.labels if resumes else ())
        truth = relations.encode(trees)
        weights = token_weights(sample_weight, lengths) * (truth[:, 0] >= 0)
        if not weights.any():
            raise ValueError(
                "There is no word to learn from: none has a head and a positive weight."
            )
        lexicon = self._lexicon.copy() if resumes else Lexicon(words.filled_columns(), words.shared)
        if not lexicon.columns:
            raise ValueError("X has nothing to learn from: all its columns are None or '_'.")
        encoded = lexicon.encode(words, grow=True)
        spans = sentence_spans(words.offsets)
        n_weighty = np.concatenate([[0], np.cumsum(weights > 0)])[words.offsets]
        return ParsingProblem(
            lexicon,
            relations,
            templates_for(lexicon.columns),
            encoded,
            spans[np.diff(n_weighty) > 0],
            truth,
            relative_weights(weights),
            count_words(encoded),
        )
