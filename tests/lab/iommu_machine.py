"""An emulated machine with an IOMMU, to be a host that passes PCI devices through.

It runs the distribution's kernel on this machine's files, which it cannot change. Its network leads
only to the loopback ports that it is given, which it finds at the address `OUTSIDE`.
"""

import base64
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.lab import kernel
from tests.lab.image_cache import cached

OUTSIDE = "10.0.2.100"

_FILES = Path(__file__).with_name("iommu_machine_files")
_KERNELS = {"debian": "linux-image-amd64", "ubuntu": "linux-image-generic"}
_DRIVERS = (
    *("virtio_pci", "virtio_net", "9pnet_virtio", "9p", "overlay"),
    *("vfio_iommu_type1", "vfio_pci", "pci_stub"),
)
_OUTER_FILES = "local,path=/,mount_tag=outer,readonly=on,security_model=none,multidevs=remap"
_SECONDARY_BUS_RESET = 0x40
_END = "exit status "


class IommuMachine:
    def __init__(self, qemu, folder):
        self._qemu = qemu
        self._folder = folder

    def attempt(self, script):
        """Run a shell script as root. Return its exit status and all that it printed."""
        self._qemu.stdin.write(base64.b64encode(script.encode()).decode() + "\n")
        self._qemu.stdin.flush()
        return self.read_answer()

    def run(self, script):
        status, output = self.attempt(script)
        assert status == 0, f"{script} failed:\n{output}"
        return output

    def read_answer(self):
        lines = []
        for line in self._qemu.stdout:
            if line.startswith(_END):
                return int(line.removeprefix(_END)), "".join(lines).strip()
            lines.append(line)
        raise AssertionError(f"the machine has stopped:\n{self.console()}")

    def bind(self, address, driver):
        """What `driverctl set-override` does."""
        self.run(
            f"cd /sys/bus/pci/devices/{address}; echo {driver} > driver_override\n"
            f"if [ -e driver ]; then echo {address} > driver/unbind; fi\n"
            f"echo {address} > /sys/bus/pci/drivers_probe"
        )

    def log_tails(self):
        logs = "tail -n 25 /var/log/*.log /var/log/libvirt/qemu/*; dmesg | tail"
        return self.attempt(logs)[1] if self._qemu.poll() is None else self.console()

    def console(self):
        return (self._folder / "console.log").read_text(errors="replace")

    def bus_resets(self, bridge):
        """How often the kernel has reset what is behind a bridge, by QEMU's own trace."""
        trace = (self._folder / "trace.log").read_text()
        writes = re.findall(rf" {bridge} @0x3e <- (0x\w+)\n", trace)  # to its control register
        return sum(bool(int(value, 16) & _SECONDARY_BUS_RESET) for value in writes)


@contextmanager
def iommu_machine(folder, devices, ports):
    """Each of `devices` is given as in QEMU's `-device`."""
    recipe = [Path(__file__), Path(kernel.__file__), *sorted(_FILES.iterdir())]
    boot = cached("iommu-machine", recipe, _build)
    forwards = (f"guestfwd=tcp:{OUTSIDE}:{port}-cmd:busybox nc 127.0.0.1 {port}" for port in ports)
    command = [
        *("qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot"),
        *("-machine", "q35,accel=tcg", "-cpu", "Westmere", "-smp", 1, "-m", "3G"),
        *("-device", "intel-iommu,intremap=on"),
        *("-kernel", boot / "linux", "-initrd", boot / "initrd"),
        *("-append", f"{kernel.KERNEL_ARGUMENTS} intel_iommu=on apparmor=0"),
        *("-serial", f"file:{folder / 'console.log'}", "-serial", "stdio"),
        *("-trace", "pci_cfg_write", "-D", folder / "trace.log"),
        *("-virtfs", _OUTER_FILES),
        *("-netdev", ",".join(("user,id=net,restrict=on,ipv6=off", *forwards))),
        *("-device", "virtio-net-pci,netdev=net,romfile="),
        *(word for device in devices for word in ("-device", device)),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(list(map(str, command)), text=True, errors="replace", **pipes) as qemu:
        try:
            machine = IommuMachine(qemu, folder)
            machine.read_answer()
            yield machine
        finally:
            qemu.kill()


def _build(target, scratch):
    root = shutil.copytree(_FILES, scratch / "root")
    linux, initrd = kernel.kernel_and_initrd(scratch, _KERNELS, _DRIVERS, root)
    target.mkdir()
    linux.rename(target / "linux")
    initrd.rename(target / "initrd")
