"""The base of the estimators on the engine. It gives each its default learner."""

from typing import Any, ClassVar, Self

from crsklearn._estimator.explainer import Explainer
from crsklearn._estimator.fit_loop import IterativeEstimator
from crsklearn._estimator.learner import Learner
from crsklearn._estimator.params import DefaultComponent, check_flag, check_integer, check_real
from crsklearn._estimator.trainer import EngineTrainer
from crsklearn._estimator.training import WIDEST_BEAM, M, TrainingSet
from crsklearn._parallel.prediction import count_jobs
from crsklearn.learners import CRank


class EngineEstimator(DefaultComponent, IterativeEstimator[M]):
    """An estimator that turns its input into a task, for a learner to train on.

    Parameters
    ----------
    learner : learner, default=None
        How to learn: an object from `crsklearn.learners`. None means ``CRank()``.
    max_iter : int, default=10
        The number of epochs.
    early_stopping : bool, default=False
        Hold some examples out, stop when their score stalls, and keep the best epoch.
    validation_fraction : float, default=0.1
        The share of the examples that `early_stopping` holds out.
    n_iter_no_change : int, default=5
        How many epochs without a gain `early_stopping` waits.
    warm_start : bool, default=False
        Let `fit` go on from the fitted model, also with new features and labels.
    n_shards : int, default=1
        Into how many parts `fit` divides the examples, to learn from at the same time.
    n_jobs : int, default=None
        How many threads `predict` uses, and how many shards run at once. -1 is every processor.
        It never changes a result.
    random_state : int, RandomState or None, default=None
        Seeds the shuffling, dropout and exploration. The same integer gives the same model.

    Attributes
    ----------
    history_ : list of dict
        For each epoch its number ("epoch"), the mean "loss" of a decision, the score while
        training ("train_score") and, under `early_stopping`, the "validation_score".
    """

    _component = "learner"
    _explainer: ClassVar[type[Explainer]]

    def _training_set(
        self, X: Any, y: Any, sample_weight: Any, earlier: M | None
    ) -> TrainingSet[M]:
        """Read the arguments of `fit`. Training goes on from `earlier`, if there is one."""
        raise NotImplementedError

    def compact(self) -> Self:
        """Shrink the fitted model for deployment, in place.

        This drops what only further training needs, and the weights that hardly move a score.
        Afterwards the model refuses to go on learning.

        Returns
        -------
        self
        """
        model = self._current_model()
        pruned = model.linear_policy("compact").prune(model.negligible)
        self._fitted_model = model.restricted_to(pruned)
        return self

    def _fit(self, X: Any, y: Any, sample_weight: Any, partial: bool = False) -> Any:
        """Fit, and return the training set."""
        self._check_params(y)
        X, y, earlier = self._rereadable(X), self._rereadable(y), self._model_to_resume(partial)
        data = self._training_set(X, y, sample_weight, earlier)
        self._run_epochs(EngineTrainer(self, data, earlier, partial), X, y, earlier)
        return data

    def _default_component(self) -> Learner:
        return CRank()

    def _learner(self) -> Learner:
        learner: Learner = self._resolve_component()
        return learner

    def _check_params(self, y: Any) -> None:
        super()._check_params(y)
        if not isinstance(self._learner(), Learner):
            raise TypeError(
                f"The 'learner' parameter of {type(self).__name__} must be None or an instance "
                f"of a class in crsklearn.learners. Got {self.learner!r} instead."
            )
        if hasattr(self, "beam_size"):
            check_integer(self, "beam_size", 1, WIDEST_BEAM)
        check_flag(self, "early_stopping")
        check_real(self, "validation_fraction", 0, 1, "()")
        check_integer(self, "n_iter_no_change", 1)
        check_flag(self, "warm_start")
        check_integer(self, "n_shards", 1)
        count_jobs(self)

    def _model_to_resume(self, partial: bool = False) -> M | None:
        """Return the fitted model if training is to go on from it, and check that it can."""
        if not ((partial or self.warm_start) and self.__sklearn_is_fitted__()):
            return None
        model = self._current_model()
        for weights in model.linear_policy("partial_fit" if partial else "warm_start").heads:
            weights.progress()
        return model
