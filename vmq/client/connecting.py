"""Opens a session with a guest, once that runs and answers."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from vmq.client.connection import Connection, path
from vmq.client.guest_channel import SessionLost, log_in
from vmq.client.jobs import await_change
from vmq.client.sessions import Session
from vmq.client.tunnels import TryAgain, open_tunnel
from vmq.client.waking import wake
from vmq.model.errors import Refused, Unreachable, VmqError
from vmq.model.states import DOWN, State
from vmq.model.units import format_span
from vmq.model.views.jobs import VmOfJob
from vmq.model.vms import GuestPort

_POLL_S = 0.2
_MAX_PAUSE_S = 5.0
"""Between tries, each of which is an event of the job."""
_MAX_FAILURES = 3
_QUIET_S = 3.0
_AT_REST = (State.HELD, State.PAUSED, State.SUSPENDED)


class NotRunning(Refused):
    """The guest does not run, and will not unless someone acts."""


class Connector:
    """Only the time for which the guest runs counts against `timeout_s`.

    With `waits_at_rest`, a guest that is held, paused or suspended is waited for too.
    """

    def __init__(
        self,
        api: Connection,
        vm: str | int,
        *,
        timeout_s: float = math.inf,
        on_wait: Callable[[str], None] = lambda _: None,
        on_wake: Callable[[str], None] | None = None,
        waits_at_rest: bool = False,
    ) -> None:
        self._api = api
        self._timeout_s = timeout_s
        self._on_wait = on_wait
        self._on_wake = on_wake or on_wait
        self._waits_at_rest = waits_at_rest
        self._vm = self._look_up(vm).vm
        self._began = time.monotonic()
        self._last_said = ""

    @contextmanager
    def session(self) -> Iterator[Session]:
        self._began, pause_s, failures = time.monotonic(), _POLL_S, 0
        target = path("vms", self._vm.id, "tunnel", GuestPort.EXEC)
        while True:
            with ExitStack() as stack:
                try:
                    tunnel = stack.enter_context(open_tunnel(self._api, target))
                    transport = log_in(tunnel, self._vm.name, self._on_silence)
                except (TryAgain, Unreachable) as error:
                    obstacle: VmqError = error
                else:
                    stack.enter_context(closing(transport))
                    yield Session(transport, self._vm.name)
                    return
            if self._await_running():
                self._began, pause_s, failures = time.monotonic(), _POLL_S, 0
                continue
            failures += not isinstance(obstacle, TryAgain)
            if failures >= _MAX_FAILURES:
                if isinstance(obstacle, SessionLost):
                    raise Refused(f"cannot log in to {self._vm.name}: {obstacle}")
                raise obstacle
            self._note_delay(str(obstacle), str(obstacle))
            time.sleep(pause_s)
            pause_s = min(2 * pause_s, _MAX_PAUSE_S)

    def _await_running(self) -> bool:
        """Return whether it had to be waited for."""
        has_waited = False
        while True:
            found = self._look_up(self._vm.id)
            state, job = found.vm.state, found.job
            if state is State.RUNNING:
                return has_waited
            if job.wakes_on_use and state in (State.SUSPENDING, State.SUSPENDED):
                self._on_wake(self._api.retrier.read(partial(wake, self._api, self._vm.id)).message)
                has_waited = True
                continue
            text = f"{self._vm.name} is {state}" + (f": {job.reason}" if job.reason else "")
            will_run = self._waits_at_rest or job.in_queue or state not in _AT_REST
            if state in DOWN or state is State.STOPPING or not will_run:
                raise NotRunning(f"cannot run anything in it while {text}")
            if job.reason:
                self._say(text)
            has_waited = True
            await_change(self._api, job)

    def _on_silence(self) -> None:
        self._note_delay(
            f"waiting for {self._vm.name} to boot",
            "it needs cloud-init and virtio serial ports, or a longer --boot-timeout; "
            f"see `vmq logs {self._vm.name} --console`",
        )

    def _note_delay(self, note: str, cause: str) -> None:
        waited_s = time.monotonic() - self._began
        if waited_s > self._timeout_s:
            limit = format_span(self._timeout_s)
            raise Refused(f"{self._vm.name} did not answer within {limit}: {cause}")
        if waited_s > _QUIET_S:
            self._say(note)

    def _say(self, text: str) -> None:
        if text != self._last_said:
            self._last_said = text
            self._on_wait(text)

    def _look_up(self, vm: str | int) -> VmOfJob:
        return self._api.retrier.read(partial(self._api.get, VmOfJob, path("vms", vm)))
