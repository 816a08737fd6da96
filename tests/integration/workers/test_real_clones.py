"""A real worker is killed at each step of building a template, and of cloning it."""

from dataclasses import replace

import pytest

from tests.fakes.orders import make_vm
from tests.integration.workers.lab import real_host
from tests.lab.linux_guest import linux_image
from tests.lab.waiting import wait_for
from vmq.messaging.orders import Action
from vmq.messaging.reports import Power
from vmq.model.commands import Command
from vmq.model.platforms import Platform
from vmq.model.vms import ImageFormat

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

BUILDING = ("Qemu.start", "GuestShell.ask", "Qemu.save", "LocalFiles.link", "Templates.add")
CLONING = (
    *("LocalFiles.link", "Qemu.define", "Qemu.clone_paused", "Qemu.unpause"),
    *("GuestShell.ask", "StepContext.attempt", "GuestShell.ask 2"),
)
# The file `last-call` names the method after whose nth call the worker dies.
DYING = """
import os, pathlib, signal, sys
from vmq_workers.steps.context import StepContext
from vmq_workers.steps.guest_shell import GuestShell
from vmq_workers.storage.files import LocalFiles
from vmq_workers.storage.templates import Templates
from vmq_workers.virt.qemu import Qemu

trigger, calls = pathlib.Path(sys.argv[1]).with_name("last-call"), []

def watch(name):
    owner, method = name.split(".")
    original = getattr(globals()[owner], method)
    def watched(*arguments, **options):
        result = original(*arguments, **options)
        if trigger.exists() and (wanted := trigger.read_text().split())[0] == name:
            calls.append(name)
            if len(calls) == int((*wanted, 1)[1]):
                trigger.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
        return result
    setattr(globals()[owner], method, watched)
""" + "".join(f"watch({name!r})\n" for name in {each.split()[0] for each in BUILDING + CLONING})


@pytest.fixture(scope="module")
def host(folder, broker, api_url, libvirtds):
    host = real_host(folder, broker, api_url, libvirtds[0].daemon, prelude=DYING)
    try:
        host.await_registration()
        yield host
    finally:
        host.kill()


@pytest.fixture(scope="module")
def image(api_storage):
    return api_storage.add_image(linux_image().read_bytes(), ImageFormat.QCOW2)


@pytest.fixture
def vm(host, image, libvirtds):
    command = Command(argv=("sh", "-c", "echo run >> /data/runs; cat /data/runs; sleep 600"))
    vm = make_vm(image, memory_mib=128, disk_mib=200, command=command)
    yield replace(vm, platform=Platform(channels=1, warm=True))
    host.do(Action.DESTROY, vm)
    assert libvirtds[0].daemon.guests() == []
    assert not list(host.state_dir.glob("templates/*.partial"))


def do_dying(host, folder, last_call, action, vm, **details):
    (folder / "last-call").write_text(last_call)
    order = host.send(action, vm, **details)
    host.popen.wait(timeout=300)
    host.restart()
    host.resend(order)
    outcome = host.await_outcome(order, timeout_s=300)
    assert outcome.error is None, outcome.error
    return outcome


def assert_runs_once(host, vm, api_storage):
    wait_for(lambda: api_storage.output(vm.id, "stdout"), "the command's output")
    assert [seen.power for seen in host.next_heartbeat().vms] == [Power.RUNNING]
    assert api_storage.output(vm.id, "stdout") == b"run\n"
    assert api_storage.output(vm.id, "status") == b"started\n"


@pytest.mark.parametrize("last_call", BUILDING)
def test_a_build_outlasts_its_worker(host, folder, vm, api_storage, last_call):
    template = f"{BUILDING.index(last_call):012}"
    details = {"template": template, "timeout_s": 300}
    outcome = do_dying(host, folder, last_call, Action.BUILD_TEMPLATE, vm, **details)
    assert (outcome.observed.power, outcome.result.size_mib > 0) == (Power.ABSENT, True)
    host.do(Action.START, vm, template=template)
    assert_runs_once(host, vm, api_storage)


@pytest.mark.parametrize("last_call", CLONING)
def test_a_clone_outlasts_its_worker(host, folder, vm, api_storage, last_call):
    host.do(Action.BUILD_TEMPLATE, vm, template="c" * 12, timeout_s=300)
    do_dying(host, folder, last_call, Action.START, vm, template="c" * 12)
    assert_runs_once(host, vm, api_storage)
