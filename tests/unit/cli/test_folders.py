import io
import tarfile

import pytest

from vmq.client.folders import pack, unpack
from vmq.model.errors import Refused


def archive(*members):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as tar:
        for name, fields in members:
            member = tarfile.TarInfo(name)
            for field, value in fields.items():
                setattr(member, field, value)
            tar.addfile(member, io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_a_guest_can_write_only_the_paths_that_were_asked_for(tmp_path):
    link = {"type": tarfile.SYMTYPE, "linkname": str(tmp_path)}
    hostile = archive(
        ("./out/../../escaped", {}),
        (f"{tmp_path}/escaped", {}),
        ("./.bashrc", {}),
        ("./out/link", link),
        ("./out/link/escaped", {}),
        ("./out/tool", {"mode": 0o6777}),
    )
    assert unpack(hostile, ["out/", "report.xml"], tmp_path / "into") == ["report.xml"]
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"into/out/link/escaped", "into/out/tool"}
    assert (tmp_path / "into/out/tool").stat().st_mode & 0o7777 == 0o755


def test_results_that_are_cut_short_are_refused(tmp_path):
    with pytest.raises(Refused, match="damaged or cut short"):
        unpack(io.BytesIO(archive(("out", {})).getvalue()[:30]), ["out"], tmp_path)


def test_a_folder_is_packed_as_work_with_that_name_in_its_first_bytes(tmp_path):
    (tmp_path / ("long" * 60)).write_text("content")
    pack(tmp_path, file := io.BytesIO())
    assert file.getvalue().startswith(b"work/")
    with tarfile.open(fileobj=io.BytesIO(file.getvalue())) as tar:
        assert tar.getnames() == ["work", "work/" + "long" * 60]
