"""What `vmq cp` makes of its arguments, and of an archive that a guest wrote."""

import io
import tarfile

import pytest

from vmq.cli.sessions import _place
from vmq.client.copying import unpack
from vmq.model.errors import Refused


def archive(*entries):
    """Each is a name, a type, and the content or the link's target."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, kind, text in entries:
            member = tarfile.TarInfo(name)
            member.type, member.mode = kind, 0o4777
            if kind == tarfile.REGTYPE:
                member.size = len(text)
            else:
                member.linkname = text
            tar.addfile(member, io.BytesIO(text.encode()))
    packed.seek(0)
    return packed


TOP = ("./top", tarfile.DIRTYPE, "")


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("web:/etc/a:b", ("web", "/etc/a:b")),
        ("lab:web:out/x", ("lab:web", "out/x")),
        ("web:", ("web", "")),
        ("./a:b", ("", "./a:b")),
        (":a", ("", ":a")),
    ],
)
def test_the_vm_ends_at_the_last_colon_before_any_slash(text, place):
    assert _place(text) == place


def test_files_lose_dangerous_modes_and_devices_are_left_out(tmp_path):
    entries = [
        ("./top/a", tarfile.REGTYPE, "text"),
        ("./top/b", tarfile.LNKTYPE, "./top/a"),
        ("./top/null", tarfile.CHRTYPE, ""),
    ]
    assert unpack(archive(TOP, *entries), tmp_path / "to") == [str(tmp_path / "to/null")]
    found = {p.name: (p.read_text(), p.stat().st_mode & 0o7777) for p in tmp_path.glob("to/*")}
    assert found == {"a": ("text", 0o755), "b": ("text", 0o755)}


@pytest.mark.parametrize(
    "entries",
    [
        [TOP, ("./top/../secret", tarfile.REGTYPE, "new")],
        [TOP, ("./top/up", tarfile.SYMTYPE, ".."), ("./top/up/secret", tarfile.REGTYPE, "new")],
        [("./top", tarfile.SYMTYPE, "."), ("./top/secret", tarfile.REGTYPE, "new")],
    ],
)
def test_nothing_is_written_outside_of_the_target(tmp_path, entries):
    (tmp_path / "secret").write_text("old")
    with pytest.raises(Refused, match="leads out of"):
        unpack(archive(*entries), tmp_path / "to")
    assert (tmp_path / "secret").read_text() == "old"


def test_a_link_from_an_earlier_copy_is_replaced_and_not_followed(tmp_path):
    (tmp_path / "secret").write_text("old")
    unpack(archive(TOP, ("./top/a", tarfile.SYMTYPE, "../secret")), tmp_path / "to")
    unpack(archive(TOP, ("./top/a", tarfile.REGTYPE, "new")), tmp_path / "to")
    assert [(tmp_path / name).read_text() for name in ("secret", "to/a")] == ["old", "new"]
