"""`vmq status`: what runs, as the supervisor recorded it and the kernel confirms."""

from dataclasses import dataclass

from vmq.local.home import Home
from vmq.local.process_table import read_process_table
from vmq.model.errors import Unreachable


@dataclass(frozen=True, kw_only=True)
class ProcessStatus:
    role: str
    host: str | None
    pid: int
    log: str


@dataclass(frozen=True, kw_only=True)
class HostStatus:
    name: str
    libvirt_uri: str | None
    state_dir: str


@dataclass(frozen=True, kw_only=True)
class Status:
    url: str
    flower_url: str | None
    home: str
    supervisor_pid: int | None
    """None if it was killed, in which case nothing is restarted until the next `up`."""
    processes: tuple[ProcessStatus, ...]
    missing: tuple[str, ...]
    """The children that have died and are not back yet."""
    hosts: tuple[HostStatus, ...]


def read_status(home: Home) -> Status:
    table = read_process_table(home)
    alive = [each for each in table.members if each.process.is_alive()] if table else []
    if table is None or not (alive or table.supervisor.is_alive()):
        raise Unreachable(f"no cluster is up in {home.path}; start one with `vmq up --detach`")
    options = table.plan.options
    return Status(
        url=table.plan.url,
        flower_url=table.plan.flower_url if options.flower else None,
        home=str(home.path),
        supervisor_pid=table.supervisor.pid if table.supervisor.is_alive() else None,
        processes=tuple(
            ProcessStatus(
                role=each.role, host=each.host, pid=each.process.pid, log=str(home.log(each.name))
            )
            for each in alive
        ),
        missing=tuple(each.name for each in table.members if each not in alive),
        hosts=tuple(
            HostStatus(
                name=host,
                libvirt_uri=home.daemon(host).uri if options.has_daemons else None,
                state_dir=str(home.daemon(host).state_dir),
            )
            for host in options.host_names
        ),
    )
