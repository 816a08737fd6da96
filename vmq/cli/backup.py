"""Backup and restore, which go straight to the database that the settings name."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vmq.cli.options import examples
from vmq.cli.output import say
from vmq.cli.services import config_option, local_or_system_config

if TYPE_CHECKING:
    from vmq.settings.control import ControlSettings

_file_argument = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.command(epilog=examples("vmq backup monday.db", "vmq backup --config control.toml x.db"))
@_file_argument
@config_option(None)
def backup(file: Path, config: Path | None) -> None:
    """Save the database to FILE, while the cluster runs.

    The file holds secrets, and only you can read it. Without --config it is of the local cluster
    or, if there is none, of the one in /etc/vmq/control.toml.
    """
    from vmq.control.recovery.backups import back_up

    back_up(_settings(config), file)
    say(f"saved the database to {file}")


@click.command(epilog=examples("vmq restore monday.db", "vmq restore --replace monday.db"))
@_file_argument
@config_option(None)
@click.option("--replace", is_flag=True, help="Give up the jobs that the database holds now.")
def restore(file: Path, config: Path | None, replace: bool) -> None:
    """Put a backup in place of the database.

    Stop the API, the control worker and beat first; guests may go on running. Once they are
    started again, vmq asks every host what it has, adopts that, and destroys nothing.
    """
    from vmq.control.recovery import backups

    backups.restore(_settings(config), file, replace=replace)
    say(f"restored {file}; start the cluster, and work goes on when every host has reported")


def _settings(config: Path | None) -> "ControlSettings":
    from vmq.settings.control import ControlSettings

    return ControlSettings.load(config or local_or_system_config())
