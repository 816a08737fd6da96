"""Wakes a VM that was suspended for being idle, and keeps one awake."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from vmq.client.connection import Connection, path
from vmq.client.jobs import await_change
from vmq.model.errors import Refused, VmqError
from vmq.model.states import ALIVE, DOWN, State
from vmq.model.views.jobs import VmOfJob, Waking

_MAX_RENEWAL_S = 300.0


def wake(api: Connection, vm: str | int) -> Waking:
    return api.post(Waking, path("vms", vm, "wake"), {})


def await_awake(api: Connection, vm: str | int, on_wake: Callable[[str], None]) -> VmOfJob:
    found = _look_up(api, vm)
    if found.job.suspend_idle_s is None:
        return found
    waking = api.retrier.read(partial(wake, api, found.vm.id))  # it is safe to repeat
    if not waking.is_waking:
        return VmOfJob(waking.vm, waking.job)
    on_wake(waking.message)
    while (found := _look_up(api, found.vm.id)).vm.state not in ALIVE:
        job = found.job
        stays_saved = job.state in (State.SUSPENDED, *ALIVE) and not job.in_queue
        if found.vm.state in DOWN or stays_saved:
            raise Refused(f"{found.vm.name} did not wake, and is {found.vm.state}: {job.reason}")
        await_change(api, job)
    return found


@contextmanager
def kept_awake(api: Connection, found: VmOfJob) -> Iterator[None]:
    """Say again and again that the VM is in use, each time before its owner would be warned."""
    is_over = threading.Event()

    def renew(every_s: float) -> None:
        while not is_over.wait(every_s):
            with suppress(VmqError):  # the session does not depend on the API
                wake(api, found.vm.id)

    if span_s := found.job.suspend_idle_s:
        every_s = min(span_s / 4, _MAX_RENEWAL_S)
        threading.Thread(target=renew, args=(every_s,), daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def _look_up(api: Connection, vm: str | int) -> VmOfJob:
    return api.retrier.read(partial(api.get, VmOfJob, path("vms", vm)))
