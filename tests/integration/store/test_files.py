import hashlib
import time

import pytest

from vmq.messaging.transfers import Chunk
from vmq.model.errors import TooLarge
from vmq.model.units import MIB
from vmq.store.files import Files
from vmq.store.output import Output


def stored(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def test_a_stream_is_kept_whole_or_not_at_all(tmp_path):
    files = Files(tmp_path)
    with files.receiving([b"one", b"two"]) as received:
        files.keep(received, files.image("kept"))
    with pytest.raises(TooLarge), files.receiving([bytes(MIB), b"!"], max_mib=1):
        pass
    assert received.sha256 == hashlib.sha256(b"onetwo").hexdigest()
    assert files.image("kept").read_bytes() == b"onetwo"
    assert stored(tmp_path) == ["kept"]


def test_a_sweep_spares_what_is_needed_and_what_is_new(tmp_path):
    files = Files(tmp_path)
    for path in (*map(files.image, "ab"), files.transfer(1, "c"), files.transfer(2, "d")):
        with files.receiving([b"x"]) as received:
            files.keep(received, path)
    files.sweep(images=[], operations=[], as_of=time.time() - 100)
    assert stored(tmp_path) == list("abcd")
    files.sweep(images=["a"], operations=[1], as_of=time.time() + 100)
    assert stored(tmp_path) == list("ac")


def chunk(number, offset, data):
    return Chunk(vm="vm", stream="console", number=number, part=0, offset=offset, data=data)


def test_output_joins_in_order_however_its_chunks_arrive(tmp_path):
    output = Output(tmp_path, max_mib=1)
    assert output.add(chunk(10, 0, b"third")) == 5
    assert output.add(chunk(9, 6, b"second ")) == 0, "after a gap, the host is sent back"
    for each in (chunk(9, 0, b"first "), chunk(9, 6, b"second "), chunk(9, 0, b"first ")):
        output.add(each)
    assert output.read("vm", "console", 0, 100) == (b"first second third", 18)
    assert output.read("vm", "console", 10, 5) == (b"nd th", 18)
    assert output.read("vm", "other", 0, 100) == (b"", 0)


def test_output_past_the_limit_is_dropped_with_a_note(tmp_path):
    output = Output(tmp_path, max_mib=1)
    output.add(chunk(1, 0, bytes(MIB)))
    assert output.add(chunk(1, MIB, b"more")) == MIB + 4
    tail, _ = output.read("vm", "console", MIB, 100)
    assert tail == b"\n[vmq keeps no more than 1 MiB of this output]\n"
