"""The public taggers. They differ only in the task that they set the engine."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

from crsklearn._estimator.docstrings import docs_from, inherit_docs
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import check_flag, check_integer, check_real, store_params
from crsklearn._input.ragged import Predictions
from crsklearn.taggers._base import BaseTagger
from crsklearn.taggers._order_free import OrderFreeTask
from crsklearn.taggers._passes import PassesTask

Transitions = Literal["auto"] | Collection[tuple[Any, Any]] | None
ClassWeight = Literal["balanced"] | Mapping[Any, float] | None


@inherit_docs
class LeftToRightTagger(BaseTagger):
    """Label each token in turn, from its features and the labels before it.

    This is the fastest tagger, and the one to try first.

    Parameters
    ----------
    context : int, default=2
        How many earlier labels a decision sees.
    beam_size : int, default=1
        How many partial labellings are kept at each token. 1 is greedy.

    Examples
    --------
    >>> from crsklearn import LeftToRightTagger
    >>> X = [[{"word": "New"}, {"word": "York"}, {"word": "sleeps"}]] * 5
    >>> y = [["B-LOC", "I-LOC", "O"]] * 5
    >>> LeftToRightTagger(random_state=0).fit(X, y).predict(X[:1])
    [['B-LOC', 'I-LOC', 'O']]
    """

    _labels_in_order = True
    _task_type = PassesTask

    def __init__(
        self,
        context: int = 2,
        *,
        beam_size: int = 1,
        transitions: Transitions = "auto",
        joined_features: Sequence[str] | None = None,
        class_weight: ClassWeight = None,
        learner: Learner | None = None,
        max_iter: int | str = "auto",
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

    @docs_from(BaseTagger.predict)
    def predict_nbest(
        self, X: Iterable[Any], n: int, *, known: Any = None, allowed: Any = None
    ) -> Predictions[list[tuple[list[Any], float]]]:
        """Give each sequence's `n` best labellings, with their scores.

        The search has a beam of `beam_size` or `n`, whichever is larger. So the first labelling is
        that of `predict` if `n` is at most `beam_size`, and may be a better one otherwise.

        Parameters
        ----------
        n : int
            How many labellings to give. A sequence that has fewer gets all of them.

        Returns
        -------
        list of lists of (labels, score)
            Distinct labellings of each sequence, best first. Scores compare within a sequence.

        Examples
        --------
        >>> from crsklearn import LeftToRightTagger
        >>> X, y = [[{"word": "dogs"}, {"word": "bark"}]] * 20, [["noun", "verb"]] * 20
        >>> tagger = LeftToRightTagger(beam_size=4, random_state=0).fit(X, y)
        >>> [labels for labels, score in tagger.predict_nbest([[{"word": "dogs"}]], 3)[0]]
        [['noun'], ['verb']]
        """
        model = self._current_model()
        task = self._make_task(model, model.problem(X, known, allowed))
        return model.rank(task, n, lambda: task.named_labels(model.labels))


@inherit_docs
class OrderFreeTagger(BaseTagger):
    """Label the surest token first, so that the hard ones are decided with more context.

    Parameters
    ----------
    context : int, default=2
        How many labels a decision sees on each side.
    completion : bool, default=False
        Give the features further weights for each number of neighbours already labelled.

    Examples
    --------
    >>> from crsklearn import OrderFreeTagger
    >>> X = [[{"word": "New"}, {"word": "York"}, {"word": "sleeps"}]] * 5
    >>> y = [["B-LOC", "I-LOC", "O"]] * 5
    >>> OrderFreeTagger(random_state=0).fit(X, y).predict(X[:1])
    [['B-LOC', 'I-LOC', 'O']]
    """

    _task_type = OrderFreeTask

    def __init__(
        self,
        context: int = 2,
        *,
        completion: bool = False,
        transitions: Transitions = "auto",
        joined_features: Sequence[str] | None = None,
        class_weight: ClassWeight = None,
        learner: Learner | None = None,
        max_iter: int | str = "auto",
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

    def _task_params(self) -> dict[str, Any]:
        check_flag(self, "completion")
        return super()._task_params() | {"completion": bool(self.completion)}


@inherit_docs
class MultiPassTagger(BaseTagger):
    """Label from left to right, then revise with the labels on both sides in view.

    Parameters
    ----------
    context : int, default=2
        How many labels a decision sees on each side.
    n_passes : int, default=3
        How many times each token is labelled, at most.
    pass_cost : float, default=None
        Learn to stop early: a further pass over a sequence must be expected to mend this share of
        its labels, such as 0.002. None takes every pass.

    Examples
    --------
    >>> from crsklearn import MultiPassTagger
    >>> X = [[{"word": "New"}, {"word": "York"}, {"word": "sleeps"}]] * 5
    >>> y = [["B-LOC", "I-LOC", "O"]] * 5
    >>> MultiPassTagger(random_state=0).fit(X, y).predict(X[:1])
    [['B-LOC', 'I-LOC', 'O']]
    """

    _task_type = PassesTask

    def __init__(
        self,
        context: int = 2,
        *,
        n_passes: int = 3,
        pass_cost: float | None = None,
        transitions: Transitions = "auto",
        joined_features: Sequence[str] | None = None,
        class_weight: ClassWeight = None,
        learner: Learner | None = None,
        max_iter: int | str = "auto",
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

    def _task_params(self) -> dict[str, Any]:
        check_integer(self, "n_passes", 1, 100)
        params = super()._task_params() | {"n_passes": int(self.n_passes)}
        if self.pass_cost is None:
            return params
        check_real(self, "pass_cost", 0, 1, "[]")
        return params | {"pass_cost": float(self.pass_cost)}
