"""VMs to make NoCloud seeds for."""

from dataclasses import replace

from vmq.model.vms import ImageFormat, ImageRef, Interface, NetworkKind, VmSpec
from vmq_workers.nocloud import write_seed

_VM = VmSpec(
    id="7b0f6f0e-3d55-4c5e-9d0a-5f4f1f1f7a01",
    name="web",
    job_id=1,
    project="alpha",
    user="ada",
    arch="x86_64",
    cpus=1,
    memory_mib=128,
    image=ImageRef("0" * 64, ImageFormat.QCOW2, 1),
    disk_mib=64,
)


def a_vm(macs=(), **changes):
    interfaces = tuple(Interface("lan", NetworkKind.BRIDGE, "guests", mac) for mac in macs)
    return replace(_VM, interfaces=interfaces, **changes)


def seed_file(folder, vm, **options):
    write_seed(folder / "seed.iso", vm, **options)
    return folder / "seed.iso"
