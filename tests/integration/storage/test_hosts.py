"""A worker's transfers and guests' output on SeaweedFS, also while it is away."""

import math
from contextlib import closing, suppress
from random import Random

import httpx2
import pytest
from sqlalchemy import delete

from tests.lab.memory_cluster import MemoryCluster
from vmq.control.files import checks, cleanup
from vmq.control.runtime.task_monitor import TaskFailed
from vmq.messaging.transfers import Chunk
from vmq.model.commands import Command
from vmq.model.errors import Refused, StoreAway, Unreachable, VmqError
from vmq.model.tick import tick_image
from vmq.model.units import MIB
from vmq.settings.control import Api
from vmq.settings.s3 import S3
from vmq.store.tables import Operation, StagedUpload
from vmq_workers.network.api import HttpApi
from vmq_workers.orders.runner import OUTAGE_TIMEOUT_S

MEMORY = Random(0).randbytes(3 * MIB)


def token(cluster, host):
    return cluster.hosts[host].settings.host_token.get_secret_value()


def as_host(cluster, host="a", url=None):
    return closing(HttpApi(url or cluster.url, token(cluster, host), None))


def stopped_vm(cluster):
    cluster.run("vm", keep=True, host="a")
    cluster.act("vm", "shutdown")
    cluster.deliver()


def findings(cluster):
    return [each for each in cluster.client().monitoring.checkup() if each.check == "store"]


def tick_api(cluster, span_s=5):
    cluster.advance(span_s, step_s=5)
    with suppress(TaskFailed):
        cluster.tick_api()


def test_files_move_between_hosts_through_the_store_whatever_their_workers_age(cluster, public):
    stopped_vm(cluster)
    number = cluster.migrate("vm", "b")
    route = f"{cluster.url}/v1/host/operations/{number}/files"

    def as_released(method, host, name, content=None):
        headers = {"Authorization": f"Bearer {token(cluster, host)}"}
        options = {"content": content, "verify": False, "trust_env": False}
        return httpx2.request(method, f"{route}/{name}", headers=headers, **options)

    with as_host(cluster, "a") as source, as_host(cluster, "b") as target:
        with pytest.raises(VmqError, match="host b has no order"):
            target.put_file(number, "memory", len(MEMORY), [MEMORY])
        sent = source.put_file(number, "memory", len(MEMORY), [MEMORY])
        assert as_released("PUT", "a", "disk", MEMORY).json()["sha256"] == sent.sha256
        assert [head[:3] for head in public.requests] == ["PUT"]
        with cluster.plane.write() as tx:
            operation = tx.session.get(Operation, number)
            operation.action, operation.host = "import", "b"
        cleanup.delete_unused_files(cluster.plane)
        assert as_released("GET", "b", "memory").content == MEMORY
        public.cut_after_bytes = 2 * MIB
        assert b"".join(target.get_file(number, "disk")) == MEMORY
        assert ["Range: bytes=" in head for head in public.requests] == [False, False, True]
        with pytest.raises(VmqError, match="missing from the store"):
            list(target.get_file(number, "other"))
        public.is_down = True
        with pytest.raises(Unreachable, match=rf"^cannot reach the store at {public.url} \([^?]*$"):
            list(target.get_file(number, "disk"))
    assert not any("Authorization" in head for head in public.requests)
    with cluster.plane.write() as tx:
        tx.session.get(Operation, number).state = "failed"
    cleanup.delete_unused_files(cluster.plane)
    assert list(cluster.plane.store.entries("transfers/")) == []


def test_a_saved_image_goes_straight_to_the_store_and_again_if_its_upload_is_gone(cluster, public):
    stopped_vm(cluster)
    number, disk = cluster.client().vms.save_image("vm", "saved").id, tick_image() + MEMORY

    def forgotten_on_the_way():
        with cluster.plane.write() as tx:
            tx.session.execute(delete(StagedUpload))
        yield disk

    with as_host(cluster) as host:
        with pytest.raises(Unreachable, match="the upload is over"):
            host.put_file(number, "image.qcow2", len(disk), forgotten_on_the_way())
        sent = host.put_file(number, "image.qcow2", len(disk), [disk])
    assert b"".join(cluster.plane.store.read(f"images/{sent.sha256}")) == disk
    assert len(public.requests) == 1


def test_following_a_quiet_guest_does_not_ask_the_store_each_time(cluster, private, monkeypatch):
    monkeypatch.setattr("vmq.store.output._MAX_AGE_S", 3600)
    cluster.run("vm", host="a")
    vm, other = cluster.vm_id("vm"), cluster.add_api()
    reader = cluster.client(api=other).vms
    assert reader.read(vm).data == b""
    private.requests.clear()
    assert [reader.read(vm).data for _ in range(5)] == [b""] * 5
    assert private.requests == []
    with as_host(cluster) as host:
        host.post_output([Chunk(vm, "console", 0, 0, 0, b"last words")])
    cluster.power_off("vm")
    cluster.deliver()
    assert reader.read(vm).data == b"last words", "the end does not depend on a hint"


def test_nothing_is_lost_while_the_store_is_away(cluster, private):
    client = cluster.client()
    cluster.api_storage.add_image(disk := tick_image() + b"debian")
    client.images.upload("debian", [disk])
    cluster.run("job", image="debian", command=Command(argv=("true",)), host="a")
    status = [Chunk(cluster.vm_id("job"), "status", 0, 0, 0, b"started\nexit 0\n")]
    tick_api(cluster)
    assert [each.level for each in findings(cluster)] == ["ok"]

    private.is_down = True
    cluster.power_off("job")
    cluster.deliver()
    with as_host(cluster) as host, pytest.raises(StoreAway):
        host.post_output(status)
    with pytest.raises(Unreachable, match="the API cannot use its store of files; try again"):
        client.images.upload("other", [disk])
    (finding,) = findings(cluster)
    assert finding.text.startswith(f"cannot use the store at {private.url}/vmq/")
    restarted = cluster.add_api(api=Api(port=1))
    assert cluster.client(api=restarted).jobs.get("job").state == "done"
    for _ in range(3):
        tick_api(cluster, 25)
    assert (cluster.job("job").result, client.monitoring.readiness().store) == (None, False)

    private.is_down = False
    tick_api(cluster)
    with as_host(cluster) as host:
        host.post_output(status)
    assert (cluster.job("job").result, client.monitoring.readiness().store) == ("succeeded", True)


def test_a_start_waits_for_the_store_for_longer_than_for_anything_else():
    cluster = MemoryCluster(1)
    cluster.api_storage.is_away = True
    cluster.submit("vm")
    cluster.advance(2 * OUTAGE_TIMEOUT_S, step_s=30)
    cluster.api_storage.is_away = False
    cluster.advance(80, step_s=20)
    assert cluster.state("vm") == "running"


def test_doctor_names_a_store_that_lacks_files_or_that_hosts_cannot_reach(cluster, public):
    cluster.add_image("left-behind")
    public.is_down = True
    signing, missing = findings(cluster)
    assert (signing.level, missing.level) == ("warning", "problem")
    assert f"cannot reach the store at {public.url}" in signing.text
    assert missing.text.startswith("it lacks 1 of the files")
    assert list(cluster.plane.store.entries("probes/")) == []


def test_a_cluster_deletes_nothing_in_another_clusters_bucket(cluster):
    store = cluster.plane.store
    checks.write_marker(store, checks.Marker("id", "another"))
    store.put_bytes(theirs := f"images/{'0' * 64}", b"disk")
    for task in (cleanup.delete_unused_files, cleanup.prune_output, checks.prepare_store):
        with pytest.raises(Refused, match="is another cluster's; give each its own s3"):
            task(cluster.plane)
    assert store.size(theirs) == 4


def test_the_clean_up_leaves_what_else_is_in_the_bucket(cluster):
    plane, others = cluster.plane, ["images/cat.jpg", "output/a/b/c", "staging/x", "transfers/x"]
    for key in others:
        plane.store.put_bytes(key, b"mine")
    cleanup.delete_unused_files(plane)
    cleanup.delete_abandoned_uploads(plane)
    plane.output.prune(in_use=[], older_than=math.inf)
    assert [plane.store.size(key) for key in others] == [4] * 4


def test_one_api_without_the_store_keeps_no_job_from_its_result(cluster, s3):
    cluster.api_storage.add_image(disk := tick_image() + b"debian")
    cluster.client().images.upload("debian", [disk])
    cluster.run("job", image="debian", command=Command(argv=("poweroff",)))
    locked_out = cluster.add_api(api=Api(port=1), s3=S3(**s3 | {"secret_access_key": "wrong"}))
    cluster.power_off("job")
    for _ in range(3):
        with pytest.raises(StoreAway):
            checks.check_store(locked_out.server.plane)
        tick_api(cluster, 20)
    assert cluster.job("job").result == "failed"
