"""The learning curve of one fit."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from crsklearn.inspection._models import unwrap

#: For each metric, the legend of each key of `history_` that it shows.
_CURVES = {
    "score": {"train_score": "Train", "validation_score": "Validation"},
    "loss": {"loss": "Train"},
}


class HistoryDisplay:
    """A plot of the score or the loss after each epoch. It needs matplotlib.

    `from_estimator` is the usual way to make one.

    Parameters
    ----------
    history : list of dict
        An estimator's `history_`.
    name : str, default=None
        Begins its entries in the legend, so that several models can share a plot.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    lines_ : list of matplotlib Line2D
        The curve of training, and that of validation if there was `early_stopping`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from crsklearn.inspection import HistoryDisplay
    >>> history = [{"epoch": 1, "loss": 0.9}, {"epoch": 2, "loss": 0.4}]
    >>> HistoryDisplay(history=history).plot(ax=Figure().subplots()).ax_.get_ylabel()
    'Loss'
    """

    def __init__(self, *, history: Sequence[Mapping[str, float]], name: str | None = None) -> None:
        self.history = history
        self.name = name

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        *,
        metric: str = "auto",
        name: str | None = None,
        ax: Any = None,
        line_kw: Mapping[str, Any] | None = None,
    ) -> Self:
        """Plot the `history_` of a fitted estimator.

        Parameters
        ----------
        estimator : estimator
            One with a `history_`, a Pipeline that ends in one, or a refitted search.
        metric, ax, line_kw
            As in `plot`.
        name : str, default=None
            Begins its entries in the legend.

        Returns
        -------
        HistoryDisplay
        """
        final = unwrap(estimator)[1]
        if not hasattr(final, "history_"):
            raise TypeError(f"{final!r:.60} has no history_ to plot.")
        return cls(history=final.history_, name=name).plot(ax, metric=metric, line_kw=line_kw)

    def plot(
        self, ax: Any = None, *, metric: str = "auto", line_kw: Mapping[str, Any] | None = None
    ) -> Self:
        """Draw the curves.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            Where to draw. By default in a new figure.
        metric : {"auto", "score", "loss"}, default="auto"
            "auto" is the score if the history has one, and otherwise the loss.
        line_kw : dict, default=None
            Further arguments of matplotlib's ``plot``.

        Returns
        -------
        self
        """
        keys = {key for entry in self.history for key in entry}
        metrics = [name for name, curves in _CURVES.items() if keys & curves.keys()]
        if not metrics:
            raise ValueError("The history has no epoch with a score or a loss.")
        if metric not in ("auto", *metrics):
            raise ValueError(f"metric must be one of {['auto', *metrics]} here. Got {metric!r}.")
        metric = metrics[0] if metric == "auto" else metric

        self.ax_ = ax = _new_axes() if ax is None else ax
        self.figure_, self.lines_ = ax.figure, []
        for key, label in _CURVES[metric].items():
            if points := [(entry["epoch"], entry[key]) for entry in self.history if key in entry]:
                label = label if self.name is None else f"{self.name}: {label.lower()}"
                style = {"label": label, "marker": "."} | dict(line_kw or {})
                self.lines_ += ax.plot(*zip(*points, strict=True), **style)
        ax.set(xlabel="Epoch", ylabel=metric.title())
        ax.locator_params(axis="x", integer=True)
        ax.legend()
        return self


def _new_axes() -> Any:
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError("HistoryDisplay needs matplotlib: pip install matplotlib") from error
    return pyplot.subplots()[1]
