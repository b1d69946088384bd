"""scikit-learn's fit callbacks, on the releases that have them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Attributes = Callable[[], dict[str, Any]]

try:
    from sklearn.callback import CallbackSupportMixin
    from sklearn.callback._callback_support import callback_management_context
except ImportError:

    class CallbackSupportMixin:  # type: ignore[no-redef]
        pass


class Watch:
    """Reports epochs to nobody."""

    def begin_epoch(self) -> None:
        pass

    def end_epoch(self) -> bool:
        """Return whether a callback asks to stop."""
        return False


class CallbackWatch(Watch):
    """Reports each epoch as a subtask of the fit."""

    def __init__(self, estimator: Any, context: Any, attributes: Attributes) -> None:
        self._estimator = estimator
        self._context = context
        self._attributes = attributes

    def begin_epoch(self) -> None:
        self._epoch = self._context.subcontext(task_name="epoch")
        self._epoch.call_on_fit_task_begin(estimator=self._estimator)

    def end_epoch(self) -> bool:
        return bool(
            self._epoch.call_on_fit_task_end(
                estimator=self._estimator, reconstruction_attributes=self._attributes
            )
        )


class CallbackSupport(CallbackSupportMixin):
    @contextmanager
    def _watch_fit(self, max_epochs: int, attributes: Attributes) -> Iterator[Watch]:
        """`attributes` gives the fitted attributes that stopping at that moment would set."""
        if not getattr(self, "_skl_callbacks", None):
            yield Watch()
            return
        with callback_management_context(self):
            context = self._init_callback_context(max_subtasks=max_epochs)
            context.call_on_fit_task_begin(estimator=self)
            yield CallbackWatch(self, context, attributes)
            context.call_on_fit_task_end(estimator=self, reconstruction_attributes={})
