"""The storage quota, through the real API."""

import gzip
import socket
from concurrent.futures import ThreadPoolExecutor
from random import Random
from threading import Event

import pytest

from tests.integration.client.guests import archive_of, end_command
from tests.lab.served_cluster import ServedCluster
from tests.lab.waiting import wait_for
from vmq.cli.main import run as vmq
from vmq.client import Command
from vmq.client.packing import FolderTar
from vmq.control.catalog.claims import LEASE_S, Claim
from vmq.control.core.storage import FOLDER_GRACE_S
from vmq.control.hosts import transfers
from vmq.messaging.transfers import Chunk
from vmq.model.errors import NotFound, Refused, TooLarge
from vmq.model.tick import tick_image
from vmq.model.units import MIB

FULL = "left of its storage quota of 4 MiB"


@pytest.fixture
def cluster(tmp_path):
    with ServedCluster(tmp_path) as cluster:
        cluster.add_image("debian")
        cluster.add_project("lab", max_storage_mib=4)
        cluster.add_user("ada", "lab", "default")
        yield cluster


@pytest.fixture
def ada(cluster):
    return cluster.client("ada")


def disk(size_mib):
    return tick_image().ljust(size_mib * MIB, b"\1")[: size_mib * MIB]


def folder_of(path, size_mib):
    path.mkdir()
    (path / "file").write_bytes(Random(path.name).randbytes(int(size_mib * MIB)))
    return path


def used_mib(client):
    kinds = client.projects.storage("lab").kinds
    return {kind: round(size / MIB) for kind, size in kinds.items() if size}


def unsent(*_):
    raise AssertionError("it was read")
    yield


def begin_request(cluster, line, size_bytes):
    """Send only the head of a request."""
    connection = socket.create_connection(("127.0.0.1", int(cluster.url.rpartition(":")[2])), 30)
    head = f"Host: vmq\r\nAuthorization: Bearer {cluster.tokens['ada']}\r\n"
    connection.sendall(f"{line} HTTP/1.1\r\n{head}Content-Length: {size_bytes}\r\n\r\n".encode())
    return connection


def test_all_kinds_share_the_quota_and_none_is_sent_without_room(
    cluster, ada, tmp_path, monkeypatch, capsys
):
    ada.images.upload("base", [disk(1)])
    ada.datasets.add("set", folder_of(tmp_path / "set", 1))
    ada.commands.send_folder(folder_of(tmp_path / "work", 0.9))
    assert used_mib(ada) == {"images": 1, "datasets": 1, "folders": 1}

    large = folder_of(tmp_path / "large", 1)
    with pytest.raises(Refused, match=f"image more needs 1 MiB; project lab has .* KiB {FULL}"):
        ada.images.upload("more", unsent(), size_bytes=MIB)
    with pytest.raises(Refused, match=FULL):
        ada.datasets.add("more", large, on_progress=lambda *_: next(unsent()))
    with pytest.raises(Refused, match=FULL):
        ada.commands.send_folder(large)
    assert ada.commands.send_folder(large, "default")
    ada.images.remove("base")
    ada.datasets.add("more", large)

    monkeypatch.setenv("VMQ_URL", cluster.url)
    monkeypatch.setenv("VMQ_TOKEN", cluster.tokens["ada"])
    assert vmq(["project", "storage", "lab"]) == 0
    assert "3.2 MiB of 4 MiB" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "size_mib", "status"),
    [
        ("POST /v1/folders?project=default", 5 * 1024, 413),
        ("PUT /v1/images/large?project=default", 300 * 1024, 413),
        ("POST /v1/folders", 5, 409),
        ("PUT /v1/images/large", 5, 409),
        ("PUT /v1/datasets/large", 5, 409),
    ],
)
def test_a_declared_size_is_refused_at_once(cluster, line, size_mib, status):
    with begin_request(cluster, line, size_mib * MIB) as connection:
        assert connection.recv(12) == b"HTTP/1.1 %d" % status


def test_a_folder_past_the_limit_is_not_even_hashed(ada, tmp_path, monkeypatch):
    with (folder_of(tmp_path / "work", 0) / "hole").open("wb") as file:
        file.truncate(5 * 1024 * MIB)
    monkeypatch.setattr(FolderTar, "blocks", unsent)
    with pytest.raises(TooLarge, match="limit of 4 GiB"):
        ada.commands.send_folder(tmp_path / "work")


@pytest.mark.parametrize(
    ("content", "declared"),
    [(disk(5), None), (disk(5), 1), (gzip.compress(disk(5), 1), None)],
    ids=["undeclared", "understated", "packed"],
)
def test_what_turns_out_too_large_is_refused_and_leaves_nothing(cluster, ada, content, declared):
    with pytest.raises(Refused, match=f"image big is refused: it needs at least .* {FULL}"):
        ada.images.upload("big", [content], size_bytes=declared)
    assert used_mib(ada) == {}
    assert not list((cluster.plane.settings.data_dir / "incoming").iterdir())
    ada.images.upload("exact", [disk(4)])


def test_an_upload_holds_its_room_until_it_is_cut_off(cluster, ada):
    with begin_request(cluster, "PUT /v1/images/first", 3 * MIB):
        wait_for(lambda: used_mib(ada) == {"uploads": 3}, "the claim")
        with pytest.raises(Refused, match="while uploads under way hold 3 MiB"):
            ada.images.upload("second", unsent(), size_bytes=2 * MIB)
    wait_for(lambda: used_mib(ada) == {}, "the claim to go")
    ada.images.upload("second", [disk(2)])


def test_a_stalled_upload_loses_its_room_and_cannot_then_pass_the_quota(cluster, ada, monkeypatch):
    may_end, counted, grow_to = Event(), set(), Claim._grow_to

    def count(claim, size_bytes):
        grow_to(claim, size_bytes)
        counted.add(size_bytes)

    monkeypatch.setattr(Claim, "_grow_to", count)

    def stalling():
        yield disk(3)
        may_end.wait(30)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(ada.images.upload, "first", stalling(), size_bytes=3 * MIB)
        wait_for(lambda: 3 * MIB in counted, "the last block, which would renew the claim")
        assert used_mib(ada) == {"uploads": 3}
        cluster.clock.now += LEASE_S
        ada.images.upload("second", [disk(2)], size_bytes=2 * MIB)
        may_end.set()
        assert FULL in str(first.exception())
    assert used_mib(ada) == {"images": 2}


def test_of_uploads_that_run_together_as_many_succeed_as_fit(ada):
    with ThreadPoolExecutor(8) as pool:
        sent = [
            pool.submit(ada.images.upload, f"image{n}", [disk(1)], size_bytes=MIB) for n in range(8)
        ]
    assert sorted(FULL in str(each.exception()) for each in sent) == [False] * 4 + [True] * 4
    assert used_mib(ada) == {"images": 4}


def test_a_removed_image_counts_while_a_job_keeps_its_file(cluster, ada):
    ada.images.upload("base", [disk(3)])
    cluster.submit("job", by="ada", image="base", memory_mib=128)
    cluster.act("job", "hold")
    ada.images.remove("base")
    assert used_mib(ada) == {"removed": 3}
    cluster.act("job", "destroy")
    assert used_mib(ada) == {}


def test_a_folder_that_no_job_needs_gives_way(cluster, ada, tmp_path):
    def submit(folder):
        command = Command(argv=("work",), folder=folder)
        cluster.act(cluster.submit(by="ada", image="debian", command=command).id, "hold")

    needed, spare = (ada.commands.send_folder(folder_of(tmp_path / n, 1)) for n in "ab")
    submit(needed)
    cluster.clock.now += FOLDER_GRACE_S + 1
    assert used_mib(ada) == {"folders": 1}
    ada.images.upload("base", [disk(2)])
    with pytest.raises(Refused, match=FULL):
        submit(spare)
    cluster.advance(60, 60)
    with pytest.raises(NotFound, match="send it again"):
        submit(spare)
    submit(needed)


def test_a_cache_needs_room_only_for_what_it_grows_by(cluster, ada):
    def build(name, size_mib):
        cluster.run(
            name, by="ada", image="debian", command=Command(argv=("make",)), caches=("deps:/d",)
        )
        folder = archive_of("file", bytes(size_mib * MIB))
        cluster.server.output.add(Chunk(cluster.vm_id(name), "cache0", 0, 0, 0, folder))
        end_command(cluster, name, 0)
        cluster.tick_api()
        stored = (cluster.plane.settings.data_dir / "images").iterdir()
        cluster.api_storage.images |= {path.name: path.read_bytes() for path in stored}
        return "".join(cluster.events(name))

    assert FULL not in build("first", 2) + build("second", 3)
    assert FULL in build("third", 5)
    assert used_mib(ada) == {"caches": 3}


def test_a_saved_image_is_checked_when_asked_for_when_sent_and_when_named(cluster, ada):
    cluster.run("vm", by="ada", keep=True)
    cluster.act("vm", "shutdown")
    cluster.deliver()
    number = ada.vms.save_image("vm", "saved").id
    with pytest.raises(Refused, match=f"the image needs 5 MiB; .* {FULL}"):
        next(
            transfers.store_file(cluster.plane, cluster.server.files, "a", number, "disk", 5 * MIB)
        )
    ada.images.upload("base", [disk(4)])
    cluster.deliver()
    assert FULL in cluster.operation(number).error
    with pytest.raises(Refused, match=FULL):
        ada.vms.save_image("vm", "other")
    assert used_mib(ada) == {"images": 4}
