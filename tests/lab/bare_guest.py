"""A guest under QEMU alone, with no libvirt and no vmq, for testing images and seeds."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.lab.waiting import wait_for


@dataclass(frozen=True)
class BareGuest:
    process: subprocess.Popen
    log: Path

    def console(self):
        return self.log.read_text(errors="replace")

    def wait_for_output(self, text, timeout_s=90.0):
        def printed():
            exited = self.process.poll() is not None
            found = text in self.console()
            assert found or not exited, f"QEMU has exited after:\n{self.console()}"
            return found

        wait_for(printed, f"{text!r} in {self.log}", timeout_s)

    def press_power_button(self):
        """Return QEMU's exit status."""
        self.process.stdin.write(b"system_powerdown\n")
        self.process.stdin.flush()
        return self.process.wait(timeout=90)


@contextmanager
def bare_guest(folder, drive, *options, memory_mib=128):
    """Boot from a virtio disk, given as in `-drive`. There is no network unless `options` say."""
    log = folder / "console.log"
    log.write_text("")
    command = [
        *("qemu-system-x86_64", "-nodefaults", "-machine", "pc,accel=tcg", "-display", "none"),
        *("-m", memory_mib, "-monitor", "stdio", "-serial", f"file:{log}"),
        *("-drive", f"if=virtio,{drive}", *options),
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), **pipes) as qemu:
        try:
            yield BareGuest(qemu, log)
        finally:
            qemu.terminate()
