"""Two APIs on one folder: neither deletes what the other is about to name, or undoes its work."""

import errno
import gzip

import pytest

from tests.lab.served_cluster import ServedCluster
from tests.lab.tars import tar_of
from vmq.control.catalog import caches
from vmq.control.files import checks, cleanup
from vmq.control.jobs import commands
from vmq.model.commands import Command
from vmq.model.errors import Unreachable
from vmq.settings.control import Api
from vmq.store.file_leases import LEASE_S
from vmq.store.tables import Vm


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path) as cluster:
        cluster.add_image("debian")
        yield cluster


@pytest.fixture
def other(cluster):
    return cluster.add_api(api=Api(port=1)).server.plane


def around(monkeypatch, store, method, before=lambda: None, after=lambda: None):
    """Do these at the first call of the store's method that has anything to do."""
    real, waiting = getattr(store, method), [(before, after)]

    def once(keys, *more):
        first, last = waiting.pop() if keys and waiting else (list, list)
        first()
        real(keys, *more)
        last()

    monkeypatch.setattr(store, method, once)


def unused_file(cluster):
    ref = cluster.plane.files.store([b"content"])
    cluster.clock.now += LEASE_S
    return ref


def test_a_new_file_stays_until_it_has_had_time_to_be_named(cluster, other):
    ref = cluster.plane.files.store([b"content"])
    cleanup.delete_unused_files(other)
    assert other.files.has(ref.sha256)
    cluster.clock.now += LEASE_S
    cleanup.delete_unused_files(other)
    assert not other.files.has(ref.sha256)
    assert cluster.plane.files.store([b"content"]) == ref


def test_a_file_that_is_stored_again_after_a_clean_up_found_it_unused_stays(
    cluster, other, monkeypatch
):
    ref = unused_file(cluster)
    other.store.put_bytes("transfers/1/memory", b"the clean-up deletes this first")
    around(monkeypatch, other.store, "delete", lambda: cluster.plane.files.store([b"content"]))
    cleanup.delete_unused_files(other)
    assert (other.files.has(ref.sha256), other.store.size("transfers/1/memory")) == (True, None)


def test_a_file_cannot_be_stored_while_a_deletion_may_yet_take_effect(cluster, other, monkeypatch):
    def fail():
        raise OSError(errno.EIO, "no answer")

    ref = unused_file(cluster)
    around(monkeypatch, other.store, "delete", fail)
    with pytest.raises(OSError, match="no answer"):
        cleanup.delete_unused_files(other)
    monkeypatch.setattr(cluster.plane.files.leases, "_sleep", lambda _: None)
    with pytest.raises(Unreachable, match="is being deleted; try again"):
        cluster.plane.files.store([b"content"])
    cluster.clock.now += LEASE_S
    assert cluster.plane.files.store([b"content"]) == ref


def test_a_file_deleted_at_the_end_of_a_slow_upload_is_put_again(cluster, other, monkeypatch):
    def clean_up_much_later():
        cluster.clock.now += 10 * LEASE_S
        cleanup.delete_unused_files(other)
        assert len(other.files.contents()) == 1, "only the tick guest is left"

    around(monkeypatch, cluster.plane.store, "put", after=clean_up_much_later)
    ref = cluster.plane.files.store([b"content"])
    cleanup.delete_unused_files(other)
    assert other.files.has(ref.sha256)


def test_an_api_that_is_late_in_saving_a_cache_takes_no_later_jobs_turn(
    cluster, other, monkeypatch
):
    def run(name):
        cluster.run(name, image="debian", command=Command(argv=("true",)), caches=("pip:/pip",))
        cluster.print_to_console(name, gzip.compress(tar_of((name, b"wheel"))), "cache0")
        cluster.finish(name)

    def overtake():
        caches.save_sent_folders(other, other.files, other.output)
        cluster.api_storage.images |= {
            name: b"".join(other.store.read(f"images/{name}")) for name in other.files.contents()
        }
        run("second")

    plane = cluster.plane
    run("first")
    around(monkeypatch, plane.store, "put", after=overtake)
    for _ in range(2):
        caches.save_sent_folders(plane, plane.files, plane.output)
    (cache,) = cluster.client().caches.list()
    assert cache.job == cluster.job("second").id


def test_an_older_reading_of_a_status_does_not_undo_a_newer_one(cluster):
    cluster.run("job", image="debian", command=Command(argv=("false",)))
    cluster.report_status(vm := cluster.vm_id("job"), 3)
    with cluster.plane.write() as tx:
        commands.apply_status(tx, tx.session.get(Vm, vm), b"started\n")
    assert cluster.job("job").vms[0].exit_status == 3


def test_doctor_tells_whether_all_apis_have_the_same_store(cluster, other, tmp_path):
    def finding(*planes):
        for plane in planes:
            checks.check_store(plane)
        (found,) = (f for f in cluster.client().monitoring.checkup() if f.check == "store")
        return found

    assert finding(cluster.plane, other).text == f"it is {tmp_path}/data, and 2 APIs share it"
    apart = cluster.add_api(api=Api(port=2), data_dir=tmp_path / "unmounted").server.plane
    assert finding(apart).level == "problem"
    assert f":2 has {tmp_path}/unmounted" in finding().text
    cluster.clock.now += checks.LIVE_S
    assert finding(cluster.plane, other).level == "ok", "an API that has stopped does not count"
