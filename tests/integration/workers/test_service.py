"""The worker's process, on libvirt's test driver."""

import json
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from dataclasses import replace

import pytest

from tests.fakes.faults import Moment
from tests.fakes.orders import make_order, make_vm
from tests.integration.workers.lab import Host
from tests.lab.waiting import wait_for
from vmq.messaging.orders import Action
from vmq.messaging.queues import host_queue
from vmq.messaging.reports import Outcome, Power
from vmq.model.errors import VmqError
from vmq.model.operations import OperationKind
from vmq.model.platforms import Platform
from vmq.model.vms import ImageFormat, Interface, NetworkKind
from vmq_workers.layout import ImageFile
from vmq_workers.storage.disk_tools import QemuImg

TEST_DRIVER = {"uri": "test:///default"}


@pytest.fixture
def launch(tmp_path, broker, api_url):
    with ExitStack() as stack:

        def launch(**changes):
            name = tmp_path.name.replace("_", "-")
            usual = {"name": name, "state_dir": str(tmp_path / "state"), "libvirt": TEST_DRIVER}
            host = Host(tmp_path, broker, api_url, **usual | changes)
            stack.callback(host.kill)
            return host

        yield launch


def test_a_vm_goes_through_its_lifecycle_on_the_test_driver(launch, tick, tmp_path):
    facts = tmp_path / "facts"
    hook = {"command": [sys.executable, "-c", f"open({str(facts)!r}, 'w').write(input())"]}
    host = launch(hooks={"before_create": [hook]})
    host.await_registration()
    nic = Interface("default", NetworkKind.USER, None, "52:54:00:00:00:01")
    vm = make_vm(tick, interfaces=(nic,), user_data="secret", platform=Platform(video=True))
    for action, power in (
        (Action.START, Power.RUNNING),
        (OperationKind.PAUSE, Power.PAUSED),
        (Action.SUSPEND, Power.SAVED),
        (Action.RESUME, Power.RUNNING),
        (OperationKind.REBOOT, Power.RUNNING),
        (Action.RELEASE, Power.OFF),
        (Action.DESTROY, Power.ABSENT),
    ):
        assert host.do(action, vm).observed.power is power
    assert json.loads(facts.read_text())["interfaces"] == [{"network": "default", "mac": nic.mac}]
    assert "secret" not in host.log.read_text()


def test_starts_that_wait_for_one_download_leave_threads_for_other_work(
    launch, api, api_storage, tick
):
    host = launch(threads=3)
    host.await_registration()
    bystander = make_vm(tick)
    host.do(Action.START, bystander)
    api.faults.calls.clear()
    release = threading.Event()
    api.faults.once("api.get_image", Moment.BEFORE, lambda: release.wait(60))
    image = api_storage.add_image(b"slow to come")
    orders = [host.send(Action.START, make_vm(image)) for _ in range(4)]
    assert host.do(OperationKind.PAUSE, bystander).observed.power is Power.PAUSED
    release.set()
    assert {host.await_outcome(order).observed.power for order in orders} == {Power.RUNNING}
    assert api.faults.calls.count("api.get_image") == 1


def test_work_goes_on_after_redis_restarts(launch, broker, tick):
    host = launch()
    host.await_registration()
    broker.kill()
    broker.start()
    assert host.do(Action.START, make_vm(tick)).observed.power is Power.RUNNING


def test_in_a_burst_the_first_guest_boots_before_the_last_has_a_disk(launch, tick, tmp_path):
    seen = tmp_path / "seen"
    hook = {"command": ["sh", "-c", f"ls {tmp_path}/state/vms | wc -l >> {seen}"]}
    host = launch(threads=1, hooks={"before_create": [hook]})
    host.await_registration()
    host.popen.send_signal(signal.SIGSTOP)
    orders = [host.send(Action.START, make_vm(tick)) for _ in range(20)]
    host.popen.send_signal(signal.SIGCONT)
    assert {host.await_outcome(order).observed.power for order in orders} == {Power.RUNNING}
    assert int(seen.read_text().split()[0]) < 10


def test_celery_carries_a_chain_on_when_the_worker_cannot(launch, broker, tick):
    host = launch()
    host.await_registration()
    broker.client.execute_command("ACL SETUSER default -rpush")
    try:
        assert host.do(Action.START, make_vm(tick)).observed.power is Power.RUNNING
    finally:
        broker.client.execute_command("ACL SETUSER default +rpush")


def test_only_the_steps_of_signed_orders_are_run(launch, broker, tick):
    host = launch()
    host.await_registration()
    broker.send(make_order(host.name, host.incarnation, Action.START, make_vm(tick)), "forged")
    broker.app.send_task("celery.accumulate", ("secret",), argsrepr="", queue=host_queue(host.name))
    wait_for(lambda: "not a valid call" in host.log.read_text())
    wait_for(lambda: "not signed" in host.log.read_text())
    assert (host.next_heartbeat().vms, host.reports(Outcome)) == ((), [])
    assert "secret" not in host.log.read_text()


def test_what_the_api_refuses_fails_the_order_with_the_apis_message(launch, tick):
    host = launch()
    host.await_registration()
    unknown = replace(tick, sha256="0" * 64)
    error = host.await_outcome(host.send(Action.START, make_vm(unknown))).error
    assert "404: the API has no 000" in error


@pytest.mark.parametrize(
    ("changes", "error_text"),
    [
        ({"libvirt": {"uri": "tset:///?socket=/dev/null/none"}}, "libvirt.uri: 'tset:"),
        ({"libvirt": {"uri": "test:///no/node.xml"}}, "cannot reach libvirt at test:///no"),
        ({"state_dir": "/dev/null/state"}, "cannot use /dev/null/state: Not a directory"),
        ({"ca_file": "/no/ca.pem"}, "ca_file: cannot use /no/ca.pem"),
    ],
)
def test_a_bad_setup_is_refused_in_one_line(launch, changes, error_text):
    host = launch(**changes)
    assert host.popen.wait(60) == 1
    assert f"BadSettings: {error_text}" in host.log.read_text().splitlines()[-1]


def test_two_workers_do_not_share_a_folder(launch):
    launch().await_registration()
    second = launch(name="second")
    assert second.popen.wait(60) == 1
    assert "another worker is using" in second.log.read_text()


def test_an_overlay_that_names_a_data_file_is_refused(tmp_path):
    overlay, options = tmp_path / "overlay", f"data_file={tmp_path / 'data'}"
    subprocess.run(["qemu-img", "create", "-qf", "qcow2", "-o", options, overlay, "1M"], check=True)
    with pytest.raises(VmqError, match="names a data file"):
        QemuImg().rebase(overlay, ImageFile(tmp_path / "base", ImageFormat.RAW))
