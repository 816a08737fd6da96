from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from tests.fakes.orders import make_vm
from vmq.model.commands import Command
from vmq.model.platforms import PLAIN, Platform
from vmq.model.vms import Hardware, ImageFormat, ImageRef
from vmq_workers.layout import VmPaths
from vmq_workers.virt import domain_xml

OUTPUT = ["stdout", "stderr", "results", "status"]


@pytest.mark.parametrize(
    ("platform", "command", "names"),
    [
        (PLAIN, None, []),
        (PLAIN, Command(argv=("true",)), OUTPUT),
        (Platform(channels=2), None, ["exec0", "exec1"]),
        (Platform(channels=2), Command(argv=("true",)), [*OUTPUT, "exec0", "exec1", "stop"]),
    ],
)
def test_a_vm_has_the_channels_that_were_recorded_for_it(platform, command, names):
    """Saved memory is restored only into the devices that it was saved with, in their order."""
    vm = make_vm(ImageRef("0" * 64, ImageFormat.RAW, 512), command=command)
    paths = VmPaths(Path("/home"), Path("/disks"), Path("/images"), Path("/out"), "vm.1", "::1")
    xml = domain_xml.build(vm, Hardware("tcg", "qemu64", "pc", platform), paths, "x86_64")
    targets = fromstring(xml).iterfind("devices/channel/target")
    assert [each.get("name") for each in targets] == [f"vmq.{name}" for name in names]
