"""Following an operation to its end."""

from collections.abc import Callable
from functools import partial

from vmq.client.connection import Routes, path
from vmq.client.retry import LONG_POLL_S
from vmq.model.errors import Refused
from vmq.model.operations import OperationState
from vmq.model.views.jobs import OperationView


class Operations(Routes):
    def get(self, operation: int, *, timeout_s: float = 0) -> OperationView:
        """With a timeout, answer when the operation ends or the time is up."""
        return self._api.get(OperationView, path("operations", operation), timeout_s=timeout_s)

    def wait(
        self, operation: int, on_change: Callable[[OperationView], None] = lambda _: None
    ) -> OperationView:
        """Return the operation once it has succeeded, or raise `Refused` with its error."""
        wait = {"timeout_s": LONG_POLL_S / 4, "max_timeout_s": self._api.max_wait_s}
        poll = partial(self._api.get, OperationView, path("operations", operation), **wait)
        while True:
            view = self._api.retrier.read(poll)
            on_change(view)
            if view.state is OperationState.SUCCEEDED:
                return view
            if view.state is not OperationState.PENDING:
                raise Refused(f"{view.kind.replace('_', ' ')} of {view.vm} failed: {view.error}")
