import pytest

from tests.lab.disk_requests import resize
from vmq.model.commands import Command
from vmq.model.errors import Invalid, Refused


def stop(cluster, name, **fields):
    cluster.run(name, keep=True, disk_mib=100, **fields)
    cluster.act(name, "shutdown")
    cluster.deliver()


def guest_size(cluster, job):
    (vm,) = cluster.job(job).vms
    guest = cluster.hosts[vm.host].hypervisor.guests[vm.id].vm
    return guest.cpus, guest.memory_mib, guest.disk_mib


def test_a_stopped_job_starts_again_at_its_new_size(cluster):
    stop(cluster, "web", data_disks_mib=(10,))
    resize(cluster, "web", cpus=2, memory_mib=256, disk_mib=300)
    assert cluster.host("a").booked.disk_mib == 310
    cluster.act("web", "start")
    cluster.deliver()
    assert guest_size(cluster, "web") == (2, 256, 300)
    assert (cluster.host("a").booked.cpus, cluster.host("a").booked.memory_mib) == (2, 256)


def test_a_waiting_job_starts_as_soon_as_it_is_small_enough(make_cluster):
    cluster = make_cluster(1, memory="256M")
    cluster.run("first")
    cluster.submit("second", memory_mib=256, disk_mib=5)
    cluster.deliver()
    resize(cluster, "second", memory_mib=128)
    cluster.deliver()
    assert guest_size(cluster, "second") == (1, 128, 5)


def test_a_reservation_is_booked_anew_or_stays_as_it_was(make_cluster):
    cluster = make_cluster(1, memory="384M")
    for name in ("first", "second"):
        cluster.submit(name, at=cluster.time_in(120), time_s=600)
    resize(cluster, "first", memory_mib=256)
    with pytest.raises(Refused, match="job second is refused"):
        resize(cluster, "second", memory_mib=256)
    assert [cluster.state(name) for name in ("first", "second")] == ["scheduled"] * 2
    cluster.advance(130, step_s=20)
    assert [guest_size(cluster, name)[1] for name in ("first", "second")] == [256, 128]


def test_a_disk_does_not_grow_into_a_reservation(make_cluster):
    cluster = make_cluster(1, disk="1000M")
    stop(cluster, "web")
    cluster.submit("lesson", at=cluster.time_in(3600), time_s=600, disk_mib=800)
    with pytest.raises(Refused, match="booked for later"):
        resize(cluster, "web", disk_mib=300)


@pytest.mark.parametrize(
    ("size", "error", "message"),
    [
        ({}, Invalid, "give at least one of"),
        ({"cpus": 0}, Invalid, "cpus must be from 1"),
        ({"disk_mib": 99}, Refused, "has 100 MiB, and can only grow"),
        ({"memory_mib": 512}, Refused, "the largest host has"),
        ({"memory_mib": 64}, Refused, "UEFI needs at least 128 MiB"),
        ({"cpus": 3}, Refused, "project lab"),
        ({"disk_mib": 700}, Refused, "needs 600 MiB of disk; project lab has 400 MiB left"),
        ({"disk_mib": 20_000}, Refused, "of disk, and a has"),
    ],
)
def test_a_size_that_is_refused_changes_nothing(cluster, size, error, message):
    cluster.add_project("lab", max_cpus=2, max_disk_mib=500)
    stop(cluster, "web", project="lab", secure_boot=True)
    before = cluster.job("web")
    with pytest.raises(error, match=message):
        resize(cluster, "web", **size)
    assert cluster.job("web") == before


def test_only_a_job_without_memory_is_resized(cluster):
    cluster.add_image("base")
    cluster.submit("sweep", image="base", array="0-1", command=Command(argv=("true",)))
    cluster.run("web")
    for job, message in (("sweep", "one size"), ("sweep.1", "one size"), ("web", "it is running")):
        with pytest.raises(Refused, match=message):
            resize(cluster, job, cpus=2)
    cluster.act("web", "suspend")
    cluster.deliver()
    with pytest.raises(Refused, match="saved memory fits only its present size"):
        resize(cluster, "web", cpus=2)


def test_a_restored_database_takes_the_size_of_a_guest_that_was_resized_since(cluster):
    stop(cluster, "web")
    backup = cluster.backup()
    resize(cluster, "web", cpus=2, memory_mib=256)
    cluster.act("web", "start")
    cluster.deliver()
    cluster.restore(backup)
    cluster.advance(60, step_s=5)
    assert (cluster.state("web"), cluster.host("a").booked.memory_mib) == ("running", 256)
