"""What every store does, as two processes see it: a shared folder, and a bucket of SeaweedFS."""

import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from vmq.messaging.transfers import Chunk
from vmq.model.errors import NotFound, Refused, TooLarge
from vmq.model.units import MIB
from vmq.settings.s3 import S3
from vmq.store.objects.folder import FolderStore
from vmq.store.objects.s3 import S3Store
from vmq.store.output import Output
from vmq.store.scratch import Scratch


@pytest.fixture(scope="module", params=["folder", "s3"])
def stores(request, tmp_path_factory):
    if request.param == "folder":
        folder = tmp_path_factory.mktemp("store")
        return FolderStore(folder), FolderStore(folder)
    settings = S3(**request.getfixturevalue("seaweedfs").settings())
    return S3Store(settings), S3Store(settings)


@pytest.fixture
def outputs(stores):
    return [Output(store, max_mib=2) for store in stores]


@pytest.fixture
def vm(request):
    return request.node.originalname


def keys(store, prefix):
    return [entry.key for entry in store.entries(prefix)]


def chunk(vm, offset, data, number=0, stream="console"):
    return Chunk(vm=vm, stream=stream, number=number, part=0, offset=offset, data=data)


def whole(output, vm, stream="console"):
    return output.read(vm, stream, 0, 4 * MIB)[0]


@pytest.mark.parametrize("size_bytes", [0, 6, 17 * MIB])
def test_what_one_puts_another_reads(stores, tmp_path, size_bytes):
    one, other = stores
    key, content = f"sizes/{size_bytes}/file", Random(0).randbytes(size_bytes)
    assert other.size(key) is None
    with Scratch(tmp_path).receiving([content]) as received:
        one.put(key, received.path)
    assert (other.size(key), other.size(key[:-1])) == (size_bytes, None)
    assert b"".join(other.read(key)) == content
    (entry,) = other.entries(f"sizes/{size_bytes}/")
    assert (entry.key, entry.size_bytes) == (key, size_bytes)
    assert entry.modified_at == pytest.approx(time.time(), abs=300)
    assert not any((tmp_path / "incoming").iterdir())


def test_objects_are_replaced_listed_and_deleted(stores):
    one, other = stores
    for key in ("list/1/a", "list/1/b", "list/10/a", "lists/1/a", "list/1/a"):
        one.put_bytes(key, key.encode())
    other.put_bytes("list/1/a", b"new")
    assert b"".join(one.read("list/1/a")) == b"new"
    assert keys(other, "list/") == ["list/1/a", "list/1/b", "list/10/a"]
    for store in stores:
        store.delete(["list/1/a", "list/1/b"])
    assert (keys(other, "list/"), keys(other, "nothing/")) == (["list/10/a"], [])
    with pytest.raises(NotFound, match="list/1/a is missing from the store"):
        list(other.read("list/1/a"))


def test_a_stream_past_its_limit_leaves_no_scratch_file(tmp_path):
    with pytest.raises(TooLarge), Scratch(tmp_path).receiving([bytes(MIB), b"!"], max_mib=1):
        pass
    assert not any((tmp_path / "incoming").iterdir())


def test_output_joins_in_order_however_and_wherever_its_chunks_arrive(outputs, vm):
    one, other = outputs
    assert one.add(chunk(vm, 0, b"third", 10)) == 5
    assert other.add(chunk(vm, 6, b"second ", 9)) == 0, "after a gap, the host is sent back"
    assert one.add(chunk(vm, 0, b"first ", 9)) == 6
    assert other.add(chunk(vm, 6, b"second ", 9)) == 13
    assert one.add(chunk(vm, 0, b"first sec", 9)) >= 9, "a late copy shortens nothing"
    for output in outputs:
        assert output.read(vm, "console", 0, 100) == (b"first second third", 18)
        assert output.read(vm, "console", 10, 5) == (b"nd th", 18)
        assert output.read(vm, "other", 0, 100) == (b"", 0)
        assert b"".join(output.blocks(vm, "console")) == b"first second third"


def test_a_reader_sees_a_beginning_of_what_two_writers_send_twice(outputs, vm):
    content = Random(0).randbytes(700_000)

    def send(output, random):
        offset = 0
        while offset < len(content):
            data = content[offset : offset + random.choice((9, 5000, 150_000))]
            offset = output.add(chunk(vm, offset, data))

    with ThreadPoolExecutor() as threads:
        senders = [threads.submit(send, output, Random(n)) for n, output in enumerate(outputs)]
        while not all(sender.done() for sender in senders):
            assert content.startswith(whole(outputs[0], vm))
            time.sleep(0.02)
    assert [sender.result() for sender in senders] == [None, None]
    assert [whole(output, vm) for output in outputs] == [content, content]


def test_many_lines_leave_one_object(stores, outputs, vm):
    for line in range(20):
        outputs[line % 2].add(chunk(vm, 5 * line, b"line\n"))
    assert whole(outputs[0], vm) == b"line\n" * 20
    assert len(keys(stores[0], f"output/{vm}/")) == 1


def test_a_hint_shows_new_output_at_once(outputs, vm):
    writer, reader = outputs
    assert reader.size(vm, "console") == 0
    assert writer.add_all([chunk(vm, 0, b"hi"), chunk(f"{vm}2", 0, b"hello")]) == [2, 5]
    reader.expect_more([(vm, "console")])
    assert reader.read(vm, "console", 0, 9, is_polled=True) == (b"hi", 2)
    assert reader.beginnings([vm, f"{vm}2"], "console", 3) == {vm: b"hi", f"{vm}2": b"hel"}


def test_output_past_the_limit_is_dropped_with_a_note(outputs, vm):
    one, other = outputs
    one.add(chunk(vm, 0, bytes(2 * MIB)))
    for output in outputs:
        assert output.add(chunk(vm, 2 * MIB, b"more")) == 2 * MIB + 4
    tail, _ = other.read(vm, "console", 2 * MIB, 100)
    assert tail == b"\n[vmq keeps no more than 2 MiB of this output]\n"
    with pytest.raises(TooLarge):
        list(one.blocks(vm, "console"))


def test_a_stream_that_is_discarded_while_it_is_read_is_refused(outputs, vm):
    one, other = outputs
    one.add_all([chunk(vm, 0, b"a", 1), chunk(vm, 0, b"b", 2), chunk(vm, 0, b"c", stream="kept")])
    blocks = one.blocks(vm, "console")
    assert next(blocks) == b"a"
    other.discard(vm, "console")
    with pytest.raises(Refused, match="was deleted while it was being read"):
        next(blocks)
    assert (whole(one, vm), whole(one, vm, "kept")) == (b"", b"c")


def test_only_old_output_that_is_not_in_use_is_pruned(stores, outputs):
    one, other = outputs
    one.add_all([chunk(vm, 0, b"text") for vm in ("gone", "running")])
    other.prune(in_use=[], older_than=time.time() - 600)
    assert whole(one, "gone") == b"text"
    other.prune(in_use=["running"], older_than=time.time() + 600)
    assert {key.split("/")[1] for key in keys(stores[0], "output/")} == {"running"}
