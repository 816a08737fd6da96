"""VMs to make NoCloud seeds for."""

from tests.fakes.orders import make_vm
from vmq.model.vms import ImageFormat, ImageRef, Interface, NetworkKind
from vmq_workers.guest.nocloud import write_seed

_IMAGE = ImageRef("0" * 64, ImageFormat.QCOW2, 1)


def a_vm(macs=(), image=_IMAGE, name="web", **changes):
    interfaces = tuple(Interface("lan", NetworkKind.BRIDGE, "guests", mac) for mac in macs)
    return make_vm(image, name=name, project="alpha", interfaces=interfaces, **changes)


def seed_file(folder, vm, **options):
    write_seed(folder / "seed.iso", vm, **options)
    return folder / "seed.iso"
