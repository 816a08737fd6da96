"""Commands that go straight to the store that the settings name."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vmq.cli.options import examples
from vmq.cli.output import print_error, say
from vmq.cli.progress import progress_bar
from vmq.cli.services import config_option, local_or_system_config
from vmq.model.errors import Refused
from vmq.model.units import MIB, format_bytes

if TYPE_CHECKING:
    from vmq.settings.control import ControlSettings


@click.group()
def storage() -> None:
    """Move the cluster's files and output to S3."""


@storage.command(epilog=examples("vmq storage move", "vmq storage move --from /mnt/old-data"))
@config_option(None)
@click.option(
    "--from",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder to move, if it is not the settings' data_dir.",
)
def move(config: Path | None, folder: Path | None) -> None:
    """Copy data_dir to the bucket under [s3] in the settings, and check each file there.

    Run it while the cluster still uses the folder, and once more when the API is stopped. Each
    run copies only what is left to do. It deletes nothing.
    """
    from vmq.control.files import moving

    settings = _settings(config)
    folder = folder or settings.data_dir
    with progress_bar() as show:

        def on_progress(done_bytes: int, all_bytes: int) -> None:
            show(done_bytes // MIB, all_bytes // MIB, f"MiB, {done_bytes / (all_bytes or 1):.0%}")

        try:
            moved = moving.move(settings, folder, on_progress)
        except OSError as error:
            raise Refused(f"cannot use {error.filename or folder}: {error.strerror}") from None
    copied = f"{moved.files} ({format_bytes(moved.size_bytes)})"
    say(f"files copied to {moved.store} and checked: {copied}; there already: {moved.there_before}")
    for problem in moved.problems:
        print_error(problem)
    if moved.problems:
        raise Refused(f"files not moved: {len(moved.problems)}; see to them, and run this again")
    say(f"once every API uses the bucket, you may delete images, transfers and output in {folder}")


def _settings(config: Path | None) -> "ControlSettings":
    """A local cluster takes up its own [s3] only at the next `vmq up`, so it is read here."""
    from vmq.client.discovery import home
    from vmq.local.home import Home
    from vmq.settings.control import ControlSettings
    from vmq.settings.loading import read_table

    local, path = Home(home()), config or local_or_system_config()
    table, own = read_table(path), local.own_settings("control")
    if path == local.generated("control.toml") and own.exists():
        table, path = table | {"s3": read_table(own).get("s3", {})}, own
    return ControlSettings.from_table(table, path)
