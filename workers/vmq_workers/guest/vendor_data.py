"""The seed's vendor data: scripts that keep the clock right, serve sessions and run a command.

It needs no agent of ours and no network, and leaves the user data alone.
"""

import base64
import shlex
from functools import cache
from importlib.resources import files

from vmq.model.commands import Command
from vmq.model.vms import VmSpec
from vmq_workers.guest import attachments

_PER_BOOT = "/var/lib/cloud/scripts/per-boot"
"""cloud-init runs vendor data only at the first boot, and the scripts in here at every boot."""


def vendor_script(vm: VmSpec) -> str:
    parts = ["#!/bin/sh\n", _install("vmq-clock", _read("sync_clock"))]
    if vm.platform.channels:
        parts.append(_install("vmq-sessions", "#!/bin/sh\n" + _read("ports", "serve_sessions")))
    if vm.command:
        parts.append(_run(vm, vm.command))
    return "".join(parts)


@cache
def _read(*scripts: str) -> str:
    return "\n".join(files(__package__).joinpath(f"{name}.sh").read_text() for name in scripts)


def _install(name: str, script: str) -> str:
    """Start the script now, and at each later boot."""
    path = f"{_PER_BOOT}/{name}"
    return f"mkdir -p {_PER_BOOT}\ncat > {path} << 'END'\n{script}END\nchmod +x {path}\nsh {path}\n"


def _run(vm: VmSpec, command: Command) -> str:
    variables = {"VMQ_JOB": str(vm.job_id), "VMQ_VM": vm.name, **command.env}
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    paths = shlex.join(f"./{path}" for path in command.results)
    script = f"export {exports}; exec {shlex.join(command.argv)}"
    definitions = (
        f"vmq_command={shlex.quote(script)}\n"
        f"vmq_results() {{ {f'tar -cf - {paths} | gzip -1' if paths else ':'}; }}\n"
        f"has_folder={'yes' if command.folder else ''}\n"
        f"{attachments.shell_functions(vm)}"
    )
    # Encoded, so that nothing on the way can change a line ending or an accent in an argument.
    encoded = base64.b64encode(definitions.encode()).decode()
    source = "give_terminal" if command.pty else "take_input" if command.stdin else "no_input"
    runner = _read("ports", source, "run_command")
    return f'eval "$(base64 -d << END\n{encoded}\nEND\n)"\n{runner}'
