"""What `run_command.sh` needs to know of one job."""

import shlex

from vmq.model.commands import Command
from vmq.model.vms import VmSpec
from vmq_workers.guest import attachments


def definitions(vm: VmSpec, command: Command) -> str:
    variables = {"VMQ_JOB": str(vm.job_id), "VMQ_VM": vm.name, **command.env}
    exports = shlex.join(f"{name}={value}" for name, value in variables.items())
    paths = shlex.join(f"./{path}" for path in command.results)
    script = f"export {exports}; exec {shlex.join(command.argv)}"
    return (
        f"vmq_command={shlex.quote(script)}\n"
        f"vmq_results() {{ {f'tar -cf - {paths} | gzip -1' if paths else ':'}; }}\n"
        f"has_folder={'yes' if command.folder else ''}\n"
        f"{attachments.shell_functions(vm)}"
    )


def input_scripts(command: Command) -> tuple[str, ...]:
    """Those that replace the functions of `no_input.sh`."""
    return ("give_terminal",) if command.pty else ("take_input",) if command.stdin else ()
