"""The processes that make up a local cluster. To add one, add it to `services`."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from vmq.local.home import Home
from vmq.local.plan import Plan
from vmq.local.processes import is_listening
from vmq.local.programs import find_program

PYTHON = (sys.executable, "-P", "-m")
"""With -P, nothing in the current folder can shadow a module."""


@dataclass(frozen=True)
class Child:
    role: str
    argv: tuple[str, ...]
    host: str | None = None
    environment: Mapping[str, str] | None = None
    """By default the supervisor's, so that `VMQ_*` variables pass through."""
    is_ready: Callable[[int], bool] = lambda _: True
    """Called with the child's pid."""

    @property
    def name(self) -> str:
        return f"{self.role}-{self.host}" if self.host else self.role


def infrastructure(home: Home, plan: Plan) -> list[Child]:
    """Redis and the libvirt daemons, which the services connect to."""
    argv = (find_program("redis-server"), str(home.generated("redis.conf")))
    redis = Child("redis", argv, is_ready=is_listening)
    if not plan.options.has_daemons:
        return [redis]
    find_program("qemu-img")  # the workers need it, so fail early if it is missing
    return [redis, *(_libvirtd(home, host) for host in plan.options.host_names)]


def services(home: Home, plan: Plan) -> list[Child]:
    children = [
        Child("api", vmq_command(home, "api"), is_ready=is_listening),
        Child("control", vmq_command(home, "control")),
        Child("beat", vmq_command(home, "beat")),
    ]
    if plan.options.flower:
        children.append(Child("flower", vmq_command(home, "flower"), is_ready=is_listening))
    if plan.has_wiki:
        children.append(Child("wiki", vmq_command(home, "wiki"), is_ready=is_listening))
    return children


def worker(home: Home, host: str) -> Child:
    return Child("worker", vmq_command(home, "worker", settings=host), host)


def vmq_command(home: Home, command: str, settings: str = "control") -> tuple[str, ...]:
    return (*PYTHON, "vmq.cli", command, "--config", str(home.generated(f"{settings}.toml")))


def _libvirtd(home: Home, host: str) -> Child:
    daemon = home.daemon(host)
    argv, environment = daemon.argv(), daemon.environment()
    return Child("libvirtd", argv, host, environment, is_ready=lambda _: daemon.is_listening())
