"""`vmq up`: checks all that can be checked, then supervises here or in the background."""

import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

import msgspec

from vmq.local.children import PYTHON
from vmq.local.configuration import configure
from vmq.local.detached import READY
from vmq.local.home import Home, load
from vmq.local.plan import Options, Plan
from vmq.local.process_table import stop_orphans, take_lock
from vmq.local.programs import require_libvirt
from vmq.local.startup import run_cluster
from vmq.local.supervisor import start_failure
from vmq.model.errors import Refused


def remembered_options(home: Home, changes: Mapping[str, Any], *, forget: bool) -> Options:
    """The options of the last `up`, with those that were given this time."""
    last = None if forget else load(home.plan_file, Plan)
    given = {name: value for name, value in changes.items() if value is not None}
    return replace(last.options if last else Options(), **given)


def run_in_foreground(home: Home, options: Options, on_ready: Callable[[], None]) -> None:
    with _prepared(home, options) as (plan, _):
        run_cluster(home, plan, on_ready)


def run_detached(home: Home, options: Options) -> None:
    """Return when every host is up."""
    with _prepared(home, options) as (plan, lock), home.log("supervisor").open("ab") as log:
        supervisor = subprocess.Popen(
            (*PYTHON, "vmq.local.detached", str(home.path)),
            cwd=home.path,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )
    assert supervisor.stdin
    assert supervisor.stdout
    try:
        with supervisor.stdin as pipe:
            pipe.write(msgspec.json.encode(plan))
        answer = supervisor.stdout.readline().decode().strip()
    except KeyboardInterrupt:
        supervisor.terminate()
        supervisor.wait()
        raise
    if answer != READY:
        supervisor.wait()
        raise Refused(answer) if answer else start_failure(home, "supervisor")


@contextmanager
def _prepared(home: Home, options: Options) -> Iterator[tuple[Plan, BinaryIO]]:
    require_libvirt()
    home.create()
    with take_lock(home) as lock:
        stop_orphans(home)
        yield configure(home, options, load(home.plan_file, Plan)), lock
