"""The script by which a guest runs a job's command, with no agent of ours and no network."""

import base64
import shlex
from importlib.resources import files

from vmq.model.vms import VmSpec

_RUNNER = files(__package__).joinpath("run_command.sh").read_text()


def vendor_script(vm: VmSpec) -> str:
    if (command := vm.command) is None:
        return ""
    variables = {"VMQ_JOB": str(vm.job_id), "VMQ_VM": vm.name, **command.env}
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    paths = shlex.join(f"./{path}" for path in command.results)
    definitions = (
        f"vmq_command() {{ export {exports}; exec {shlex.join(command.argv)}; }}\n"
        f"vmq_results() {{ {f'tar -cf - {paths} | gzip -1' if paths else ':'}; }}\n"
        f"has_folder={'yes' if command.folder else ''}\n"
    )
    # Encoded, so that nothing on the way can change a line ending or an accent in an argument.
    encoded = base64.b64encode(definitions.encode()).decode()
    return f'#!/bin/sh\neval "$(base64 -d << END\n{encoded}\nEND\n)"\n{_RUNNER}'
