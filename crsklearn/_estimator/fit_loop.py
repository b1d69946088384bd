"""The loop over epochs, with its history, progress bar and callbacks."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import Any, Generic, Protocol, TypeVar

from sklearn.callback import with_callbacks
from tqdm.auto import tqdm

from crsklearn._estimator.callbacks import CallbackSupport
from crsklearn._estimator.fitted import Model, ModelEstimator
from crsklearn._estimator.params import check_integer, refuse

History = list[dict[str, float]]


@dataclass(frozen=True, eq=False, kw_only=True)
class IterativeModel(Model):
    history_: History
    n_iter_: int


M_co = TypeVar("M_co", bound=IterativeModel, covariant=True)
M = TypeVar("M", bound=IterativeModel)
T = TypeVar("T")


class Trainer(Protocol[M_co]):
    """A fit in progress."""

    n_epochs: int  # at most
    #: Whether another epoch would be in vain.
    has_converged: bool

    def run_epoch(self) -> dict[str, float]:
        """Learn once more, and return the figures for the history."""

    def make_model(self, so_far: IterativeModel) -> M_co:
        """Return the model that stopping now would give."""


@dataclass
class EarlyStopping(Generic[T]):
    """Keeps the model of the best epoch, and tells when the validation score has stalled."""

    patience: int
    best: T | None = None
    best_score: float = -inf
    best_epoch: int = 0

    def has_stalled(self, epoch: int, score: float, make_model: Callable[[], T]) -> bool:
        if score > self.best_score:
            self.best, self.best_score, self.best_epoch = make_model(), score, epoch
        return epoch - self.best_epoch >= self.patience


class IterativeEstimator(CallbackSupport, ModelEstimator[M]):
    """An estimator that learns in epochs.

    Parameters
    ----------
    verbose : int, default=0
        Show a progress bar if not 0.

    Attributes
    ----------
    n_iter_ : int
        The number of epochs that were run.
    """

    max_iter: Any
    verbose: int
    #: Whether `max_iter` may be "auto".
    _has_auto_epochs = False

    def _check_params(self, y: Any) -> None:
        if y is None and self.__sklearn_tags__().target_tags.required:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        if not (self._has_auto_epochs and isinstance(self.max_iter, str)):
            check_integer(self, "max_iter", 1)
        elif self.max_iter != "auto":
            refuse(self, "max_iter", "'auto' or an integer of at least 1")

    @with_callbacks  # type: ignore[untyped-decorator]
    def _run_epochs(self, trainer: Trainer[M], X: Any, y: Any, earlier: M | None = None) -> None:
        """Train, and only then replace the fitted model. `X` and `y` are for the callbacks."""
        history, n_iter = (earlier.history_[:], earlier.n_iter_) if earlier else ([], 0)

        def make_model() -> M:
            return trainer.make_model(IterativeModel(history_=history[:], n_iter_=n_iter))

        name, total = type(self).__name__, trainer.n_epochs
        with (
            self._reporting(total, X, y) as reporter,
            tqdm(desc=name, total=total, unit="epoch", disable=not self.verbose) as bar,
        ):
            for _ in range(total):
                reporter.begin_epoch()
                figures = trainer.run_epoch()
                n_iter += 1
                history.append({"epoch": n_iter, **figures})
                bar.set_postfix(figures, refresh=False)
                bar.update()
                if reporter.end_epoch(make_model) or trainer.has_converged:
                    break
            self._fitted_model = make_model()
