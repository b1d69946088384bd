"""scikit-learn's fit callbacks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sklearn.callback import CallbackSupportMixin

from crsklearn._input.ragged import is_one_pass


class NoTargets(tuple[()]):
    """The `y` that callbacks get from a fit without one. With None, they would score nothing."""


class EpochReporter:
    """Reports each epoch as a subtask of the fit, if there is a `context` of callbacks."""

    def __init__(self, context: Any = None, **arguments: Any) -> None:
        self._context, self._arguments = context, arguments

    def begin_epoch(self) -> None:
        if self._context is not None:
            self._epoch = self._context.subcontext(task_name="epoch")
            self._epoch.call_on_fit_task_begin(**self._arguments)

    def end_epoch(self, make_model: Callable[[], Any]) -> bool:
        """Return whether a callback asks to stop. The model is made only if one asks for it."""
        return self._context is not None and self._epoch.call_on_fit_task_end(
            reconstruction_attributes=lambda: {"_fitted_model": make_model()}, **self._arguments
        )


class CallbackSupport(CallbackSupportMixin):
    def _has_callbacks(self) -> bool:
        return bool(getattr(self, "_skl_callbacks", None))

    def _rereadable(self, data: Any) -> Any:
        """List an iterator of examples, and examples that are iterators, if callbacks need them."""
        if not (self._has_callbacks() and isinstance(data, Iterator | list | tuple)):
            return data
        return [list(item) if is_one_pass(item) else item for item in data]

    @contextmanager
    def _reporting(self, max_epochs: int, X: Any, y: Any) -> Iterator[EpochReporter]:
        if not self._has_callbacks():
            yield EpochReporter()
            return
        arguments = {"estimator": self, "X": X, "y": NoTargets() if y is None else y}
        context = self._init_callback_context(max_subtasks=max_epochs)
        context.call_on_fit_task_begin(**arguments)
        yield EpochReporter(context, **arguments)
        context.call_on_fit_task_end(reconstruction_attributes={}, **arguments)
