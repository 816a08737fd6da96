"""A host whose shared storage is not mounted, and how a share comes by its marker."""

from pathlib import Path

import pytest

from tests.fakes.files import Volume
from tests.fakes.host import SHARED_DIR
from tests.lab.memory_cluster import MemoryCluster
from vmq.messaging.orders import Action
from vmq_workers.layout import SHARE_MARKER
from vmq_workers.ports import Mounting
from vmq_workers.storage.mounts import file_system_of, mounting_of

MARKER = SHARED_DIR / SHARE_MARKER


@pytest.fixture
def cluster():
    with MemoryCluster(2, shared=True) as cluster:
        yield cluster


def as_the_first_release_left_it(host):
    host.files.remove(MARKER)
    host._database.execute("DROP TABLE share")


def test_a_job_that_meets_an_unmounted_share_starts_elsewhere(cluster):
    cluster.run("busy", host="b")
    cluster.hosts["a"].unmount_share()
    cluster.submit("web")
    cluster.advance(5)
    assert (cluster.state("web"), cluster.job("web").vms[0].host) == ("running", "b")
    assert "shared storage is not mounted" in cluster.host("a").problem

    cluster.hosts["a"].mount_share()
    cluster.advance(15)
    cluster.run("next", host="a")


def test_suspended_and_stopped_vms_outlast_a_boot_without_the_share(cluster):
    host = cluster.hosts["a"]
    for name, verb in (("saved", "suspend"), ("kept", "shutdown")):
        cluster.run(name, host="a", keep=True)
        cluster.act(name, verb)
    cluster.advance(5)
    host.cut_power()
    host.unmount_share()
    host.power_on()
    cluster.act("saved", "resume")
    cluster.advance(120, step_s=5)
    assert (cluster.state("saved"), cluster.state("kept")) == ("suspended", "stopped")

    host.mount_share()
    cluster.act("kept", "start")
    cluster.advance(15)
    assert (cluster.state("saved"), cluster.state("kept")) == ("running", "running")


def test_a_destroyed_job_leaves_no_disk_on_a_share_that_was_away(cluster):
    cluster.run("web", host="a")
    cluster.hosts["a"].unmount_share()
    cluster.act("web", "destroy")
    cluster.advance(30, step_s=5)
    cluster.hosts["a"].mount_share()
    cluster.advance(30, step_s=5)
    cluster.assert_empty()


@pytest.mark.parametrize("action", [Action.START, Action.IMPORT, Action.PREPARE_MIGRATION])
@pytest.mark.parametrize("mounting", Mounting)
def test_once_the_marker_has_been_seen_no_empty_folder_passes_for_the_share(
    rig, vm, action, mounting
):
    host = rig.host(shared=Volume())
    host.heartbeat()
    host.unmount_share(mounting)
    host.restart_worker()
    assert "not mounted" in host.ask(action, vm).error
    host.worker.check_health()
    host.mount_share()


def test_a_new_host_does_not_mark_an_empty_plain_folder_however_often_it_starts(rig, vm):
    host = rig.host(shared=Volume())
    host.unmount_share()
    for _ in range(2):
        assert str(MARKER) in host.heartbeat().problem
        host.restart_worker()
    host.files.put(MARKER, b"")
    host.start(vm)


@pytest.mark.parametrize("has_vm", [False, True])
@pytest.mark.parametrize("mounting", [Mounting.MOUNTED, Mounting.PLAIN])
def test_a_share_that_the_first_release_used_goes_on_working(rig, vm, mounting, has_vm):
    host = rig.host(shared=Volume())
    if has_vm:
        host.start(rig.vm())
    as_the_first_release_left_it(host)
    host.files.mountings[SHARED_DIR] = mounting
    host.restart_worker()
    host.start(vm)
    assert host.files.exists(MARKER)


@pytest.mark.parametrize(
    ("mounting", "has_vm"), [(Mounting.UNMOUNTED, False), (Mounting.PLAIN, True)]
)
def test_an_upgrade_while_the_share_is_away_waits_for_it(rig, vm, mounting, has_vm):
    host = rig.host(shared=Volume())
    if has_vm:
        host.start(rig.vm())
    as_the_first_release_left_it(host)
    host.unmount_share(mounting)
    host.restart_worker()
    assert "not mounted" in host.heartbeat().problem
    host.mount_share()
    host.start(vm)


@pytest.mark.parametrize(
    ("mounts", "fstab", "expected"),
    [
        (r"nas:/ /my\040nas/vmq nfs4 rw 0 0", "", Mounting.MOUNTED),
        (r"nas:/ /my\040nas nfs4 rw 0 0", r"nas:/ /my\040nas/ nfs", Mounting.MOUNTED),
        (r"/dev/sdb /my\040nas/vmq xfs rw 0 0", "", Mounting.MOUNTED),
        (r"/dev/sdb /my\040nas xfs rw 0 0", "", Mounting.PLAIN),
        ("nas:/root / nfs rw 0 0", "# nas:/ /my\\040nas nfs\n\n/dev/sda / ext4", Mounting.PLAIN),
        ("", r"nas:/ /my\040nas nfs nofail", Mounting.UNMOUNTED),
        (r"systemd-1 /my\040nas/vmq autofs rw", r"nas:/ /my\040nas/vmq nfs", Mounting.UNMOUNTED),
    ],
)
def test_the_tables_of_mounts_are_read(tmp_path, mounts, fstab, expected):
    (tmp_path / "mounts").write_text(mounts)
    (tmp_path / "fstab").write_text(fstab)
    folder = tmp_path / "link"
    folder.symlink_to("/my nas/vmq")
    assert mounting_of(folder, tmp_path / "mounts", tmp_path / "fstab") is expected


def test_a_folders_file_system_is_the_nearest_and_the_last_mounted(tmp_path):
    (mounts := tmp_path / "mounts").write_text("a /nas/vmq autofs\nb /nas/vmq nfs4\nc /nas xfs")
    assert file_system_of(Path("/nas/vmq/disks"), mounts) == "nfs4"
