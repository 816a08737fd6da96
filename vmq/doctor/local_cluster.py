"""What `vmq up` needs of this machine, and whether what it started still runs."""

from collections.abc import Iterator

from vmq.doctor import machine
from vmq.local.home import Home
from vmq.local.plan import Options
from vmq.local.status import read_status
from vmq.model.errors import Unreachable
from vmq.model.views.health import Finding, ok, problem
from vmq.store.disk_space import check_disk


def check_requirements(home: Home, options: Options) -> Iterator[Finding]:
    for_guests = ("libvirtd", "qemu-system-x86_64") if options.has_daemons else ()
    yield machine.check_programs("redis-server", "qemu-img", *for_guests)
    yield machine.check_binding()
    if options.has_daemons:
        yield machine.check_kvm(options.accel)
    yield check_disk("disk", home.path)


def check_processes(home: Home) -> Iterator[Finding]:
    try:
        status = read_status(home)
    except Unreachable:
        yield problem("processes", f"the cluster in {home.path} is down", "run `vmq up --detach`")
        return
    if status.supervisor_pid is None:
        text = "the supervisor is gone, so nothing that dies is started again"
        yield problem("processes", text, "run `vmq up --detach`; guests keep running")
    for name in status.missing:
        yield problem("processes", f"{name} is not running", f"read the cause in {home.log(name)}")
    if status.supervisor_pid and not status.missing:
        yield ok("processes", f"all {len(status.processes)} are running")
