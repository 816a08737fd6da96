"""The `vmq` command: finds a subcommand's module when it is needed, and reports failures."""

import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from vmq import __version__
from vmq.cli.output import print_error
from vmq.model.errors import Invalid, VmqError
from vmq.settings.garbage_collection import tune_garbage_collector

SECTIONS = {
    "Jobs": {
        "submit": "submit",
        "run": "run wait",
        "jobs": "list show extend priority",
        "queue": "queue why",
        "reservations": "reservation",
        "verbs": "pause unpause suspend resume reboot reset shutdown start destroy "
        "hold release retry",
    },
    "VMs": {
        "vms": "logs migrate monitor cdrom vnc wake",
        "sessions": "exec cp",
        "terminal": "ssh console",
        "keys": "key",
        "snapshots": "snapshot rebuild resize",
    },
    "Data": {"data": "dataset cache", "templates": "template"},
    "Reports": {
        "reports": "events stats usage shares export",
        "simulate": "simulate",
        "dashboard": "dashboard",
    },
    "Administration": {
        "hosts": "host",
        "images": "image",
        "networks": "network",
        "projects": "project",
        "users": "user",
        "limits": "limit",
        "zones": "zone",
        "nodes": "node",
        "doctor": "doctor",
        "backup": "backup restore",
        "storage": "storage",
    },
    "A cluster on this machine": {"cluster": "up down status"},
    "Single services": {"services": "init api control beat worker flower wiki"},
    "Other tools": {"gitlab": "gitlab"},
    "Your shell": {"login": "login logout", "whoami": "whoami", "completion": "completion"},
}
"""Under each heading of the help: a module of this package, and the commands in it."""

_MODULES = {
    name: module
    for modules in SECTIONS.values()
    for module, names in modules.items()
    for name in names.split()
}
_FAILED, _WRONG_USAGE = 1, 2


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"vmq.cli.{_MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            raise click.NoSuchCommand(args[0], possibilities=_MODULES, ctx=ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, modules in SECTIONS.items():
            commands = (self.get_command(ctx, name) for name in " ".join(modules.values()).split())
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{c.name:10}", c.get_short_help_str(66)) for c in commands if c]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            raise click.Abort from None  # click would print an empty line first


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="\b\nExamples:\n  vmq up --detach\n  vmq submit --image tick --wait",
)
@click.version_option(__version__, message="vmq %(version)s")
def vmq() -> None:
    """A batch scheduler for virtual machines.

    Commands go to the cluster that VMQ_URL and VMQ_TOKEN name, or else to that of `vmq login`, or
    else to the local one in $VMQ_HOME.
    """


def main() -> NoReturn:
    tune_garbage_collector()
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Return the exit code. A failure is one line on standard error."""
    try:
        return vmq.main(arguments, prog_name="vmq", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return _WRONG_USAGE
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "vmq"
        print_error(f"{error.format_message().rstrip('.')} (see `{command} --help`)")
        return _WRONG_USAGE
    except click.ClickException as error:
        print_error(error.format_message())
    except click.Abort:
        print_error("interrupted")
    except VmqError as error:
        print_error(str(error))
        return _WRONG_USAGE if isinstance(error, Invalid) else _FAILED
    except OSError as error:
        print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    return _FAILED
