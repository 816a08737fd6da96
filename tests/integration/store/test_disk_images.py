import gzip

import pytest

from tests.lab.programs import run
from vmq.model.errors import Refused
from vmq.model.units import MIB
from vmq.store.disk_images import inspect


def create(path, *options, kind="qcow2"):
    run("qemu-img", "create", "-q", "-f", kind, *options, path, "3M")
    return path


@pytest.mark.parametrize(
    ("kind", "options"), [("raw", ()), ("qcow2", ()), ("qcow2", ("-o", "compat=0.10"))]
)
def test_the_format_comes_from_the_content_and_not_the_name(tmp_path, kind, options):
    misleading = tmp_path / ("disk.raw" if kind == "qcow2" else "disk.qcow2")
    assert inspect(create(misleading, *options, kind=kind)) == (kind, 3 * MIB)


def test_an_image_that_names_a_backing_file_is_refused(tmp_path):
    base = create(tmp_path / "base", kind="raw")
    with pytest.raises(Refused, match="backing file"):
        inspect(create(tmp_path / "overlay", "-b", base, "-F", "raw"))


@pytest.mark.parametrize("hides_the_flag", [False, True])
def test_an_image_that_names_a_data_file_is_refused(tmp_path, hides_the_flag):
    image = create(tmp_path / "image", "-o", f"data_file={tmp_path}/data")
    if hides_the_flag:
        content = bytearray(image.read_bytes())
        content[79] = 0
        image.write_bytes(content)
    with pytest.raises(Refused, match="data file"):
        inspect(image)


@pytest.mark.parametrize("kind", ["vmdk", "vdi", "vhdx", "vpc", "qed"])
def test_another_format_is_refused_with_the_way_out(tmp_path, kind):
    with pytest.raises(Refused, match="qemu-img convert"):
        inspect(create(tmp_path / "image", kind=kind))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (gzip.compress(bytes(512), mtime=0), "unpack it"),
        (b"QFI\xfb\0\0\0\3", "cut short"),
        (b"QFI\xfb" + bytes(200), "damaged"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
    ],
)
def test_what_is_no_disk_is_refused(tmp_path, content, message):
    (tmp_path / "image").write_bytes(content)
    with pytest.raises(Refused, match=message):
        inspect(tmp_path / "image")
