"""The seed's vendor data: a script that keeps a guest's clock right, and runs a job's command.

It needs no agent of ours and no network, and leaves the user data alone.
"""

import base64
import shlex
from importlib.resources import files

from vmq.model.commands import Command
from vmq.model.vms import VmSpec

_PORTS = files(__package__).joinpath("ports.sh").read_text()
_RUNNER = files(__package__).joinpath("run_command.sh").read_text()
_CLOCK = files(__package__).joinpath("sync_clock.sh").read_text()
_PER_BOOT = "/var/lib/cloud/scripts/per-boot"
"""cloud-init runs vendor data only at the first boot, and the scripts in here at every boot."""
_INSTALL_CLOCK = f"""
mkdir -p {_PER_BOOT}
cat > {_PER_BOOT}/vmq-clock << 'END'
{_CLOCK}END
chmod +x {_PER_BOOT}/vmq-clock
sh {_PER_BOOT}/vmq-clock
"""


def vendor_script(vm: VmSpec) -> str:
    return f"#!/bin/sh{_INSTALL_CLOCK}{_run(vm, vm.command) if vm.command else ''}"


def _run(vm: VmSpec, command: Command) -> str:
    variables = {"VMQ_JOB": str(vm.job_id), "VMQ_VM": vm.name, **command.env}
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    paths = shlex.join(f"./{path}" for path in command.results)
    script = f"export {exports}; exec {shlex.join(command.argv)}"
    definitions = (
        f"vmq_command={shlex.quote(script)}\n"
        f"vmq_results() {{ {f'tar -cf - {paths} | gzip -1' if paths else ':'}; }}\n"
        f"has_folder={'yes' if command.folder else ''}\n"
    )
    # Encoded, so that nothing on the way can change a line ending or an accent in an argument.
    encoded = base64.b64encode(definitions.encode()).decode()
    return f'eval "$(base64 -d << END\n{encoded}\nEND\n)"\n{_PORTS}\n{_RUNNER}'
