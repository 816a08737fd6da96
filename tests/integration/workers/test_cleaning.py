"""Cleaning a saved image, with the real qemu-img and e2fsprogs."""

import re
from pathlib import Path

import pytest

from tests.fakes.network import ApiStorage
from tests.fakes.orders import make_vm
from tests.lab.programs import run
from vmq.model.platforms import Platform
from vmq_workers.guest.nocloud import instance_id
from vmq_workers.storage.disk_tools import QemuImg

VM = "0f0f0f0f-0000-4000-8000-000000000000"
OFFSET = 2**20
PRIVATE_KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\n"
KEYS = {
    "etc/hostname": "SECRET name",
    "etc/ssh/ssh_host_ed25519_key": "SECRET host key",
    "root/.ssh/authorized_keys": "SECRET of root",
    "srv/[a]da/.ssh/authorized_keys": "SECRET of ada",
}
LEFTOVERS = {
    f"var/lib/cloud/instances/{VM}/vendor-data.txt": "SECRET variables" * 1000,
    f'var/lib/cloud/instances/{VM}/a "b"\n!touch injected': "SECRET with an odd name",
    "var/lib/cloud/scripts/per-boot/vmq-clock": "SECRET script",
    "var/lib/systemd/random-seed": "SECRET seed",
    "var/log/journal/0123/system.journal": "SECRET log",
}
OWN = {
    "etc/passwd": "root:x:0:0::/root:/bin/sh\nada:x:1000:1000::/srv/[a]da:/bin/sh\n",
    "etc/ssh/sshd_config": "settings",
    "var/lib/cloud/scripts/per-boot/mine": "a user's script",
    "work/results": "a user's results",
}
SYSTEM = {"etc/machine-id": "SECRET id", **KEYS, **LEFTOVERS, **OWN}
CLOUD = {"etc/cloud/cloud.cfg": "settings"}


def make_disk(folder, files, *, label="gpt", kind="ext4"):
    """The second partition is empty."""
    for name, text in files.items():
        (path := folder / "tree" / name).parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(text) if isinstance(text, Path) else path.write_text(text)
    run("truncate", "--size=20M", disk := folder / "raw")
    if label:
        run("sfdisk", disk, input=f"label: {label}\nstart=1MiB, size=16MiB\nsize=1MiB\n")
    offset = f"offset={OFFSET if label else 0}"
    run("mke2fs", "-qF", "-t", kind, "-E", offset, "-d", folder / "tree", disk, "16M")
    return disk


def save(disk):
    """Return the raw image, and what it was not cleaned of."""
    overlay, image, raw = (disk.with_name(name) for name in ("overlay", "image", "saved"))
    run("qemu-img", "create", "-q", "-f", "qcow2", "-b", disk, "-F", "raw", overlay)
    before = disk.read_bytes(), overlay.read_bytes()
    left = QemuImg().flatten_clean(overlay, image, lambda: None)
    assert (disk.read_bytes(), overlay.read_bytes()) == before
    run("qemu-img", "convert", image, raw)
    return raw, left


def files_in(raw, offset=OFFSET):
    run("e2fsck", "-fn", device := f"{raw}?offset={offset}")
    (out := raw.with_name("out")).mkdir()
    run("debugfs", "-R", f"rdump / {out}", device)
    files = (path for path in out.rglob("*") if path.is_file())
    return {str(path.relative_to(out)): path.read_text() for path in files}


@pytest.mark.parametrize(("label", "kind"), [("gpt", "ext4"), ("dos", "ext3"), (None, "ext2")])
def test_no_trace_of_the_vm_is_left_even_in_free_blocks(tmp_path, label, kind):
    raw, left = save(make_disk(tmp_path, SYSTEM | CLOUD, label=label, kind=kind))
    assert left == ()
    assert files_in(raw, OFFSET if label else 0) == OWN | CLOUD | {"etc/machine-id": ""}
    assert b"SECRET" not in raw.read_bytes()


def test_a_warm_clone_is_cleaned_like_any_vm(tmp_path):
    vm = make_vm(ApiStorage().add_image(b"debian"), platform=Platform(warm=True))
    files = {name.replace(VM, instance_id(vm)): text for name, text in SYSTEM.items()}
    raw, left = save(make_disk(tmp_path, files | CLOUD | {"var/lib/vmq/reseed": "SECRET"}))
    assert left == ()
    assert b"SECRET" not in raw.read_bytes()


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "the system has no cloud-init"),
        (CLOUD | {"etc/cloud/cloud-init.disabled": ""}, "cloud-init is disabled"),
    ],
)
def test_keys_that_nothing_would_replace_stay_and_are_named(tmp_path, files, cause):
    raw, left = save(make_disk(tmp_path, SYSTEM | files))
    kept = ("the host name", "the ssh host keys", "the authorized ssh keys")
    assert left == tuple(f"{what}, which nothing would replace: {cause}" for what in kept)
    assert files_in(raw) == OWN | KEYS | files | {"etc/machine-id": ""}


def test_what_is_out_of_reach_is_named(tmp_path):
    files = {
        "etc/fstab": "LABEL=root / ext4\n# old /var ext4\nLABEL=home /home ext4 defaults\n",
        "home/bob": Path("/elsewhere"),
        "root/.ssh/deploy": PRIVATE_KEY,
    }
    disk = make_disk(tmp_path, SYSTEM | CLOUD | files)
    run("truncate", "--size=1M", swap := tmp_path / "swap")
    run("mkswap", swap)
    run("dd", f"if={swap}", f"of={disk}", "bs=1M", "seek=17", "conv=notrunc")
    assert save(disk)[1] == (
        "/home, which is a file system of its own",
        "/home/bob, which is a symbolic link",
        "/root/.ssh/deploy, a private key that a user put there",
        "partition 2, which holds swap; only ext2, ext3 and ext4 can be cleaned",
    )


def test_a_journal_is_replayed_before_anything_is_removed(tmp_path):
    """Or a clone's first mount would write the old blocks over the new."""
    disk = make_disk(tmp_path, SYSTEM | CLOUD)
    device = f"{disk}?offset={OFFSET}"
    block = re.search(r"\d+", run("debugfs", "-R", "blocks /work/results", device))[0]
    (content := tmp_path / "block").write_text("a user's journal".ljust(4096))
    run("debugfs", "-w", "-f", "-", device, input=f"jo\njw -b {block} {content}\njc\n")
    assert "needs_recovery" in run("debugfs", "-R", "features", device)
    raw, left = save(disk)
    assert (left, files_in(raw)["work/results"]) == ((), "a user's journal")
    assert b"SECRET" not in raw.read_bytes()


def test_a_damaged_file_system_is_saved_as_it_is(tmp_path):
    disk = make_disk(tmp_path, SYSTEM | CLOUD)
    run("debugfs", "-w", "-R", "clri /etc/ssh", f"{disk}?offset={OFFSET}")
    raw, left = save(disk)
    assert left == (
        "anything, since no Linux system that can be cleaned was found",
        "partition 1, which is damaged, or too new for this host's e2fsck",
    )
    assert raw.read_bytes() == disk.read_bytes()
