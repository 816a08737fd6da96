"""`vmq down`: suspends, destroys or leaves the guests, then stops every process."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import StrEnum

import psutil

from vmq.client import Client
from vmq.client.discovery import Endpoint
from vmq.local.home import Home, load, save
from vmq.local.process_table import ProcessTable, read_process_table, stop_orphans, take_lock
from vmq.local.processes import Identity, terminate
from vmq.local.startup import undrain_hosts
from vmq.model.errors import Refused, Unauthenticated, Unreachable, VmqError
from vmq.model.hosts import HostState
from vmq.model.operations import Verb
from vmq.model.states import ALIVE, ON_HOST, State
from vmq.model.views.jobs import JobView

_API_TIMEOUT_S = 15.0
_SUPERVISOR_GRACE_S = 30.0
_GUEST_GRACE_S = 5.0
_STOP_TIMEOUT_S = 900.0
_POLL_S = 0.1
_ADVICE = "add --suspend, --destroy or --leave-running"


class Guests(StrEnum):
    """What to do with running guests."""

    REFUSE = "refuse"
    SUSPEND = "suspend"
    DESTROY = "destroy"
    LEAVE_RUNNING = "leave-running"


def shut_down(home: Home, guests: Guests, show: Callable[[str], None]) -> bool:
    """Return whether there was anything to stop."""
    table = read_process_table(home)
    was_running = table is not None or bool(running_guests(home))
    if guests is not Guests.LEAVE_RUNNING:
        if table and table.supervisor.is_alive():
            # If the API cannot help, the check below still protects the guests.
            with suppress(Unreachable, Unauthenticated):
                _clear_hosts(home, table, guests, show)
        _check_no_guests_run(home, guests)
    if table:
        terminate([table.supervisor], _SUPERVISOR_GRACE_S)
    if home.lock_file.exists():
        with take_lock(home):
            stop_orphans(home)
            if guests is Guests.DESTROY:
                terminate(running_guests(home), _GUEST_GRACE_S)
            if not any(daemon.guests() for daemon in home.daemons()):
                home.short_path.remove()
    return was_running


def running_guests(home: Home) -> list[Identity]:
    """The QEMU processes of vmq's own domains, whatever state the services are in."""
    found = []
    for daemon in home.daemons():
        for guest in daemon.guests(named="vmq-*"):
            with suppress(psutil.NoSuchProcess):
                found.append(Identity.of(guest.pid))
    return found


def _check_no_guests_run(home: Home, guests: Guests) -> None:
    if guests is not Guests.DESTROY and (count := len(running_guests(home))):
        raise Refused(
            f"{count} of the guests still run, and the cluster is in no state to suspend them; "
            "add --destroy or --leave-running, or repair it first with `vmq up --detach`"
        )


def _clear_hosts(
    home: Home, table: ProcessTable, guests: Guests, show: Callable[[str], None]
) -> None:
    endpoint = load(home.endpoint_file, Endpoint)
    if endpoint is None:
        return
    hosts = table.plan.options.host_names
    url, token, ca_file = table.plan.url, endpoint.token, endpoint.ca_file
    with Client(url, token, ca_file=ca_file, timeout_s=_API_TIMEOUT_S) as client:
        jobs = client.jobs.list(flat=True)
        if guests is Guests.REFUSE:
            _refuse_if_any_runs(_on_hosts(jobs, hosts))
        if guests is Guests.SUSPEND:
            _refuse_if_any_has_devices(_on_hosts(jobs, hosts))
        if not _on_hosts(jobs, hosts) and not any(job.in_queue for job in jobs):
            return
        try:
            _drain(client, home, hosts)
            _stop_jobs(client, hosts, guests, show)
        except (VmqError, KeyboardInterrupt):
            undrain_hosts(client, home)
            raise


def _refuse_if_any_has_devices(jobs: list[JobView]) -> None:
    if unsavable := [job for job in jobs if job.devices and job.state is not State.STOPPING]:
        raise Refused(
            f"cannot suspend {_names(unsavable)}, since the state of devices cannot be saved; "
            "add --destroy or --leave-running instead"
        )


def _drain(client: Client, home: Home, hosts: Collection[str]) -> None:
    """Keep the queue from filling the room that is about to be freed."""
    open_hosts = [
        h.name for h in client.hosts.list() if h.name in hosts and h.state is HostState.UP
    ]
    save(home.drained_file, {*open_hosts, *(load(home.drained_file, list[str]) or ())})
    for host in open_hosts:
        client.hosts.drain(host)


def _stop_jobs(
    client: Client, hosts: Collection[str], guests: Guests, show: Callable[[str], None]
) -> None:
    deadline = time.monotonic() + _STOP_TIMEOUT_S
    while jobs := _on_hosts(client.jobs.list(flat=True), hosts):
        if guests is Guests.REFUSE:
            _refuse_if_any_runs(jobs)
        if time.monotonic() > deadline:
            raise Refused(f"job {jobs[0].name} is still {jobs[0].state}; see `vmq events`")
        show(f"waiting for {_names(jobs)} to stop")
        tickets = []
        for job in jobs:
            if job.state in ALIVE:
                tickets.append(client.jobs.act(job.id, _verb(job, guests)))
        for ticket in tickets:
            for operation in ticket.operations:
                client.operations.wait(operation.id)
        time.sleep(_POLL_S)


def _verb(job: JobView, guests: Guests) -> Verb:
    if guests is Guests.SUSPEND:
        return Verb.SUSPEND
    return Verb.SHUTDOWN if job.keep else Verb.DESTROY


def _on_hosts(jobs: list[JobView], hosts: Collection[str]) -> list[JobView]:
    return [job for job in jobs if any(vm.state in ON_HOST and vm.host in hosts for vm in job.vms)]


def _refuse_if_any_runs(jobs: list[JobView]) -> None:
    """A job that is already stopping or suspending is waited for, and causes no refusal."""
    if running := [job for job in jobs if job.state not in (State.STOPPING, State.SUSPENDING)]:
        raise Refused(f"guests are running ({_names(running)}); {_ADVICE}")


def _names(jobs: list[JobView], limit: int = 5) -> str:
    names = ", ".join(job.name for job in jobs[:limit])
    return f"{names} and {len(jobs) - limit} more" if len(jobs) > limit else names
