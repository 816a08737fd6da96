"""The seed's vendor data: scripts that keep the clock right, serve sessions and run a command.

It needs no agent of ours and no network, and leaves the user data alone.
"""

import base64

from vmq.model.commands import Command
from vmq.model.vms import VmSpec
from vmq_workers.guest import runner
from vmq_workers.guest.scripts import read

_PER_BOOT = "/var/lib/cloud/scripts/per-boot"
"""cloud-init runs vendor data only at the first boot, and the scripts in here at every boot."""


def vendor_script(vm: VmSpec, *, is_template: bool = False) -> str:
    parts = ["#!/bin/sh\n", _install("vmq-clock", read("sync_clock"))]
    if vm.platform.channels:
        parts.append(_install("vmq-sessions", "#!/bin/sh\n" + read("ports", "serve_sessions")))
    if is_template:
        parts.append(read("ports", "serve_shell"))
    elif vm.command:
        parts.append(_run(vm, vm.command))
    return "".join(parts)


def _install(name: str, script: str) -> str:
    """Start the script now, and at each later boot."""
    path = f"{_PER_BOOT}/{name}"
    return f"mkdir -p {_PER_BOOT}\ncat > {path} << 'END'\n{script}END\nchmod +x {path}\nsh {path}\n"


def _run(vm: VmSpec, command: Command) -> str:
    # Encoded, so that nothing on the way can change a line ending or an accent in an argument.
    encoded = base64.b64encode(runner.definitions(vm, command).encode()).decode()
    functions = read(
        "ports", "run_command", "no_input", *runner.input_scripts(command), "run_at_boot"
    )
    return f'eval "$(base64 -d << END\n{encoded}\nEND\n)"\n{functions}'
