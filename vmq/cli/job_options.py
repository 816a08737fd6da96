"""The options that describe a job, for every command that submits one."""

import base64
from pathlib import Path
from typing import Any

import click

from vmq.cli.job_file import read_job_file
from vmq.cli.options import Callback, only_given, stacked
from vmq.cli.params import AMOUNT, DEVICES, SIZE, SPAN, TIME, name_of
from vmq.cli.platforms import platform_options
from vmq.cli.text_files import as_text, read_bytes, read_text
from vmq.model.errors import Invalid
from vmq.model.jobs import JobSpec, Quota
from vmq.model.ssh_keys import public_keys
from vmq.model.user_data import GZIP_MAGIC

_FILE = click.Path(path_type=Path, readable=False)
_NO_NETWORK = "none"


class JobOption(click.Option):
    """An option that a job file may give too. Its name in Python is a field of `JobSpec`."""


def _option(*names: str, help: str, **more: Any) -> Callback:
    return click.option(*names, cls=JobOption, help=help, **more)


def _load_job_file(ctx: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is not None and not ctx.resilient_parsing:
        options = [each for each in ctx.command.params if isinstance(each, JobOption)]
        ctx.default_map = read_job_file(path, options)


job_options = stacked(
    click.option(
        "--file",
        "-f",
        type=_FILE,
        metavar="JOB.toml",
        is_eager=True,
        expose_value=False,
        callback=_load_job_file,
        help="Read the options from a file. Those given here override it.",
    ),
    _option("--image", metavar="NAME", required=True, help="The image to boot."),
    _option("--name", type=name_of("job"), help="What to call the job."),
    _option("--project", metavar="NAME", help="By default, your first project."),
    _option("--count", type=int, metavar="N", help="How many VMs. All start, or none."),
    _option("--cpus", type=int, metavar="N", help="vCPUs per VM."),
    _option("--host-cpu/--no-host-cpu", help="Give each VM its host's whole CPU."),
    _option("--nested/--no-nested", help="As --host-cpu, on a host where guests can run guests."),
    _option("--memory", "memory_mib", type=SIZE, help="Memory per VM. By default, the image's."),
    _option("--disk", "disk_mib", type=SIZE, help="Grow the disk to this size."),
    _option("--data-disk", "data_disks_mib", type=SIZE, multiple=True, help="Add an empty disk."),
    _option("--resource", "resources", type=AMOUNT, multiple=True, help="Take an extra resource."),
    _option("--device", "devices", type=DEVICES, multiple=True, help="Pass PCI devices through."),
    _option(
        "--network",
        "networks",
        metavar="NAME",
        multiple=True,
        help=f"Add an interface on a network, or have `{_NO_NETWORK}`.",
    ),
    _option("--time", "time_s", type=SPAN, help="The time limit. By default, the project's TTL."),
    _option("--quota", type=click.Choice(Quota, case_sensitive=False), help="By default, shared."),
    _option("--keep/--no-keep", default=None, help="Keep the disk until `destroy`."),
    _option(
        "--preempt/--no-preempt",
        "preemptible",
        default=True,
        help="Whether the job may be suspended for another. By default it may.",
    ),
    _option("--requeue/--no-requeue", help="Queue the job again if its host is lost."),
    _option("--priority", type=int, metavar="N", help="Only an admin may raise it above 0."),
    _option("--at", type=TIME, help="Reserve this start."),
    _option("--now", is_flag=True, help="Start at once, or be refused."),
    _option("--deadline", type=TIME, help="End by then, or be refused."),
    _option("--zone", metavar="NAME", help="Hand it to this zone, or to the best with `any`."),
    _option("--host", metavar="NAME", help="Run on this host."),
    _option("--where", metavar="EXPR", help="Run on hosts whose labels and capabilities match."),
    _option("--apart/--no-apart", help="Put each VM on a host of its own."),
    _option("--user-data", type=_FILE, metavar="FILE", help="For cloud-init: text, or gzip."),
    _option(
        "--ssh-key",
        "ssh_keys",
        type=_FILE,
        metavar="FILE",
        multiple=True,
        help="Public keys that may log in.",
    ),
    _option("--vnc/--no-vnc", help="Give each VM a display, for `vmq vnc`."),
    platform_options(JobOption),
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Only say where and when it would start."
)


def job_spec(options: dict[str, Any]) -> JobSpec:
    """Build the request from the values of `job_options`."""
    fields = only_given(options)
    readers: dict[str, Callback] = {
        "resources": dict,
        "devices": _summed,
        "networks": _networks,
        "ssh_keys": _public_keys,
    }
    for name in readers.keys() & fields.keys():
        fields[name] = readers[name](fields[name])
    if "user_data" in fields:
        fields["user_data"], fields["user_data_base64"] = _user_data(fields["user_data"])
    if fields.get("install"):
        fields.setdefault("vnc", True)
    return JobSpec(**fields)


def _summed(amounts: tuple[tuple[str, int], ...]) -> dict[str, int]:
    return {kind: sum(n for each, n in amounts if each == kind) for kind, _ in amounts}


def _networks(names: tuple[str, ...]) -> tuple[str, ...]:
    if _NO_NETWORK not in map(str.lower, names):
        return names
    if len(names) > 1:
        raise Invalid(f"the network `{_NO_NETWORK}` cannot be given with another")
    return ()


def _user_data(path: Path) -> tuple[str, bool]:
    """Also whether it is in base64."""
    data = read_bytes(path)
    if data.startswith(GZIP_MAGIC):
        return base64.b64encode(data).decode(), True
    return as_text(path, data), False


def _public_keys(paths: tuple[Path, ...]) -> tuple[str, ...]:
    keys: list[str] = []
    for path in paths:
        text = read_text(path)
        try:
            keys += public_keys(text)
        except Invalid as error:
            raise Invalid(f"{path}: {error}") from None
    return tuple(keys)
