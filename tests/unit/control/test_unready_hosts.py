"""A host that cannot start guests takes none until it can, and one's real space is respected."""

import errno

import pytest

from tests.fakes.faults import Killed, Moment
from vmq.control.monitoring.checkup import checkup
from vmq.model.errors import VmqError
from vmq.model.units import MIB
from vmq.settings.hooks import Hook, HookFailed, HookUnavailable
from vmq_workers.virt.hypervisor import HypervisorError


def break_call(host, broken, error):
    def watch(call, moment):
        if (call, moment) == (broken, Moment.BEFORE):
            raise error

    host.faults.watcher = watch


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("hypervisor.start", HypervisorError("libvirt: cannot open /dev/kvm")),
        ("hypervisor.define", HypervisorError("libvirt: the emulator is missing")),
        ("files.make_folder", OSError(errno.EROFS, "Read-only file system")),
        ("disk_tool.create", VmqError("qemu-img: a library is missing")),
    ],
)
def test_the_queue_waits_for_a_broken_host(make_cluster, call, error):
    cluster = make_cluster(1)
    break_call(cluster.hosts["a"], call, error)
    jobs = [cluster.submit().id for _ in range(6)]
    cluster.advance(300)
    assert {cluster.state(job) for job in jobs} == {"queued"}
    assert cluster.events(jobs[0]).count(f"job {cluster.job(jobs[0]).name} is starting") == 1
    host, words = cluster.host("a"), error.args[-1]
    assert (host.state, words in host.problem, host.problem in host.reason) == ("up", True, True)
    assert any(each.level == "problem" and words in each.text for each in checkup(cluster.plane))

    cluster.hosts["a"].faults.watcher = None
    cluster.advance(15)
    assert [cluster.state(job) for job in jobs] == ["running"] * 4 + ["queued"] * 2
    assert [event for event in cluster.events() if event.startswith("host a can")] == [
        f"host a cannot start guests: {host.problem}",
        "host a can start guests again",
    ]


def test_a_job_that_meets_three_broken_hosts_runs_on_the_fourth(make_cluster):
    cluster = make_cluster(3)
    for host in cluster.hosts.values():
        break_call(host, "hypervisor.start", HypervisorError("libvirt: no"))
    cluster.submit("web")
    cluster.deliver()
    cluster.add_host("d")
    assert cluster.running_on("web") == ["d"]


def test_a_suspended_job_stays_in_the_queue_while_its_host_is_broken(make_cluster):
    cluster = make_cluster(1)
    cluster.run("web")
    cluster.act("web", "suspend")
    cluster.deliver()
    for call in ("hypervisor.restore_paused", "hypervisor.start"):
        cluster.hosts["a"].fail(call, times=3)
    cluster.act("web", "resume")
    cluster.advance(120, step_s=5)
    assert cluster.state("web") == "running"


class FailingHook:
    def __init__(self, error):
        self.error = error

    def run(self, facts):
        if self.error:
            raise self.error


@pytest.mark.parametrize(("kind", "state"), [(HookFailed, "failed"), (HookUnavailable, "queued")])
def test_a_hook_refuses_a_job_or_closes_the_host_for_a_minute(make_cluster, kind, state):
    cluster = make_cluster(1)
    hook = FailingHook(kind("hook firewall failed: no"))
    object.__setattr__(cluster.hosts["a"].ports, "before_create", [hook])
    cluster.submit("web")
    cluster.advance(300)
    assert (cluster.state("web"), bool(cluster.host("a").problem)) == (state, state == "queued")
    hook.error = None
    cluster.submit("next")
    cluster.advance(70)
    assert cluster.state("next") == "running"


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        (["false"], HookFailed),
        (["sh", "-c", "exit 75"], HookUnavailable),
        (["/no/such/hook"], HookUnavailable),
    ],
)
def test_a_hook_says_by_its_status_whose_fault_it_is(command, kind):
    with pytest.raises(HookFailed) as raised:
        Hook(command=command).run({})
    assert raised.type is kind


def test_a_self_test_that_is_cut_short_leaves_nothing(make_cluster):
    cluster = make_cluster(1)
    host = cluster.hosts["a"]
    host.fail("hypervisor.start")
    host.fail("hypervisor.start", after=True, error=Killed())
    cluster.submit("web")
    cluster.advance(60)
    assert (cluster.state("web"), cluster.host("a").strays) == ("running", ())
    cluster.act("web", "destroy")
    cluster.deliver()
    cluster.assert_empty()


def test_a_job_that_reaches_a_full_host_before_its_heartbeat_goes_back(make_cluster):
    cluster = make_cluster(1)
    cluster.hosts["a"].volume.size_bytes = 0
    cluster.submit("web")
    cluster.deliver()
    assert cluster.state("web") == "queued"
    assert "its disk is full" in cluster.host("a").problem
    cluster.hosts["a"].volume.size_bytes = 100 * MIB
    cluster.advance(2)
    assert (cluster.state("web"), cluster.host("a").free_disk_mib) == ("running", 98)


def test_unused_images_go_before_a_host_calls_itself_full(make_cluster):
    cluster = make_cluster(1)
    cluster.run("web")
    cluster.act("web", "destroy")
    cluster.deliver()
    cluster.hosts["a"].volume.size_bytes = MIB
    cluster.advance(2)
    assert (cluster.host("a").problem, cluster.host("a").images) == (None, ())


def test_a_job_waits_until_a_host_really_has_room_for_its_image(make_cluster):
    cluster = make_cluster(1)
    cluster.add_image("large", bytes(5 * MIB))
    cluster.hosts["a"].volume.size_bytes = 5 * MIB
    cluster.advance(1)
    cluster.submit("web", image="large")
    cluster.advance(5)
    assert cluster.job("web").reason == "no host has 5 MiB of disk for its image"
    cluster.hosts["a"].volume.size_bytes = 7 * MIB
    cluster.advance(2)
    assert cluster.state("web") == "running"


@pytest.mark.parametrize(("small", "large"), ["ab", "ba"])
def test_a_disk_goes_where_it_really_fits_while_there_is_room(make_cluster, small, large):
    cluster = make_cluster(2, cpus=2)
    cluster.hosts[small].volume.size_bytes = 500 * MIB
    cluster.advance(1)
    hosts = [cluster.run(disk_mib=1024).vms[0].host for _ in range(3)]
    assert hosts == [large, large, small]
