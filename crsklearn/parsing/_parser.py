"""The dependency parser: from users' sentences to a task, and back."""

from collections.abc import Iterable
from typing import Any, Self

from sklearn.utils import Tags

from crsklearn._estimator.base import EngineEstimator
from crsklearn._estimator.docstrings import inherit_docs
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import store_params
from crsklearn._input.ragged import Predictions
from crsklearn._parallel.prediction import in_threads
from crsklearn.metrics import las
from crsklearn.parsing._explainer import ParsingExplainer
from crsklearn.parsing._model import ParserModel, ParserTrainingSet


@inherit_docs
class DependencyParser(EngineEstimator[ParserModel]):
    """Give each word of a sentence its head and its relation, so that they form one tree.

    The parser reads from left to right with a stack, in time linear in the sentence. It learns
    from the states that its own mistakes lead to, and also from trees with crossing arcs.

    Parameters
    ----------
    beam_size : int, default=1
        How many partial trees are kept at each move. 1 is greedy, and 8 a good choice for accuracy.
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, also with new words and relations.

    Attributes
    ----------
    classes_ : ndarray
        The relations, sorted.
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the score while
        training ("train_score") and, under `early_stopping`, the "validation_score". Those two
        are the mean of the unlabelled and the labelled attachment score.

    Examples
    --------
    >>> from crsklearn import DependencyParser
    >>> X = [[("Dogs", "NOUN"), ("chase", "VERB"), ("cats", "NOUN")]] * 5
    >>> y = [[(2, "nsubj"), (0, "root"), (2, "obj")]] * 5
    >>> parser = DependencyParser(random_state=0).fit(X, y)
    >>> parser.predict([[("Cats", "NOUN"), ("eat", "VERB"), ("fish", "NOUN")]])
    [[(2, 'nsubj'), (0, 'root'), (2, 'obj')]]
    """

    _explainer = ParsingExplainer
    _model_type = ParserModel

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
        store_params(locals())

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
        self._fit(X, y, sample_weight)
        return self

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
        return in_threads(self, self._current_model().predict, X)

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

    def _training_set(
        self, X: Any, y: Any, sample_weight: Any, earlier: ParserModel | None
    ) -> ParserTrainingSet:
        return ParserTrainingSet(X, y, sample_weight, earlier)
