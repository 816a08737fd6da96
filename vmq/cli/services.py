"""One service in the foreground. Each imports its own half of vmq only when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from vmq.cli.options import Callback, examples, json_option
from vmq.cli.output import report

if TYPE_CHECKING:
    from vmq.settings.control import ControlSettings

_CONTROL_FILE = Path("/etc/vmq/control.toml")
_WORKER_FILE = Path("/etc/vmq/worker.toml")


def config_option(default: Path | None) -> Callback:
    return click.option(
        "--config",
        type=click.Path(path_type=Path),
        metavar="FILE",
        default=default,
        show_default=True,
        envvar="VMQ_CONFIG",
        show_envvar=True,
        help="The settings.",
    )


def local_or_system_config() -> Path:
    from vmq.client.discovery import home
    from vmq.local.home import Home

    local = Home(home()).generated("control.toml")
    return local if local.exists() else _CONTROL_FILE


def _set_up_service(config: Path) -> "ControlSettings":
    from vmq.settings.control import ControlSettings
    from vmq.settings.logs import start_logging

    settings = ControlSettings.load(config)
    start_logging(settings.log)
    return settings


@click.command(epilog=examples("vmq init --config control.toml"))
@config_option(_CONTROL_FILE)
@json_option
def init(config: Path, as_json: bool) -> None:
    """Set up the database, and print a new token for `admin`.

    It makes the project `default`, the user `admin` and the image `tick` if they are missing, and
    is safe to repeat.
    """
    settings = _set_up_service(config)
    from vmq.control.runtime.service import initialize

    token = initialize(settings)
    report({"name": "admin", "token": token}, token, as_json)


@click.command(epilog=examples("vmq api --config control.toml"))
@config_option(_CONTROL_FILE)
def api(config: Path) -> None:
    """Serve the HTTP API."""
    settings = _set_up_service(config)
    from vmq.api.service import run

    run(settings)


@click.command(epilog=examples("vmq control --config control.toml"))
@config_option(_CONTROL_FILE)
def control(config: Path) -> None:
    """Place jobs, and apply what the hosts report."""
    settings = _set_up_service(config)
    from vmq.control.runtime.service import run_worker
    from vmq.federation.periodic_tasks import ZONE_TASKS

    run_worker(settings, ZONE_TASKS)


@click.command(epilog=examples("vmq beat --config control.toml"))
@config_option(_CONTROL_FILE)
def beat(config: Path) -> None:
    """Wake the control worker at each tick."""
    settings = _set_up_service(config)
    from vmq.control.runtime.beat import run

    run(settings)


@click.command(epilog=examples("vmq wiki --config control.toml"))
@config_option(_CONTROL_FILE)
def wiki(config: Path) -> None:
    """Let the Maui scheduler decide which jobs run.

    It needs the setting wiki.key, which the other services must see too.
    """
    settings = _set_up_service(config)
    from vmq.wiki.service import run

    run(settings)


@click.command(epilog=examples("vmq worker --config worker.toml"))
@config_option(_WORKER_FILE)
def worker(config: Path) -> None:
    """Run the guests of one host."""
    from vmq.local.programs import require_libvirt
    from vmq.settings.logs import start_logging
    from vmq.settings.worker import WorkerSettings

    require_libvirt()
    settings = WorkerSettings.load(config)
    start_logging(settings.log)
    from vmq_workers.service import run

    run(settings)


@click.command(epilog=examples("vmq flower", "vmq flower --config control.toml"))
@config_option(None)
def flower(config: Path | None) -> None:
    """Show the workers and each chain's steps in a browser.

    Without --config it watches the local cluster or, if there is none, the one in
    /etc/vmq/control.toml. Anywhere but on loopback it needs the setting flower.login.
    """
    settings = _set_up_service(config or local_or_system_config())
    from vmq.local.flower import run

    run(settings)
